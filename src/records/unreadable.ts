import { isUtf8 } from 'node:buffer';

/** Why a record becomes a dead letter. */
export const REASONS = [
  'EMPTY_VALUE',
  'INVALID_UTF8',
  'INVALID_JSON',
  'INVALID_AVRO',
  'UNKNOWN_SCHEMA',
  'INVALID_KEY',
  'MISSING_TEXT_FIELD',
  'INVALID_FIELD',
  'TEXT_TOO_LONG',
  'OUTPUT_TOO_LARGE',
  'MISSING_KEY',
] as const;
export type Reason = (typeof REASONS)[number];

/**
 * A fault of one record, which reading it again would not mend. The message names the option to check, and holds
 * nothing of the record's content, so it is safe to log.
 */
export class UnreadableRecord extends Error {
  override name = 'UnreadableRecord';

  constructor(
    readonly reason: Reason,
    message: string,
  ) {
    super(message);
  }
}

export function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new UnreadableRecord('INVALID_UTF8', 'The value is not valid UTF-8. Check --input-format.');
}
