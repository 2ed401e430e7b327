import { UserError } from '../errors.js';
import type { Results } from './transport.js';

const SAMPLE = 100;
const KEYLESS = {
  reason: 'MISSING_KEY',
  message: 'The record has no key, and the output topic is compacted. Give --output-topic cleanup.policy=delete.',
};

export interface Guard {
  /** Every record so far has failed for one reason, and there have been too few to blame the options. */
  readonly undecided: boolean;
  /** Throws once the first hundred have failed alike. */
  inspect(results: Results): void;
}

/** Keeps a wrong option from sending a topic's whole history to the dead letters. */
export function createGuard(enabled: boolean, outputNeedsKey = false): Guard {
  let failures = 0;
  let shared: string | undefined;
  const guard = {
    undecided: enabled,
    inspect({ outputs, deadLetters }: Results) {
      if (!guard.undecided) return;
      // A tombstone passes under any options, so it shows nothing.
      const read = outputs.filter(({ value }) => value !== null);
      if (read.some(({ input }) => input.key !== null || !outputNeedsKey)) guard.undecided = false;
      for (const { reason, message } of [...deadLetters, ...read.map(() => KEYLESS)]) {
        if (reason !== (shared ??= reason)) guard.undecided = false;
        if (guard.undecided && ++failures === SAMPLE) {
          throw new UserError(
            `The first ${SAMPLE} records all failed with ${reason}. ${message} If the options are right, pass --skip-input-check.`,
          );
        }
      }
    },
  };
  return guard;
}
