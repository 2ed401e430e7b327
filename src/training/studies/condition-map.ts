import { ISOMAP } from '@saehrimnir/druidjs';
import { shuffled, type Random } from '../random.js';
import { deviation, mean, sum, tally } from './statistics.js';

export interface ConditionMap {
  /** Different conditions, and different words in them, before sampling. */
  distinct: number;
  words: number;
  /** Scott's rule. Each axis has mean 0 and deviation 1. */
  bandwidth: number;
  points: { text: string; count: number; x: number; y: number; density: number }[];
}

/** With the point itself, which the library counts. */
const NEIGHBOURS = 11;

/** Of unit length, with the smoothed idf that scikit-learn uses. */
export function tfIdf(documents: readonly string[][]): Float64Array[] {
  const holders = tally(documents.flatMap((words) => [...new Set(words)]));
  const columns = new Map([...holders.keys()].map((word, column) => [word, column]));
  return documents.map((words) => {
    const vector = new Float64Array(columns.size);
    for (const word of words)
      vector[columns.get(word)!]! += 1 + Math.log((1 + documents.length) / (1 + holders.get(word)!));
    const length = Math.sqrt(vector.reduce((total, value) => total + value * value, 0));
    return vector.map((value) => value / length);
  });
}

/**
 * Lays conditions out in a plane, with like ones close together. Repeats are one point that weighs more: as separate
 * points they would be each other's only neighbours, and cut off from the rest. Null when there are too few.
 */
export function mapConditions(conditions: readonly string[][], size: number, random: Random): ConditionMap | null {
  const counts = tally(conditions.map((words) => words.join(' ')));
  const drawn = shuffled([...counts], random).slice(0, size);
  if (drawn.length <= NEIGHBOURS) return null;
  const plane = new ISOMAP(tfIdf(drawn.map(([text]) => text.split(' '))), { neighbors: NEIGHBOURS, d: 2 }).transform();
  const [xs, ys] = [0, 1].map((axis) => {
    const values = plane.map((point) => point[axis]!);
    const [centre, spread] = [mean(values), deviation(values)];
    return values.map((value) => (value - centre) / spread || 0);
  }) as [number[], number[]];

  const total = sum(drawn.map(([, count]) => count));
  const bandwidth = total ** (-1 / 6);
  const kernel = (a: number, b: number) =>
    Math.exp(-((xs[a]! - xs[b]!) ** 2 + (ys[a]! - ys[b]!) ** 2) / (2 * bandwidth ** 2)) /
    (2 * Math.PI * bandwidth ** 2);
  const points = drawn.map(([text, count], at) => {
    const density = sum(drawn.map(([, weight], other) => weight * kernel(at, other))) / total;
    return { text, count, x: xs[at]!, y: ys[at]!, density };
  });
  return { distinct: counts.size, words: new Set(conditions.flat()).size, bandwidth, points };
}
