/** Uniform in [0, 1). */
export type Random = () => number;

/** SplitMix32. Each list of seeds gives its own stream. */
export function seededRandom(...seeds: number[]): Random {
  const mix = (value: number) => {
    value = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
    value = Math.imul(value ^ (value >>> 15), 0x735a2d97);
    return value ^ (value >>> 15);
  };
  let state = seeds.reduce((mixed, seed) => mix(mixed + seed + 1), 0);
  return () => (mix((state = (state + 0x9e3779b9) | 0)) >>> 0) / 2 ** 32;
}

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [result[last], result[other]] = [result[other]!, result[last]!];
  }
  return result;
}
