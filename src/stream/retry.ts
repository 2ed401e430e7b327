import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../errors.js';
import { Interrupted } from './transport.js';

const FIRST_WAIT_MS = 2;
const LONGEST_WAIT_MS = 1000;

/** Told of each failure that will be tried again. */
export type OnRetry = (step: string, error: unknown) => void;

/** Unlike `AbortSignal.any`, it can be aborted itself, and then lets go of its sources. */
export function abortedBy(...sources: AbortSignal[]): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const source of sources) {
    if (source.aborted) controller.abort(source.reason);
    source.addEventListener('abort', () => controller.abort(source.reason), { signal: controller.signal });
  }
  return controller;
}

/** Stops waiting for `work`, which itself goes on, when `signal` aborts. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Resolves after the time, or as soon as `signal` aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

/** Tries until it succeeds or `signal` aborts. A `UserError` or an `Interrupted` is final. */
export async function persist<Value>(
  attempt: () => Promise<Value>,
  signal: AbortSignal,
  onFailure: (error: unknown) => void,
): Promise<Value> {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    signal.throwIfAborted();
    try {
      return await unlessAborted(attempt(), signal);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof UserError || error instanceof Interrupted) throw error;
      onFailure(error);
    }
    await pause(wait, signal);
  }
}
