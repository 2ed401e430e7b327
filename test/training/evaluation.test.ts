import { expect, test } from 'vitest';
import { calibrated } from '../../src/mining/calibration.js';
import { toSentences } from '../../src/training/corpus.js';
import { compare, scoresOf } from '../../src/training/evaluation.js';
import { seededRandom } from '../../src/training/random.js';
import { calibrationError, fitCalibration } from '../../src/training/tuning.js';

const TEXT = '🙂 It leaks when it rains hard, and it hums if you tilt it, even for kids.';
const span = (part) => ({ start: TEXT.indexOf(part) - 1, end: TEXT.indexOf(part) - 1 + part.length });
const condition = (part, kind, consequent) => ({
  ...span(part),
  kind,
  score: 1,
  consequent: consequent && span(consequent),
});
const labelled = {
  text: TEXT,
  language: 'en',
  conditions: [
    condition('when it rains hard', 'TEMPORAL', 'It leaks'),
    condition('if you tilt it', 'HYPOTHETICAL', 'it hums'),
    condition('even for kids', 'AUDIENCE', null),
  ],
};

test('spans pair when they share half their words, whatever the punctuation', () => {
  const predicted = [
    condition('when it rains hard,', 'TEMPORAL', 'It leaks'),
    condition('if you', 'TEMPORAL', 'It leaks'),
    condition('kids', 'AUDIENCE', null),
    condition('hums', 'CAUSAL', null),
  ];
  expect(scoresOf(compare(labelled, predicted))).toEqual({
    conditions: 3,
    precision: 2 / 4,
    recall: 2 / 3,
    overlap: 4 / 7,
    exact: 2 / 7,
    kind: 0.5,
    consequent: 0.5,
  });
});

test('labels in code points become token spans', () => {
  expect(toSentences(labelled)[0].conditions).toMatchObject([
    { start: 2, end: 6, consequent: { start: 0, end: 2 } },
    { start: 10, end: 14, consequent: { start: 8, end: 10 } },
    { start: 15, end: 18, consequent: null },
  ]);
});

test('calibration mends overconfident scores', () => {
  const random = seededRandom(1);
  const outcomes = Array.from({ length: 5000 }, () => {
    const score = random();
    return { found: { score }, expected: random() < calibrated(score, { slope: 0.5, bias: -1 }) ? {} : null };
  });
  const calibration = fitCalibration(outcomes);
  const mended = outcomes.map(({ found, expected }) => ({
    expected,
    found: { score: calibrated(found.score, calibration) },
  }));
  expect(calibrationError(outcomes)).toBeGreaterThan(0.15);
  expect(calibrationError(mended)).toBeLessThan(0.03);
});
