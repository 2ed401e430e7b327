import type { NetworkRunner, Values } from '../network/runner.js';

export interface BatchLimits {
  /** The most positions in a batch, padding included. One longer item is a batch of its own. */
  positions: number;
  /** The most positions of padding in a batch. At 0, items of different sizes are never together. */
  padding?: number;
}

/** For a small network on a CPU, more padding than this costs more than another call. */
export const CHEAP_PADDING = 48;

/** Groups items of like size, so that little work goes into padding. Items of equal size keep their order. */
export function batchesBySize<Item>(
  items: readonly Item[],
  sizeOf: (item: Item) => number,
  { positions, padding = Infinity }: BatchLimits,
): Item[][] {
  const bySize: Item[][] = [];
  for (const item of items) (bySize[sizeOf(item)] ??= []).push(item);
  const batches: Item[][] = [];
  let batch: Item[] | undefined;
  let filled = 0;
  bySize.forEach((equals, size) => {
    for (const item of equals) {
      if (!batch || (batch.length + 1) * size > positions || batch.length * size - filled > padding) {
        batches.push((batch = []));
        filled = 0;
      }
      batch.push(item);
      filled += size;
    }
  });
  return batches;
}

/** Calls `run` for each batch, with as many under way at once as the runner wants. */
export async function runBatches<Batch>(
  { overlap = 1 }: NetworkRunner,
  batches: Batch[],
  run: (batch: Batch) => Promise<void>,
): Promise<void> {
  const queue = batches.values();
  const lane = async () => {
    for (const batch of queue) await run(batch);
  };
  await Promise.all(Array.from({ length: overlap }, lane));
}

export function maskOf(lengths: number[], time = Math.max(...lengths)): Values<Float32Array> {
  const data = new Float32Array(lengths.length * time);
  lengths.forEach((length, row) => data.fill(1, row * time, row * time + length));
  return { data, shape: [lengths.length, time, 1] };
}
