import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchesBySize } from '../../src/mining/batching.js';

const sum = (sizes) => sizes.reduce((total, size) => total + size, 0);

test('batches hold every item once, within the limits on positions and padding', () => {
  const limits = fc.record({ positions: fc.integer({ min: 1, max: 800 }), padding: fc.nat(100) });
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 120 }), { size: 'large' }), limits, (sizes, limits) => {
      const batches = batchesBySize(sizes, (size) => size, limits);
      expect(batches.flat()).toEqual(sizes.toSorted((a, b) => a - b));
      for (const batch of batches.filter(({ length }) => length > 1)) {
        const positions = batch.length * Math.max(...batch);
        expect(positions).toBeLessThanOrEqual(limits.positions);
        expect(positions - sum(batch)).toBeLessThanOrEqual(limits.padding);
      }
    }),
    { seed: 1 },
  );
});

test('a batch ends only where a limit makes it', () => {
  const batches = (padding) => batchesBySize([40, 5, 6, 5, 42], (size) => size, { positions: 768, padding });
  expect(batches(undefined)).toEqual([[5, 5, 6, 40, 42]]);
  expect(batches(48)).toEqual([
    [5, 5, 6],
    [40, 42],
  ]);
  expect(batches(0)).toEqual([[5, 5], [6], [40], [42]]);
});
