import { beforeAll, describe, expect, test } from 'vitest';
import { maskOf } from '../../src/mining/batching.js';
import { blockStack } from '../../src/network/layers.js';
import { MASK } from '../../src/network/network.js';
import { openOnnx } from '../../src/network/onnx-runner.js';
import { loadTensorFlow } from '../../src/network/tensorflow.js';
import { toTensor } from '../../src/network/tensorflow-ops.js';
import { openTensorFlow } from '../../src/network/tensorflow-runner.js';
import { transformer } from '../../src/network/transformer.js';
import { quantize } from '../../src/network/weights.js';
import { differentiator } from '../../src/training/gradients.js';
import { seededRandom } from '../../src/training/random.js';

const LENGTHS = [7, 3, 1, 5];
const embedded = (layer) => (ops, ids, mask) => layer(ops, ops.multiply(ops.embed(ids, 'table', 20, 8), 10), mask);
const SHAPE = { pieces: 20, positions: 20, width: 16, layers: 2, heads: 4, inner: 24, epsilon: 1e-12 };
const LAYERS = {
  blocks: embedded((ops, x, mask) =>
    blockStack(ops, x, mask, 'stack', { width: 8, blocks: [1, 'gru', 4], dropout: 0 }),
  ),
  gru: embedded((ops, x, mask) => ops.recurrent(x, mask, 'cell', 'gru', 5, 1)),
  bilstm: embedded((ops, x, mask) => ops.recurrent(x, mask, 'cell', 'lstm', 5, 2)),
  runningSum: embedded((ops, x) => ops.accumulate(ops.activate(ops.dense(x, 'layer', 3), 'tanh'))),
  transformer: (ops, ids, mask) =>
    transformer({ ...ops, dropout: (x) => x }, { pieces: ids, positions: ids, mask }, SHAPE),
};

let tf;
beforeAll(async () => void (tf = await loadTensorFlow()));

describe.each(Object.entries(LAYERS))('%s', (name, layer) => {
  const network = {
    name,
    inputs: { ids: { type: 'int32', shape: ['batch', 'time', 1] }, mask: MASK },
    build: (ops, { ids, mask }) => ({ result: ops.multiply(layer(ops, ids, mask), mask) }),
  };
  const random = seededRandom(1);
  const ids = new Int32Array(28).map(() => random() * 20);
  const inputs = { ids: { data: ids, shape: [4, 7, 1] }, mask: maskOf(LENGTHS) };
  const run = async (open, weights, feed = inputs) =>
    (await (await open(network, quantize(weights))).run(feed)).result.data;
  const distance = (a, b) => Math.max(...a.map((value, at) => Math.abs(value - b[at])));

  function differentiate(weights) {
    const gradients = new Map();
    const lossOf = (ops) => {
      const { result } = network.build(ops, { ids: toTensor(tf, inputs.ids), mask: toTensor(tf, inputs.mask) });
      return tf.sum(tf.mul(result, tf.reshape(tf.sin(tf.range(0, result.size)), result.shape)));
    };
    const loss = differentiator(tf, weights, () => false, { seed: 1 })(
      lossOf,
      (key, parts) => gradients.set(key, parts[0]),
      random,
    );
    return { loss, gradients };
  }
  const weights = new Map();
  beforeAll(() => {
    differentiate(weights);
    for (const { data } of weights.values()) data.forEach((value, at) => (data[at] = value + 0.2 * (random() - 0.5)));
  });

  test('TensorFlow.js and ONNX agree', async () => {
    const expected = await run(openTensorFlow(tf), weights);
    expect(Math.max(...expected)).toBeGreaterThan(0.1);
    expect(distance(await run(openOnnx('cpu', { integer: false }), weights), expected)).toBeLessThan(1e-5);
    expect(distance(await run(openOnnx('cpu'), weights), expected)).toBeLessThan(0.1);
  });

  test('padding changes nothing', async () => {
    const open = openOnnx('cpu', { integer: false });
    const alone = await run(open, weights, { ids: { data: ids.slice(7, 10), shape: [1, 3, 1] }, mask: maskOf([3]) });
    const batched = await run(open, weights);
    expect(distance(alone, batched.subarray(batched.length / 4))).toBeLessThan(1e-5);
  });

  test('gradients match finite differences', () => {
    const { gradients } = differentiate(weights);
    expect([...gradients.keys()].sort()).toEqual([...weights.keys()].sort());
    for (const [key, { offset, values }] of [...gradients].slice(-4)) {
      const { data } = weights.get(key);
      const [kept, step] = [data[offset], 1e-3];
      const [above, below] = [kept + step, kept - step].map(
        (value) => ((data[offset] = value), differentiate(weights).loss),
      );
      data[offset] = kept;
      expect(Math.abs((above - below) / (2 * step) - values[0]), key).toBeLessThan(
        0.02 * Math.max(1, Math.abs(values[0])),
      );
    }
  });
});
