import { chiSquareTail, mean, sum, twoSidedP } from './statistics.js';

export interface Ranked {
  system: string;
  /** The mean over the blocks, where 1 is best. */
  rank: number;
  /** Against the best system, for which they are null. `p` is adjusted by Hommel's procedure. */
  z: number | null;
  p: number | null;
}

export interface Ranking {
  blocks: number;
  /** Friedman's test of "all systems are alike". */
  friedman: { statistic: number; p: number };
  systems: Ranked[];
}

/** Adjusts p values for being one of several, as Wright (1992) computes Hommel's procedure. */
export function hommel(values: readonly number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  const adjusted = [...values];
  for (let size = values.length; size > 1; size--) {
    const simes = Math.min(...sorted.slice(-size).map((p, at) => (size * p) / (at + 1)));
    values.forEach((p, at) => (adjusted[at] = Math.max(adjusted[at]!, Math.min(size * p, simes))));
  }
  return adjusted;
}

/** Compares the system with the lowest mean rank to each of the others. */
export function againstBest(ranks: readonly Pick<Ranked, 'system' | 'rank'>[], blocks: number): Ranked[] {
  const [best, ...others] = ranks.toSorted((a, b) => a.rank - b.rank);
  const error = Math.sqrt((ranks.length * (ranks.length + 1)) / (6 * blocks));
  const distances = others.map(({ rank }) => (rank - best!.rank) / error);
  const chances = hommel(distances.map(twoSidedP));
  return [{ ...best!, z: null, p: null }, ...others.map((own, at) => ({ ...own, z: distances[at]!, p: chances[at]! }))];
}

/** Each block has one score for each system; higher is better, and equal scores share their ranks. */
export function rankSystems(systems: readonly string[], blocks: readonly number[][]): Ranking {
  const places = blocks.map((scores) =>
    scores.map((own) => 0.5 + sum(scores.map((other) => (other > own ? 1 : other === own ? 0.5 : 0)))),
  );
  const ranks = systems.map((system, at) => ({ system, rank: mean(places.map((block) => block[at]!)) }));
  const squared = (place: number) => (place - (systems.length + 1) / 2) ** 2;
  const [between, total] = [sum(ranks.map(({ rank }) => squared(rank))), sum(places.flat().map(squared))];
  const statistic = total && ((systems.length - 1) * blocks.length ** 2 * between) / total;
  return {
    blocks: blocks.length,
    friedman: { statistic, p: chiSquareTail(systems.length - 1, statistic) },
    systems: againstBest(ranks, blocks.length),
  };
}
