import { createRequire } from 'node:module';
import { deviation, mean, normalTail, sum, twoSidedP, zeta } from './statistics.js';

const goldenSection = createRequire(import.meta.url)('minimize-golden-section-1d') as (
  loss: (x: number) => number,
  options: { lowerBound: number; upperBound: number; tolerance: number },
) => number;

/** A distribution over 1, 2, 3 and so on. */
interface Fit {
  name: string;
  parameters: Record<string, number>;
  chance(count: number): number;
}

export interface LongTail {
  fits: Pick<Fit, 'name' | 'parameters'>[];
  /** A positive `ratio` favours the first; `p` is the chance that its sign is luck. */
  tests: { first: string; second: string; ratio: number; p: number }[];
  /** The share of the connectives that occur at least `count` times, as seen and under each fit. */
  curves: { name: string; count: number; share: number }[];
}

const FEWEST_CONNECTIVES = 10;

const powerLaw = (alpha: number, total = zeta(alpha)): Fit => ({
  name: 'power law',
  parameters: { alpha },
  chance: (count) => count ** -alpha / total,
});

/** Rounded to whole numbers. `floor` is the standard score of one half, below which it is cut off. */
function logNormal(floor: number, sigma: number): Fit {
  const above = (value: number) => normalTail(floor + Math.log(2 * value) / sigma);
  return {
    name: 'log-normal',
    parameters: { mu: Math.log(0.5) - floor * sigma, sigma },
    chance: (count) => (above(count - 0.5) - above(count + 0.5)) / above(0.5),
  };
}

const exponential = (lambda: number): Fit => ({
  name: 'exponential',
  parameters: { lambda },
  chance: (count) => -Math.expm1(-lambda) * Math.exp(-lambda * (count - 1)),
});

/**
 * Fits each distribution to how often the connectives occur, by maximum likelihood, and compares each pair by Vuong's
 * test (Clauset, Shalizi and Newman, 2009). Null when there is too little to fit.
 */
export function testLongTail(counts: readonly number[]): LongTail | null {
  if (counts.length < FEWEST_CONNECTIVES || new Set(counts).size < 3) return null;
  const logChances = (fit: Fit) => counts.map((count) => Math.log(Math.max(fit.chance(count), Number.MIN_VALUE)));
  const likeliest = (create: (parameter: number) => Fit, lowerBound: number, upperBound: number) =>
    create(goldenSection((x) => -sum(logChances(create(x))), { lowerBound, upperBound, tolerance: 1e-5 }));
  const fits = [
    likeliest((alpha) => powerLaw(alpha), 1.001, 10),
    likeliest((sigma) => likeliest((floor) => logNormal(floor, sigma), -10, 15), 0.1, 12),
    exponential(-Math.log1p(-1 / mean(counts))),
  ];

  const tests = fits.flatMap((first, at) =>
    fits.slice(at + 1).map((second) => {
      const against = logChances(second);
      const gaps = logChances(first).map((value, index) => value - against[index]!);
      const ratio = sum(gaps);
      return {
        first: first.name,
        second: second.name,
        ratio,
        p: twoSidedP(ratio / deviation(gaps) / gaps.length ** 0.5),
      };
    }),
  );
  const seen = [...new Set(counts)].sort((a, b) => a - b);
  const fitted = fits.flatMap((fit) => {
    let [share, next] = [1, 1];
    return seen.map((count) => {
      while (next < count) share -= fit.chance(next++);
      return { name: fit.name, count, share: Math.max(share, 0) };
    });
  });
  const observed = seen.map((count) => ({
    name: 'observed',
    count,
    share: counts.filter((other) => other >= count).length / counts.length,
  }));
  return { fits: fits.map(({ name, parameters }) => ({ name, parameters })), tests, curves: [...observed, ...fitted] };
}
