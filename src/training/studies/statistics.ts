import { createRequire } from 'node:module';

// The package does not export its declarations.
const cephes = createRequire(import.meta.url)('cephes') as Record<
  'zeta' | 'chdtrc',
  (a: number, b: number) => number
> & { ndtr(z: number): number };

/** The chance that a standard normal value exceeds `z`, precise far into the tail. */
export const normalTail = (z: number): number => cephes.ndtr(-Math.max(-25, Math.min(z, 25)));
export const twoSidedP = (z: number): number => 2 * normalTail(Math.abs(z));
export const chiSquareTail = (degrees: number, value: number): number => cephes.chdtrc(degrees, Math.min(value, 500));
export const zeta = (exponent: number): number => cephes.zeta(exponent, 1);

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function deviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

export function tally<Key>(keys: Iterable<Key>): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
