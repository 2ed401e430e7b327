import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readModel, writeModel } from '../../src/mining/model-folder.js';
import { loadTensorFlow } from '../../src/network/tensorflow.js';
import { dequantize, quantize } from '../../src/network/weights.js';
import { readSentences } from '../../src/text/sentence.js';
import { differentiator } from '../../src/training/gradients.js';
import { pruned } from '../../src/training/pruning.js';
import { seededRandom } from '../../src/training/random.js';
import { testFolder } from '../support/proviso-process.js';

const SHAPE = [1000, 512];
const MANIFEST = { name: 'test', version: '1', system: 'fast', threshold: 0.5 };

function bellShaped(shape) {
  const random = seededRandom(1);
  const draw = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return { shape, data: new Float32Array(shape[0] * shape[1]).map(draw) };
}

test.each([2, 3.1, 6])('a matrix stored in %d bits takes that room, and is read back whole', async (bits) => {
  const folder = testFolder();
  const parts = { config: {}, weights: quantize(new Map([['matrix', bellShaped(SHAPE)]]), bits) };
  await writeModel(folder, MANIFEST, parts);
  await writeModel(folder, MANIFEST, parts, { compress: true });
  expect(readdirSync(folder)).toEqual(['manifest.json', 'weights.safetensors.gz']);
  const taken = (8 * statSync(join(folder, 'weights.safetensors.gz')).size) / (SHAPE[0] * SHAPE[1]);
  expect(Math.abs(taken - bits)).toBeLessThan(0.3);
  const read = (await readModel(folder)).weights.get('matrix').data;
  expect(Buffer.from(read).equals(Buffer.from(parts.weights.get('matrix').data))).toBe(true);
});

test('small matrices keep their 8 bits', () => {
  const weights = new Map([['matrix', bellShaped([10, 512])]]);
  expect(quantize(weights, 2)).toEqual(quantize(weights));
});

test('training with bits sees the weights that will be stored, and moves the exact ones', async () => {
  const tf = await loadTensorFlow();
  const weights = new Map([
    ['table.weight', bellShaped(SHAPE)],
    ['layer.weight', bellShaped(SHAPE)],
  ]);
  const lossOf = (ops) => {
    const rows = ops.embed(tf.tensor([[[3, 999]]], [1, 1, 2], 'int32'), 'table', ...SHAPE);
    return tf.mean(tf.square(ops.dense(rows, 'layer', SHAPE[0])));
  };
  const moved = new Set();
  const lossWith = (own, bits) =>
    differentiator(tf, own, () => false, { seed: 1, bits })(lossOf, (name) => moved.add(name), seededRandom(1));
  const seen = lossWith(weights, 2);
  expect([...moved].sort()).toEqual(['layer.bias', 'layer.weight', 'table.weight']);
  expect(seen).toBe(lossWith(dequantize(quantize(weights, 2))));
  expect(seen).not.toBe(lossWith(weights));
});

test('pruning keeps the lowest layers, and each kept piece keeps its row', async () => {
  const { config, weights } = await readModel('accurate');
  const whole = { config: config.encoder, weights: dequantize(weights) };
  const sentences = readSentences('The battery dies when it rains.', 'en');
  const cut = pruned(whole, { sentences, pieces: 600, layers: 2 });
  expect(cut.config.transformer).toMatchObject({ layers: 2, pieces: 600 });
  expect(new Set([...cut.weights.keys()].flatMap((name) => /layer\.(\d+)/.exec(name)?.[1] ?? []))).toEqual(
    new Set(['0', '1']),
  );
  const rowOf = ({ config: { vocabulary, transformer }, weights }) => {
    const id = vocabulary.findIndex(([piece]) => piece === '▁battery');
    return weights
      .get('embeddings.word_embeddings.weight')
      .data.subarray(id * transformer.width)
      .slice(0, 8);
  };
  expect(rowOf(cut)).toEqual(rowOf(whole));
});
