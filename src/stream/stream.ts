import type { Batch, BatchPolicy } from './batcher.js';
import type { Guard } from './guard.js';
import { createPipeline, type Pipeline } from './pipeline.js';
import { abortedBy, pause, persist, type OnRetry } from './retry.js';
import { Interrupted, nameOf } from './transport.js';
import type { DeadLetter, InputRecord, Lease, Output, Progress, Results, Source } from './transport.js';

const CHECKS_TO_STALL = 10;

export interface StreamObserver<Out extends Output> {
  claimed(partitions: string[]): void;
  started(batch: Batch): void;
  /** `refused` are letters written in place of some of the outputs. */
  delivered(results: Results<Out>, refused: DeadLetter[], seconds: number): void;
  interrupted(reason: string): void;
  retrying: OnRetry;
}

export interface StreamOptions<Out extends Output> {
  source: Source;
  /** A rejection is an outage, and the call is repeated. Only a `UserError` ends the stream. */
  process(records: InputRecord[]): Promise<Results<Out>>;
  policy: BatchPolicy;
  concurrency: number;
  guard: Guard;
  /** How long started work may take to finish once the partitions are wanted back. */
  drainTimeoutMs: number;
  /** How long records may be held with none delivered before the partitions are handed to other members. */
  stallTimeoutMs: number;
  observer: StreamObserver<Out>;
}

export interface Stream {
  /** Resolves true at the end of a bounded input, and false once `stop` has aborted and the work in hand is delivered. */
  run(stop: AbortSignal): Promise<boolean>;
  /** `joining` until it first has a place in the group, and again after losing it; not in an orderly rebalance. */
  state(): 'joining' | 'running' | 'stalled';
  pending(): number;
  progress(): Promise<Progress[]>;
}

export function createStream<Out extends Output>(options: StreamOptions<Out>): Stream {
  const { source, observer, drainTimeoutMs, stallTimeoutMs } = options;
  let current: { lease: Lease; pipeline: Pipeline } | undefined;
  let [joined, stalled] = [false, false];
  /** Checks that have found records waiting since the last delivery. Rebalances do not clear it. */
  let strikes = 0;

  /** Works through one lease. Resolves true at the end of a bounded input. */
  async function work(lease: Lease, stop: AbortSignal): Promise<boolean> {
    const halt = abortedBy(lease.lost);
    const ending = abortedBy(stop, lease.revoked, halt.signal);

    const pipeline = createPipeline<Out>({
      ...options,
      halt,
      onBatch: (batch) => observer.started(batch),
      process: (records) =>
        persist(
          () => options.process(records),
          halt.signal,
          (error) => observer.retrying('process', error),
        ),
      async deliver(batch) {
        const began = performance.now();
        const refused = await lease.deliver(batch, halt.signal);
        [strikes, stalled] = [0, false];
        observer.delivered(batch, refused, (performance.now() - began) / 1000);
      },
    });

    let deadline: NodeJS.Timeout | undefined;
    ending.signal.addEventListener('abort', () => {
      pipeline.dropQueued();
      const late = new Interrupted(`the work in hand took more than ${drainTimeoutMs} ms to finish`);
      deadline = setTimeout(() => halt.abort(late), drainTimeoutMs);
    });

    const watchdog = setInterval(() => {
      if (pipeline.pending() === 0) [strikes, stalled] = [0, false];
      else if (++strikes > CHECKS_TO_STALL) {
        [strikes, stalled] = [0, true];
        halt.abort(new Interrupted(`nothing was delivered for ${stallTimeoutMs} ms`));
      }
    }, stallTimeoutMs / CHECKS_TO_STALL);

    current = { lease, pipeline };
    try {
      await lease.read((fetched) => pipeline.push(fetched), ending.signal).catch(ignoreIf(ending.signal));
      await pipeline.drain();
      return !ending.signal.aborted;
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      joined = false;
      observer.interrupted(error.message);
      return false;
    } finally {
      current = undefined;
      halt.abort();
      clearTimeout(deadline);
      clearInterval(watchdog);
      await lease.settle();
    }
  }

  async function run(stop: AbortSignal): Promise<boolean> {
    try {
      while (!stop.aborted) {
        const lease = await source.claim(stop).catch(ignoreIf(stop));
        if (!lease) break;
        joined = true;
        observer.claimed(lease.partitions.map(nameOf));
        if (await work(lease, stop)) return true;
        if (!stalled) continue;
        // Members that still work get the partitions, and an orchestrator gets time to act on the failing probe.
        await source.leave();
        await pause(stallTimeoutMs / 4, stop);
      }
      return false;
    } finally {
      await source.leave();
    }
  }

  return {
    run,
    state: () => (stalled ? 'stalled' : joined ? 'running' : 'joining'),
    pending: () => current?.pipeline.pending() ?? 0,
    progress: async () => (await current?.lease.progress()) ?? [],
  };
}

const ignoreIf = (signal: AbortSignal) => (error: unknown) => {
  if (!signal.aborted || error !== signal.reason) throw error;
};
