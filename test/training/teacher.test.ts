import { expect, test } from 'vitest';
import { readModel } from '../../src/mining/model-folder.js';
import { loadTensorFlow } from '../../src/network/tensorflow.js';
import { toSentences } from '../../src/training/corpus.js';
import { imitationLoss } from '../../src/training/teacher.js';
import { withTypingNoise } from '../../src/training/typing-noise.js';

const sentenceOf = (text) => toSentences({ text, language: 'en', conditions: [] })[0];

test('a token keeps its target through typing noise and padding, and an unread one has none', async () => {
  const tf = await loadTensorFlow();
  const [long, short, unread] = ['Well, it leaks when it rains.', 'Fine by day', 'Not read'].map(sentenceOf);
  const lossOf = await imitationLoss(tf, await readModel('fast'), [long, short], () => {});
  // A student that answers zero is off by the targets themselves.
  const ops = { dense: (states, _name, width) => tf.zeros([...states.shape.slice(0, 2), width]) };
  const loss = (...batch) => lossOf(ops, tf.zeros([batch.length, 10, 1]), batch).dataSync()[0];
  const marks = { ...long, tokens: long.tokens.filter(({ word }) => word.isMark) };

  expect(loss(long, short)).toBeCloseTo(0.5 * (long.tokens.length + short.tokens.length), 4);
  expect(loss(unread)).toBe(0);
  expect(loss(withTypingNoise(long, () => 0))).toBeCloseTo(loss(long) - loss(marks), 4);
});
