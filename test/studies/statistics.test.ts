// The expected values that are not from the paper were computed with statsmodels 0.15, SciPy 1.17, powerlaw 2.0 and
// scikit-learn 1.9.
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../src/training/random.js';
import { mapConditions, tfIdf } from '../../src/training/studies/condition-map.js';
import { testLongTail } from '../../src/training/studies/long-tail.js';
import { againstBest, hommel, rankSystems } from '../../src/training/studies/ranking.js';

const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

describe('ranking', () => {
  it.each([
    [
      'a',
      [2.38, 2.75, 3.13, 3.69, 4.31, 4.75],
      [0.57, 1.13, 1.98, 2.93, 3.59],
      [0.575897, 0.513679, 0.142931, 0.0140965, 0.00169768],
    ],
    [
      'b',
      [2.56, 2.88, 3.25, 3.56, 3.81, 4.94],
      [0.47, 1.04, 1.51, 1.89, 3.59],
      [0.628532, 0.593728, 0.39171, 0.235127, 0.001602],
    ],
    [
      'c',
      [1.56, 2.72, 2.78, 3.81, 4.38, 5.75],
      [1.75, 1.84, 3.4, 4.25, 6.33],
      [0.0794725, 0.0794725, 0.00200919, 8.05217e-5, 1.18914e-9],
    ],
    ['d', [1.75, 1.88, 2.38], [0.35, 1.77], [0.7131, 0.149528]],
  ])("gives Table 5%s's z, and statsmodels' p", (_part, printed, z, p) => {
    const ranked = (ranks) => againstBest(ranks.map((rank) => ({ system: `${rank}`, rank })).reverse(), 16).slice(1);
    // A mean of 16 ranks is a multiple of 1/32, which the table rounds.
    const exact = printed.map((rank) => Math.round(rank * 32) / 32);
    expect(ranked(exact).map((own) => own.z)).toEqual(near(z, 2));
    expect(ranked(printed).map((own, at) => own.p / p[at])).toEqual(p.map(() => expect.closeTo(1, 4)));
  });

  it.each([
    [
      [0.01, 0.02, 0.03, 0.04, 0.2],
      [0.05, 0.06, 0.06, 0.08, 0.2],
    ],
    [
      [0.6, 0.001, 0.024, 0.025, 0.024, 0.9, 0.049],
      [0.9, 0.007, 0.096, 0.098, 0.096, 0.9, 0.147],
    ],
  ])('adjusts %j as statsmodels does', (values, adjusted) => expect(hommel(values)).toEqual(near(adjusted, 10)));

  it("shares the ranks of ties, and gives SciPy's Friedman test", () => {
    const blocks = [
      [6, 5, 4],
      [7, 7, 3],
      [5, 6, 2],
      [8, 4, 4],
      [6, 3, 5],
    ];
    const { systems, friedman } = rankSystems(['a', 'b', 'c'], blocks);
    expect(systems.map(({ rank }) => rank)).toEqual([1.3, 2, 2.7]);
    expect([friedman.statistic, friedman.p]).toEqual(near([5.444444, 0.065729], 5));
  });

  it('finds no difference between systems that always tie', () => {
    expect(
      rankSystems(
        ['a', 'b'],
        [
          [0, 0],
          [1, 1],
        ],
      ),
    ).toMatchObject({ friedman: { p: 1 }, systems: [{ p: null }, { p: 1 }] });
  });
});

describe('the long-tail test', () => {
  it.each([
    {
      tail: 'long',
      counts: [210, 95, 60, 33, 21, 14, 12, 9, 7, 7, 5, 4, 4, 3, 3, 3, ...Array(7).fill(2), ...Array(18).fill(1)],
      parameters: [1.6433, -5.5953, 3.6376, 0.0818],
      ratios: [-0.1929, 39.004, 39.1969],
      chances: [0.6067, 0.001, 0.0007],
    },
    {
      tail: 'short',
      counts: [1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 11, 1, 2, 4, 6, 13],
      parameters: [1.536, 1.3793, 0.6926, 0.2257],
      ratios: [-11.5925, -10.627, 0.9655],
      chances: [0.0014, 0, 0.5617],
    },
  ])('agrees with the powerlaw package on a $tail tail', ({ counts, parameters, ratios, chances }) => {
    const { fits, tests } = testLongTail(counts);
    expect(fits.flatMap((fit) => Object.values(fit.parameters))).toEqual(near(parameters, 2));
    expect(tests.map(({ ratio }) => ratio)).toEqual(near(ratios, 2));
    expect(tests.map(({ p }) => p)).toEqual(near(chances, 3));
  });

  it('declines to fit a handful of counts', () => expect(testLongTail([5, 2, 1])).toBeNull());
});

describe('the map of conditions', () => {
  it("weighs words as scikit-learn's tf-idf does", () => {
    const vectors = tfIdf(['if it rains', 'when it rains it', 'if'].map((text) => text.split(' ')));
    expect([...vectors[1]]).toEqual(near([0, 0.77100584, 0.38550292, 0.50689001], 7));
  });

  it('unrolls conditions that shade into each other, and is densest at the one most repeated', () => {
    const shades = Array.from({ length: 60 }, (_, at) => Array.from({ length: 12 }, (_, word) => `w${at + word}`));
    const { points } = mapConditions([...shades, ...Array(30).fill(shades[20])], 100, seededRandom(1));
    const [first, middle, last] = [5, 30, 55].map((at) => points.find(({ text }) => text.startsWith(`w${at} `)).x);
    expect((middle - first) * (last - middle)).toBeGreaterThan(1);
    expect(points).toHaveLength(60);
    expect(points.toSorted((a, b) => b.density - a.density)[0].text).toMatch(/^w(19|20|21) /);
  });
});
