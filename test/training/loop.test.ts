import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { loadWasmTensorFlow } from '../../src/network/tensorflow.js';
import { readCorpus } from '../../src/training/corpus.js';
import { fit } from '../../src/training/loop.js';
import { trainerOf } from '../../src/training/trainers.js';
import { testFolder } from '../support/proviso-process.js';
import { tinyEncoder } from '../support/tiny-encoder.js';

// The commands' tests use the native binding where there is one. These hold the fallback to the same work.
let tf, corpus;
const report = () => {};
beforeAll(async () => {
  tf = await loadWasmTensorFlow();
  const texts = (await readCorpus(['samples/labelled.jsonl'])).filter(({ language }) => language === 'en');
  corpus = { training: texts, validation: texts };
});

function lineFitting(validate) {
  return {
    weights: new Map(),
    batches: (_, random) => Array.from({ length: 20 }, random),
    loss: (ops, x) => tf.sum(tf.square(tf.sub(ops.dropout(ops.dense(tf.tensor2d([[x]]), 'line', 4), 0.2), 3 * x))),
    rateOf: () => 0.05,
    validate,
  };
}

test('training stops early and keeps the best epoch', async () => {
  const seen = [];
  const scores = [1, 3, 2, 2, 9];
  const best = await fit(
    tf,
    lineFitting((weights) => scores[seen.push(weights) - 1]),
    { epochs: 5, patience: 2, seed: 1, report },
  );
  expect(seen).toHaveLength(4);
  expect(best).toBe(seen[1]);
});

test('a resumed run ends as an unbroken one does', async () => {
  const schedule = { epochs: 3, patience: 3, seed: 1, report };
  const checkpoint = { file: join(testFolder(), 'checkpoint'), run: 'a' };
  let epochs = 0;
  const crashing = lineFitting(() => (++epochs === 2 ? Promise.reject(new Error('power cut')) : 0));
  await expect(fit(tf, crashing, { ...schedule, checkpoint })).rejects.toThrow('power cut');
  expect(await fit(tf, crashing, { ...schedule, checkpoint })).toEqual(
    await fit(
      tf,
      lineFitting(() => 0),
      schedule,
    ),
  );
  expect(epochs).toBe(4);
  await expect(fit(tf, crashing, { ...schedule, checkpoint: { ...checkpoint, run: 'b' } })).rejects.toThrow(
    'not a checkpoint of',
  );
});

test('fast learns its training sentences from nothing', async () => {
  const trained = await (
    await trainerOf('fast')
  )(tf, corpus, { seed: 1, epochs: 40, patience: 40, batchTokens: 200, report });
  expect(trained.validation.overlap).toBeGreaterThan(0.8);
});

test('accurate fine-tunes an encoder from a folder, with its vocabulary pruned', async () => {
  const settings = {
    seed: 1,
    epochs: 40,
    patience: 40,
    batchTokens: 600,
    learningRate: 2e-3,
    encoder: tinyEncoder(16),
    report,
  };
  const trained = await (await trainerOf('accurate'))(tf, corpus, settings);
  expect(trained.validation.overlap).toBeGreaterThan(0.6);
  expect(trained.config.encoder.vocabulary.flat()).not.toContain('日本');
});

test('one-word sentences train, and texts without a condition are refused', async () => {
  const train = async (conditions) => {
    const words = ['Great', 'Awful'].map((text) => ({ id: text, text, language: 'en', topic: null, conditions }));
    const settings = { seed: 1, epochs: 1, patience: 1, report };
    return (await trainerOf('fast'))(tf, { training: words, validation: words }, settings);
  };
  expect((await train([{ start: 0, end: 5, score: 1 }])).weights.has('words.block2.state')).toBe(true);
  await expect(train([])).rejects.toThrow('no labelled condition');
});
