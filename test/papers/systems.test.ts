import { beforeAll, describe, expect, it } from 'vitest';
import { loadSystem } from '../../src/engine/systems.js';
import { annotateTexts } from '../../src/mining/annotate.js';
import { readModel, writeModel } from '../../src/mining/model-folder.js';
import { batchForGpu } from '../../src/network/gpu-batching.js';
import { loadTensorFlow } from '../../src/network/tensorflow.js';
import { openTensorFlow } from '../../src/network/tensorflow-runner.js';
import { quantize } from '../../src/network/weights.js';
import { REGRESSORS } from '../../src/papers/conditions/regressors.js';
import { stemReader } from '../../src/papers/conditions/stems.js';
import { tokenize } from '../../src/text/tokens.js';
import { splitCorpus, toSentences } from '../../src/training/corpus.js';
import { fit } from '../../src/training/loop.js';
import { ON_CPU } from '../../src/training/papers/setup.js';
import { word2vec } from '../../src/training/papers/word2vec.js';
import { seededRandom } from '../../src/training/random.js';
import { trainerOf } from '../../src/training/trainers.js';
import { testFolder } from '../support/proviso-process.js';

const sentenceOf = (text) => ({ language: 'en', tokens: tokenize(text, 'en') });
const TEXTS = ['phone', 'camera', 'screen', 'battery'].flatMap((thing) =>
  ['works well', 'gets hot', 'is very slow'].flatMap((claim) =>
    ['if you use it', 'if you play a game', 'if it is in the car', 'and I like it', 'and we took a photo'].map(
      (ending) => {
        const text = `The ${thing} ${claim} ${ending}.`;
        const conditions = ending.startsWith('if')
          ? [{ start: text.indexOf(ending), end: text.length - 1, score: 1 }]
          : [];
        return { id: text, text, language: 'en', topic: null, conditions };
      },
    ),
  ),
);
const CORPUS = splitCorpus(TEXTS, 0.2);

let tf;
beforeAll(async () => void (tf = await loadTensorFlow()));
const train = async (system, settings = {}, corpus = CORPUS) =>
  (await trainerOf(system))(tf, corpus, { seed: 1, patience: 6, epochs: 4, report() {}, ...settings });

it.each([...Object.keys(REGRESSORS), 'gru-tagger', 'bigru-tagger', 'chikersal', 'mausam'])(
  '%s finds plain conditions, the same on both runtimes and in any batch',
  async (system) => {
    const { validation, ...parts } = await train(system);
    expect(validation.overlap).toBeGreaterThan(0.8);
    const folder = testFolder();
    await writeModel(folder, { name: system, version: '1', system, threshold: validation.threshold }, parts);
    const model = await readModel(folder);

    const texts = [...TEXTS.slice(0, 5), { text: 'Wow', language: 'en' }];
    const found = async (open, own) =>
      (await annotateTexts(await loadSystem(model, open), own, 0)).flatMap(({ conditions }) => conditions);
    const expected = (await found(ON_CPU, texts)).map((condition) => ({
      ...condition,
      score: expect.closeTo(condition.score, 3),
    }));
    expect(expected.length).toBeGreaterThan(2);
    expect(await found(openTensorFlow(tf), texts)).toEqual(expected);
    const padded = async (network, weights) => batchForGpu(network, await ON_CPU(network, weights));
    expect(await found(padded, texts)).toEqual(expected);
  },
);

describe("the paper's settings", () => {
  it('descend by the rate times the gradient', async () => {
    const objective = {
      weights: new Map(),
      batches: () => [1, 2, 3],
      loss: (ops) => tf.mul(tf.sum(ops.dense(tf.zeros([1, 1]), 'unit', 1)), 5),
      rateOf: () => 0.01,
      validate: async () => 0,
    };
    const weights = await fit(tf, objective, { epochs: 1, patience: 1, seed: 1, optimizer: 'sgd', report() {} });
    expect(weights.get('unit.bias').data[0]).toBeCloseTo(-0.15, 5);
  });

  it("lower the squared error, and leave word2vec's vectors and the scores as they are", async () => {
    const errors = [];
    const report = (line) => errors.push(...(/validation -(\S+)/.exec(line)?.slice(1) ?? []).map(Number));
    const { config, weights } = await train('mlp1', { paperSettings: true, report });
    expect(errors).toHaveLength(4);
    expect(errors[3]).toBeLessThan(errors[0]);
    expect(config).toMatchObject({ calibration: null, strictOverlaps: true });
    const { vectors } = word2vec(CORPUS.training.flatMap(toSentences), 1000, seededRandom(1));
    expect(weights.get('stems.weight')).toEqual(quantize(new Map([['own', vectors]])).get('own'));
  });
});

it('goes on from a trained model, with its stems', async () => {
  const from = await train('mlp1');
  const { config, validation } = await train('mlp1', { from, epochs: 1, learningRate: 1e-8 });
  expect(config.table).toBe(from.config.table);
  expect(validation.overlap).toBeGreaterThan(0.8);
});

it('refuses texts without a condition, and soft labels', async () => {
  const plain = splitCorpus(
    TEXTS.filter(({ conditions }) => conditions.length === 0),
    0.2,
  );
  await expect(train('cnn', {}, plain)).rejects.toThrow('nothing to learn');
  await expect(train('gru-tagger', { softLabels: TEXTS })).rejects.toThrow('--soft-labels');
});

describe('word2vec', () => {
  it('reads a stem seen five times as UNK, and all numbers as one stem', () => {
    const { table } = word2vec(
      [sentenceOf(`${'rare '.repeat(5)}${'walks walked '.repeat(3)}1 2 3 4 5 6.5`)],
      100,
      seededRandom(1),
    );
    expect(table.stems).toBe('UNK en:walk en:NUMBER');
    expect(stemReader(table)(sentenceOf('rare walking 99 unseen'))).toEqual([0, 1, 2, 0]);
  });

  it('brings together the words that keep the same company', () => {
    const random = seededRandom(1);
    const sentences = Array.from({ length: 2000 }, (_, at) =>
      sentenceOf(Array.from({ length: 8 }, () => `${'ab'[at % 2]}x${Math.floor(random() * 30)}`).join(' ')),
    );
    const { table, vectors } = word2vec(sentences, 100, random);
    const vectorOf = (word) =>
      vectors.data.subarray(stemReader(table)(sentenceOf(word))[0] * table.width).slice(0, table.width);
    const product = (a, b) => vectorOf(a).reduce((sum, value, at) => sum + value * vectorOf(b)[at], 0);
    expect(Math.min(product('ax1', 'ax2'), product('bx1', 'bx2'))).toBeGreaterThan(1);
    expect(product('ax1', 'bx1')).toBeLessThan(-1);
  });
});
