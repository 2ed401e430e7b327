import { isUtf8 } from 'node:buffer';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../errors.js';
import { decodeAnnotatedReview } from '../records/annotated-review.js';
import { unframe } from '../records/framing.js';
import { highlight } from '../records/highlight.js';
import { printable } from '../records/printable.js';
import { openRegistry, type RegistryOptions } from '../records/registry.js';
import type { AnnotatedReview, SourcePosition } from '../records/review.js';
import { readLetter } from '../stream/dead-letter.js';
import type { InputRecord } from '../stream/transport.js';

const SHOWN_CHARACTERS = 300;

/** Anything on a topic other than an annotated review. Bytes that are not text are given in base64. */
interface OtherRecord {
  type: 'tombstone' | 'dead-letter' | 'undecodable';
  reason?: string;
  message?: string;
  truncated?: boolean;
  /** Of a dead letter, where its input was; otherwise where the record itself is. */
  position: SourcePosition;
  key?: string | null;
  keyBase64?: string;
  value?: string | null;
  valueBase64?: string;
}

const isText = (bytes: Buffer | null) => bytes === null || (isUtf8(bytes) && !bytes.includes(0));

const contentOf = ({ topic, partition, offset, timestamp, key, value }: InputRecord) => ({
  position: { topic, partition, offset, timestamp },
  ...(isText(key) ? { key: key && key.toString() } : { keyBase64: key!.toString('base64') }),
  ...(isText(value) ? { value: value && value.toString() } : { valueBase64: value!.toString('base64') }),
});

function describe({ type, reason, message, position, key, keyBase64, value, valueBase64 }: OtherRecord): string {
  const place = `${position.topic}:${position.partition}:${position.offset}`;
  const content = value ?? (valueBase64 && `base64 ${valueBase64}`);
  const lines = [
    [type, place, key ?? keyBase64, reason].filter(Boolean).join(' · '),
    message,
    content && content.length > SHOWN_CHARACTERS ? `${content.slice(0, SHOWN_CHARACTERS)}…` : content,
  ];
  return lines.flatMap((line) => (line ? [`${printable(line)}\n`] : [])).join('') + '\n';
}

/** Renders any record of an output or dead-letter topic. With a registry, other releases' records are read too. */
export function createRecordView(options: RegistryOptions, format: 'jsonl' | 'pretty', colour: boolean) {
  const registry = openRegistry(options);
  const schemas = new LRUCache({
    max: 100,
    memoMethod: async (id: number) => (await registry?.schemaById(id))?.schema,
  });

  async function decode(record: InputRecord): Promise<AnnotatedReview | OtherRecord> {
    const letter = readLetter(record);
    if (letter) {
      const fact = (name: string) => record.headers.findLast((header) => header.name === `proviso.${name}`)?.value;
      const [reason, message] = [fact('reason')?.toString(), fact('message')?.toString()];
      return { type: 'dead-letter', reason, message, truncated: letter.truncated, ...contentOf(letter.input) };
    }
    if (record.value === null) return { type: 'tombstone', ...contentOf(record) };
    const framed = unframe(record.value);
    const schema = framed.framing === 'confluent' ? await schemas.memo(framed.schemaId) : undefined;
    try {
      return decodeAnnotatedReview(record.value, schema);
    } catch (error) {
      return { type: 'undecodable', message: `Not an annotated review. ${messageOf(error)}`, ...contentOf(record) };
    }
  }

  return async (record: InputRecord): Promise<string> => {
    const decoded = await decode(record);
    if (format === 'jsonl') return `${JSON.stringify(decoded)}\n`;
    return 'type' in decoded ? describe(decoded) : highlight(decoded, colour);
  };
}
