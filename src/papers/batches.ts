import { batchesBySize } from '../mining/batching.js';

const POSITIONS = 2048;

/** Runs items through `run` in batches of like size, and returns the results in the items' order. */
export async function inBatches<Item, Result>(
  items: readonly Item[],
  sizeOf: (item: Item) => number,
  run: (batch: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  for (const batch of batchesBySize([...items.keys()], (at) => sizeOf(items[at]!), { positions: POSITIONS })) {
    const own = await run(batch.map((at) => items[at]!));
    batch.forEach((at, row) => (results[at] = own[row]!));
  }
  return results;
}
