import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { selectCandidates } from '../../src/mining/selection.js';
import {
  blocksOf,
  candidatesOf,
  matchingScore,
  removeOverlaps,
  scored,
} from '../../src/papers/conditions/candidates.js';
import { chikersal, mausam } from '../../src/papers/conditions/rules.js';
import { decodeTags } from '../../src/papers/conditions/taggers.js';
import { bestTree } from '../../src/papers/parser/eisner.js';
import { tokenize } from '../../src/text/tokens.js';

const sentenceOf = (text, language = 'en') => ({ language, tokens: tokenize(text, language) });
const wordsOf = ({ tokens }, spans) =>
  spans.map(({ start, end }) =>
    tokens
      .slice(start, end)
      .map(({ word }) => word.form)
      .join(' '),
  );

describe("the paper's running example", () => {
  const sentence = sentenceOf('I would buy PSP1 when the battery will be improved');
  const blocks = blocksOf([2, 2, -1, 2, 9, 6, 9, 9, 9, 2]);
  const candidates = candidatesOf(blocks, sentence.tokens).map((span) =>
    scored(span, matchingScore(span, [{ start: 4, end: 10 }])),
  );

  it('has two blocks (Example 3)', () => {
    expect(wordsOf(sentence, blocks)).toEqual(['i would buy psp1', 'when the battery will be improved']);
  });

  it('has three candidates, which score 0.00, 0.91 and 1.00 (Example 4)', () => {
    expect(candidates.map(({ start, end, score }) => [start, end, score.toFixed(2)])).toEqual([
      [0, 4, '0.00'],
      [0, 10, '0.91'],
      [4, 10, '1.00'],
    ]);
  });

  it('keeps the condition alone at a threshold of 0.5 (Example 5)', () => {
    const passed = candidates.filter(({ score }) => score >= 0.5);
    expect(passed).toHaveLength(2);
    for (const kept of [removeOverlaps(passed), selectCandidates(candidates, 0.5)]) {
      expect(wordsOf(sentence, kept)).toEqual(['when the battery will be improved']);
    }
  });
});

describe('blocks and candidates', () => {
  it('splits a block at its hole, and leaves punctuation off candidates', () => {
    const sentence = sentenceOf('It works, if you ask the shop, quite well.');
    const blocks = blocksOf([1, -1, 5, 5, 5, 1, 7, 5, 5, 10, 1, 1]);
    expect(wordsOf(sentence, blocks)).toEqual(['it works', ', if you ask the shop ,', 'quite well', '.']);
    expect(wordsOf(sentence, candidatesOf(blocks, sentence.tokens))).toEqual([
      'it works',
      'it works , if you ask the shop',
      'it works , if you ask the shop , quite well',
      'if you ask the shop',
      'if you ask the shop , quite well',
      'quite well',
    ]);
  });

  it('finds a condition in a tree that is only two deep', () => {
    const sentence = sentenceOf('Horrible when used indoors');
    expect(wordsOf(sentence, blocksOf([-1, 2, 0, 2]))).toEqual(['horrible', 'when used indoors']);
  });

  it('proposes nothing under 2 or over 50 tokens', () => {
    const { tokens } = sentenceOf('word '.repeat(60));
    const lengths = candidatesOf(
      tokens.map((_, at) => ({ start: at, end: at + 1 })),
      tokens,
    ).map(({ start, end }) => end - start);
    expect([Math.min(...lengths), Math.max(...lengths)]).toEqual([2, 50]);
  });

  it("scores against the nearest label, and misses a label's first token most", () => {
    const labels = [
      { start: 0, end: 4 },
      { start: 6, end: 9 },
    ];
    expect(matchingScore({ start: 6, end: 9 }, labels)).toBe(1);
    expect(matchingScore({ start: 1, end: 4 }, labels)).toBeCloseTo(26 / 47);
    expect(matchingScore({ start: 0, end: 3 }, labels)).toBeCloseTo(44 / 47);
    expect(matchingScore({ start: 0, end: 3 }, [])).toBe(0);
  });

  it("lets a removed candidate remove another in the paper's formula, but not in the greedy one", () => {
    const chain = [0.9, 0.8, 0.7].map((score, at) => scored({ start: 2 * at, end: 2 * at + 3 }, score));
    expect(removeOverlaps(chain)).toEqual([chain[0]]);
    expect(selectCandidates(chain, 0.5)).toEqual([chain[0], chain[2]]);
  });
});

describe('bestTree', () => {
  const ancestors = (heads, at, left = heads.length) =>
    at < 0 || left < 0 ? [at] : [at, ...ancestors(heads, heads[at], left - 1)];
  const isProjectiveTree = (heads) =>
    heads.filter((head) => head < 0).length === 1 &&
    heads.every(
      (head, at) =>
        ancestors(heads, at).includes(-1) &&
        heads.every(
          (_, between) =>
            head < 0 || (between - at) * (between - head) >= 0 || ancestors(heads, between).includes(head),
        ),
    );
  const everyChoice = (length, left = length) =>
    left === 0
      ? [[]]
      : everyChoice(length, left - 1).flatMap((rest) =>
          Array.from({ length: length + 1 }, (_, head) => [...rest, head - 1]),
        );

  it.each([1, 2, 3, 5])('equals an exhaustive search over %i tokens', (length) => {
    const trees = everyChoice(length).filter(isProjectiveTree);
    const cells = fc.array(fc.integer({ min: -50, max: 50 }), { minLength: length ** 2, maxLength: length ** 2 });
    const property = fc.property(cells, (scores) => {
      const total = (heads) => heads.reduce((sum, head, at) => sum + scores[at * length + (head < 0 ? at : head)], 0);
      const found = bestTree(Float32Array.from(scores), length);
      expect(trees).toContainEqual(found);
      expect(total(found)).toBe(Math.max(...trees.map(total)));
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe('the baselines', () => {
  it.each([
    [
      'en',
      'If it rains then stay, unless you swim, and in case it snows.',
      ['if it rains', 'unless you swim', 'in case it snows'],
    ],
    ['en', 'It is fine when used indoors.', []],
    ['es', 'Sí funciona, si lo cargas.', ['si lo cargas']],
    ['fr', "Il s'allume, s'il fait nuit, ou a moins de 5 m.", ["s' il fait nuit", 'a moins de 5 m']],
    ['it', 'Se piove allora resta.', ['se piove']],
  ])('chikersal reads %s: %s', (language, text, expected) => {
    const sentence = sentenceOf(text, language);
    expect(wordsOf(sentence, chikersal(sentence))).toEqual(expected);
  });

  it('mausam takes adverbial clauses that open with a connective, and no others', () => {
    const parse = (relation) => ({
      heads: [1, -1, 5, 5, 5, 1],
      relations: ['nsubj', 'root', 'punct', 'mark', 'nsubj', relation],
    });
    const [conditional, other] = [sentenceOf('I ask, if it works'), sentenceOf('I ask, so it works')];
    expect(wordsOf(conditional, mausam(conditional, parse('advcl')))).toEqual(['if it works']);
    expect(mausam(conditional, parse('ccomp'))).toEqual([]);
    expect(mausam(other, parse('advcl'))).toEqual([]);
  });

  it('a tagger starts a span at each B, and at an I after an O', () => {
    const sentence = sentenceOf('a b c d , e f g');
    const logits = [...'BIBIIOII'].flatMap((tag) => [...'OBI'].map((each) => (each === tag ? 9 : 0)));
    expect(wordsOf(sentence, decodeTags(Float32Array.from(logits), sentence.tokens, 0.5))).toEqual([
      'a b',
      'c d',
      'f g',
    ]);
  });
});
