import { createBatcher, type Batch, type BatchPolicy } from './batcher.js';
import type { Guard } from './guard.js';
import { nameOf, type Fetched, type FinishedBatch, type InputRecord, type Output, type Results } from './transport.js';

/** How long the first results wait for enough others to judge the options by. */
const GUARD_PATIENCE_MS = 3000;

export interface PipelineOptions<Out extends Output> {
  policy: BatchPolicy;
  /** How many batches are processed at once. */
  concurrency: number;
  guard: Guard;
  onBatch(batch: Batch): void;
  process(records: InputRecord[]): Promise<Results<Out>>;
  deliver(batch: FinishedBatch<Out>): Promise<void>;
  /** Aborting it drops all work. The pipeline aborts it with any error from `process`, `deliver` or the guard. */
  halt: AbortController;
}

export interface Pipeline {
  /** Takes the records at once, and resolves when there is room for more. */
  push(fetched: Fetched): Promise<void>;
  /** Forgets the records that have not been started, and any pushed later. They will be read again. */
  dropQueued(): void;
  /** Resolves when all that was pushed has been delivered, and rejects if halted. Push nothing after it. */
  drain(): Promise<void>;
  /** Records pushed and not yet delivered. */
  pending(): number;
}

/**
 * Reading, processing and delivery all overlap. Batches finish in any order and are delivered in the order they were
 * cut, as many together as are ready, so a slow broker gets fewer and larger writes.
 */
export function createPipeline<Out extends Output>(options: PipelineOptions<Out>): Pipeline {
  const { policy, concurrency, guard, halt } = options;
  const batcher = createBatcher(policy);
  const started: { batch: Batch; results?: Results<Out>; inspected?: boolean }[] = [];
  // Room for the batches in the workers, and several times as many to wait for the broker. This bounds memory.
  const window = 4 * concurrency + 8;
  const unfinished = { records: 0, bytes: 0, processing: 0 };
  const waiting = new Set<{ until(): boolean; resolve(): void; reject(error: unknown): void }>();
  let [delivering, draining, dropping] = [false, false, false];
  let firstResultAt: number | undefined;
  let timer: NodeJS.Timeout | undefined;

  const within = (held: { records: number; bytes: number }, batches: number) =>
    held.records < batches * policy.records && held.bytes < batches * policy.bytes;
  const canStart = () => unfinished.processing < concurrency && within(unfinished, window);
  const then = (work: Promise<unknown>) => void work.then(advance).catch((error) => halt.abort(error));

  async function process(batch: Batch) {
    const slot: (typeof started)[number] = { batch };
    started.push(slot);
    unfinished.processing++;
    unfinished.records += batch.records.length;
    unfinished.bytes += batch.bytes;
    options.onBatch(batch);
    slot.results = await options.process(batch.records);
    unfinished.processing--;
  }

  async function deliver(count: number) {
    delivering = true;
    const slots = started.splice(0, count);
    const positions = new Map(slots.flatMap(({ batch }) => batch.positions.map((next) => [nameOf(next), next])));
    await options.deliver({
      outputs: slots.flatMap(({ results }) => results!.outputs),
      deadLetters: slots.flatMap(({ results }) => results!.deadLetters),
      positions: [...positions.values()],
      provisional: guard.undecided,
    });
    for (const { batch } of slots) {
      unfinished.records -= batch.records.length;
      unfinished.bytes -= batch.bytes;
    }
    delivering = false;
  }

  /** How many batches at the head have their results. The guard sees each once, in order. */
  function countFinished(): number {
    let count = 0;
    for (let slot = started[0]; slot?.results; slot = started[++count]) {
      if (!slot.inspected) guard.inspect(slot.results);
      slot.inspected = true;
    }
    return count;
  }

  /** Milliseconds for which finished batches are still kept back, so that the guard can stop without a commit. */
  function keptBackFor(): number {
    if (!guard.undecided || (draining && unfinished.processing === 0)) return 0;
    return (firstResultAt ??= performance.now()) + GUARD_PATIENCE_MS - performance.now();
  }

  function advance(): void {
    clearTimeout(timer);
    if (halt.signal.aborted) return;
    while (canStart() && batcher.dueIn() <= 0) then(process(batcher.take()));
    let wakeIn = canStart() ? batcher.dueIn() : Infinity;

    const finished = countFinished();
    if (finished > 0 && !delivering) {
      const keptBack = keptBackFor();
      if (keptBack <= 0) then(deliver(finished));
      else wakeIn = Math.min(wakeIn, keptBack);
    }
    if (wakeIn < Infinity) timer = setTimeout(() => then(Promise.resolve()), Math.max(wakeIn, 1));
    for (const waiter of waiting) if (waiter.until() && waiting.delete(waiter)) waiter.resolve();
  }

  function waitUntil(until: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      halt.signal.throwIfAborted();
      waiting.add({ until, resolve, reject });
      then(Promise.resolve());
    });
  }

  halt.signal.addEventListener('abort', () => {
    clearTimeout(timer);
    for (const waiter of waiting) waiter.reject(halt.signal.reason);
  });

  return {
    push(fetched) {
      if (!dropping) batcher.add(fetched);
      return waitUntil(() => within(batcher.held, concurrency + 2));
    },
    dropQueued() {
      dropping = true;
      batcher.clear();
    },
    drain() {
      draining = true;
      return waitUntil(() => batcher.dueIn() === Infinity && started.length === 0 && !delivering);
    },
    pending: () => batcher.held.records + unfinished.records,
  };
}
