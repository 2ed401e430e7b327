import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bestTagging, posteriorOf, wellFormed } from '../../src/papers/protest/chain.js';
import { columnsOf, forEachGram, windowsHolding } from '../../src/papers/protest/crf-features.js';
import { runsOf } from '../../src/papers/protest/crf.js';
import { byWindows, minerOf } from '../../src/papers/protest/tagger.js';
import { tokenize } from '../../src/text/tokens.js';
import { crfLoss } from '../../src/training/protest/crf-training.js';
import { minimize } from '../../src/training/protest/owlqn.js';
import { remembered } from '../../src/training/protest/tagging.js';
import { seededRandom } from '../../src/training/random.js';

const sentenceOf = (text) => ({ language: 'en', tokens: tokenize(text, 'en'), typed: text.split(' ') });
const noise = (size, random) => new Float64Array(size).map(() => 4 * random() - 2);
const total = (paths) => paths.reduce((sum, { weight }) => sum + weight, 0);

describe('a chain', () => {
  it('agrees with listing every tagging', () => {
    const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 4 }), (seed, length) => {
      const random = seededRandom(seed);
      const chain = { tags: 3, emissions: noise(3 * length, random), transitions: noise(9, random) };
      const paths = Array.from({ length: 3 ** length }, (_, code) => {
        const tags = [...code.toString(3).padStart(length, '0')].map(Number);
        const scores = tags.map(
          (tag, at) => chain.emissions[3 * at + tag] + chain.transitions[3 * (tags[at - 1] ?? 0) + tag],
        );
        return { tags, weight: Math.exp(scores.reduce((a, b) => a + b)) };
      });
      const chance = (holds) => total(paths.filter(({ tags }) => holds(tags))) / total(paths);
      const { logTotal, marginals, pair } = posteriorOf(chain);
      expect(logTotal).toBeCloseTo(Math.log(total(paths)), 9);
      marginals.forEach((own, at) =>
        expect(own).toBeCloseTo(
          chance((tags) => tags[Math.floor(at / 3)] === at % 3),
          9,
        ),
      );
      expect(pair(length - 1, 1, 2)).toBeCloseTo(
        chance((tags) => tags.at(-2) === 1 && tags.at(-1) === 2),
        9,
      );
      expect(bestTagging(chain)).toEqual(paths.sort((a, b) => b.weight - a.weight)[0].tags);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('opens an entity before going on with it', () => {
    expect(bestTagging({ tags: 3, transitions: wellFormed(3), emissions: Float32Array.of(0, 1, 5, 0, 1, 5) })).toEqual([
      1, 2,
    ]);
  });

  it('gives a miner its likely spans, which never end in punctuation', async () => {
    const emissions = Float32Array.from(
      [0, 1, 2, 2, 2].flatMap((tag) => [0, 1, 2].map((other) => (other === tag ? 9 : 0))),
    );
    const miner = minerOf(async () => [{ tags: 3, transitions: wellFormed(3), emissions }]);
    const [found] = await miner.mine([sentenceOf('Bad if it rains .')], 0);
    expect(found).toMatchObject([{ start: 1, end: 4, score: expect.closeTo(1, 2) }]);
  });
});

describe("the CRF's features", () => {
  it('are forms, stems, shapes, parts of speech, times and names', () => {
    const columns = columnsOf(sentenceOf('Workers left New Delhi Monday 2019'), [
      'NOUN',
      'VERB',
      'ADJ',
      'PROPN',
      'NOUN',
      'NUM',
    ]);
    expect(columns.map((values) => values.join())).toEqual([
      'workers,left,new,delhi,monday,2019',
      'worker,left,new,delhi,monday,NUMBER',
      'Xx,x,Xx,Xx,Xx,0',
      'NOUN,VERB,ADJ,PROPN,NOUN,NUM',
      ',,,,day,year',
      ',,B,I,I,',
    ]);
  });

  it('are the runs of up to three in a window of five', () => {
    const seenBy3 = [];
    forEachGram([[...'abcdefg']], (gram, first) => {
      if (first <= 3 && 3 < first + windowsHolding(gram)) seenBy3.push(gram.slice(2).replaceAll('\t', ''));
    });
    expect(seenBy3.join(' ')).toBe('b bc bcd c cd cde d de def e ef f');
  });
});

describe('fitting', () => {
  it("has the gradient of the CRF's loss", () => {
    const offsets = new Map([
      ['10\ta', 9],
      ['20\ta\tb', 24],
      ['30\t¶\ta\tb', 36],
    ]);
    const loss = crfLoss([{ runs: runsOf([[...'abca']], offsets, 3), answers: [1, 2, 0, 1] }], 3);
    const [point, gradient] = [noise(45, seededRandom(1)), new Float64Array(45)];
    const value = loss(point, gradient);
    const slopes = [...point].map((own, at) => (loss(point.with(at, own + 1e-6), new Float64Array(45)) - value) / 1e-6);
    expect([...gradient]).toEqual(slopes.map((slope) => expect.closeTo(slope, 4)));
    expect(gradient.filter(Boolean).length).toBeGreaterThan(35);
  });

  it('finds the known minimum of a penalised quadratic, with its exact zeros', () => {
    const [targets, scales] = [
      [3, -2, 0.1, -0.01],
      [1, 20, 3, 50],
    ];
    const loss = (point, gradient) =>
      targets.reduce((sum, target, at) => {
        gradient[at] += scales[at] * (point[at] - target);
        return sum + (scales[at] * (point[at] - target) ** 2) / 2;
      }, 0);
    const { point } = minimize(loss, new Float64Array(4).fill(1), { c1: 1, c2: 0.5 }, 100);
    expect([...point]).toEqual([expect.closeTo(2 / 2, 3), expect.closeTo(-39 / 21, 3), 0, 0]);
  });
});

it('reads a long sentence in windows, each token once, and not again when asked twice', async () => {
  const words = Array.from({ length: 643 }, (_, at) => `w${at}`);
  const sizes = [];
  const read = remembered(
    byWindows(async (windows) =>
      windows.map(({ tokens }) => (sizes.push(tokens.length), tokens.map(({ word }) => word.form))),
    ),
  );
  expect(await read([sentenceOf(words.join(' ')), sentenceOf('short one')])).toEqual([words, ['short', 'one']]);
  expect(Math.max(...sizes.splice(0))).toBe(120);
  expect(await read([sentenceOf('short one')])).toEqual([['short', 'one']]);
  expect(sizes).toEqual([]);
});
