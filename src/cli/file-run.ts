import type { Input } from '../records/files/input.js';
import { readReviews, type FileOptions } from '../records/files/read-reviews.js';
import { printable } from '../records/printable.js';
import type { Review } from '../records/review.js';

/** The exit status when the run finished but some rows were passed over. */
const SOME_ROWS_BAD = 2;
const MAX_BATCH_REVIEWS = 1024;
/** A cold worker is slow, and the first result should not wait for a full batch. */
const FIRST_BATCH_REVIEWS = 16;

/** One pass over a file of reviews, with its progress, bad rows and warnings on standard error. */
export interface FileRun {
  /** Ends early, without throwing, at a fault of the file, so that what was read before it is still written. */
  batches: AsyncIterable<Review[]>;
  /** Counts reviews as finished. */
  advance(count: number): void;
  warn(message: string): void;
  badRow(message: string): void;
  /** Throws the fault that ended `batches`, if there was one. */
  throwFault(): void;
  /** Call once all is written. Throws that fault, or sums up the bad rows. */
  finish(): void;
  close(): void;
}

function createProgress(input: Input, shown: boolean) {
  const inPlace = process.stderr.isTTY;
  const started = performance.now();
  let due = started + (inPlace ? 1000 : 5000);
  let [done, drawn] = [0, false];
  const clear = () => {
    if (drawn) process.stderr.write('\r\x1b[K');
    drawn = false;
  };
  return {
    clear,
    done: () => done,
    advance(count: number) {
      done += count;
      const now = performance.now();
      if (!shown || now < due) return;
      due = now + (inPlace ? 200 : 10_000);
      const fraction = input.fractionRead();
      const rate = Math.round((1000 * done) / (now - started));
      const share = fraction === undefined ? '' : `, ${Math.floor(100 * fraction)}% read`;
      clear();
      process.stderr.write(`${input.name}: ${done} reviews, ${rate} a second${share}${inPlace ? '' : '\n'}`);
      drawn = inPlace;
    },
  };
}

export function startFileRun(input: Input, options: FileOptions, showProgress: boolean): FileRun {
  const progress = createProgress(input, showProgress);
  let badRows = 0;
  let fault: { error: unknown } | undefined;

  function say(message: string): void {
    progress.clear();
    process.stderr.write(`${printable(message)}\n`);
  }
  const warn = (message: string) => say(`warning: ${message}`);
  function badRow(message: string): void {
    badRows++;
    process.exitCode = SOME_ROWS_BAD;
    say(message);
  }

  function throwFault(): void {
    if (fault) throw fault.error;
  }

  async function* batches() {
    let size = FIRST_BATCH_REVIEWS;
    try {
      for await (const reviews of readReviews(input, options, { badRow, warning: warn })) {
        for (; reviews.length > 0; size = MAX_BATCH_REVIEWS) yield reviews.splice(0, size);
      }
    } catch (error) {
      fault = { error };
    }
  }

  return {
    batches: batches(),
    advance: (count) => progress.advance(count),
    warn,
    badRow,
    throwFault,
    finish() {
      throwFault();
      if (badRows > 0) say(`error: ${badRows} of ${badRows + progress.done()} rows could not be read.`);
    },
    close() {
      progress.clear();
      input.close();
    },
  };
}
