import type { NetworkRunner, Values } from '../network/runner.js';

export interface BatchLimits {
  /** The most positions in a batch, padding included. One longer item is a batch of its own. */
  positions: number;
  /** Never put items of different sizes together. */
  sameSize?: boolean;
}

/** Groups items of like size, so that little work goes into padding. Items of equal size keep their order. */
export function batchesBySize<Item>(
  items: readonly Item[],
  sizeOf: (item: Item) => number,
  limits: BatchLimits,
): Item[][] {
  const bySize: Item[][] = [];
  for (const item of items) (bySize[sizeOf(item)] ??= []).push(item);
  const batches: Item[][] = [];
  let batch: Item[] | undefined;
  bySize.forEach((equals, size) => {
    if (limits.sameSize) batch = undefined;
    for (const item of equals) {
      if (!batch || (batch.length + 1) * size > limits.positions) batches.push((batch = []));
      batch.push(item);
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
