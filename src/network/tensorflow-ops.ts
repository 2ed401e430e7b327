import type { Tensor } from '@tensorflow/tfjs';
import type { Initial, Ops } from './network.js';
import type { Values } from './runner.js';
import type { TensorFlow } from './tensorflow.js';
import { recurrent } from './tensorflow-recurrent.js';

/** Where the weights come from: a stored model when serving, the optimizer when training. */
export interface WeightSource {
  weight(name: string, shape: number[], initial: Initial): Tensor;
  /** The sum of the table's rows over the last axis of `ids`. */
  rows(name: string, shape: [number, number], ids: Tensor): Tensor;
  dropout(x: Tensor, rate: number): Tensor;
}

export function toTensor(tf: TensorFlow, { data, shape }: Values): Tensor {
  return tf.tensor(data, [...shape], data instanceof Int32Array ? 'int32' : 'float32');
}

export function toTensors(tf: TensorFlow, inputs: Record<string, Values>): Record<string, Tensor> {
  return Object.fromEntries(Object.entries(inputs).map(([name, values]) => [name, toTensor(tf, values)]));
}

export function tensorflowOps(tf: TensorFlow, source: WeightSource): Ops<Tensor> {
  const widthOf = (x: Tensor) => x.shape.at(-1)!;
  const isNative = tf.getBackend() === 'tensorflow';
  const activations = {
    relu: tf.relu,
    tanh: tf.tanh,
    sigmoid: tf.sigmoid,
    softmax: (x: Tensor) => tf.softmax(x),
    gelu: (x: Tensor) => tf.mul(x, tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5)),
  };

  const ops: Ops<Tensor> = {
    embed: (ids, name, rows, width) => source.rows(`${name}.weight`, [rows, width], ids),
    dense(x, name, units, { initial = 'random' } = {}) {
      const weight = source.weight(`${name}.weight`, [units, widthOf(x)], initial);
      const rows = tf.reshape(x, [-1, widthOf(x)]);
      const product = isNative ? tf.matMul(rows, weight, false, true) : tf.matMul(rows, tf.transpose(weight));
      return tf.reshape(tf.add(product, source.weight(`${name}.bias`, [units], 'zeros')), [
        ...x.shape.slice(0, -1),
        units,
      ]);
    },
    layerNorm(x, name, epsilon = 1e-5) {
      const gain = source.weight(`${name}.weight`, [widthOf(x)], 'ones');
      return tf.add(tf.mul(standardize(tf, x, epsilon), gain), source.weight(`${name}.bias`, [widthOf(x)], 'zeros'));
    },
    recurrent(x, mask, name, cell, units, directions) {
      const gates = (cell === 'gru' ? 3 : 4) * units;
      const inputs = ops.dense(x, `${name}.input`, directions * gates);
      return recurrent(tf, cell, inputs, mask, source.weight(`${name}.state`, [directions, gates, units], 'random'));
    },
    activate: (x, activation) => activations[activation](x),
    add: (a, b) => tf.add(a, b),
    multiply: (a, b) => tf.mul(a, b),
    matmul: (a, b) => tf.matMul(a, b),
    reshape: (x, shape) =>
      tf.reshape(
        x,
        shape.map((size, axis) => size || x.shape[axis]!),
      ),
    transpose: (x, order) => tf.transpose(x, order),
    concat: (parts) => tf.concat(parts, parts[0]!.rank - 1),
    shift(x, by) {
      const padded = tf.pad(x, [
        [0, 0],
        [Math.max(-by, 0), Math.max(by, 0)],
        [0, 0],
      ]);
      return tf.slice(padded, [0, Math.max(by, 0), 0], x.shape);
    },
    // The gradient of cumsum is right on the last axis only.
    accumulate: (x) => tf.transpose(tf.cumsum(tf.transpose(x, [0, 2, 1]), 2), [0, 2, 1]),
    reduce: (x, how, axis) => (how === 'max' ? tf.max(x, axis) : tf.sum(x, axis)),
    dropout: (x, rate) => (rate > 0 ? source.dropout(x, rate) : x),
  };
  return ops;
}

/** Zero mean and unit variance on the last axis. Its gradient, written out, takes a third of the derived one's passes. */
function standardize(tf: TensorFlow, input: Tensor, epsilon: number): Tensor {
  const mean = (x: Tensor) => tf.mean(x, -1, true);
  return tf.customGrad((x, save) => {
    const centred = tf.sub(x as Tensor, mean(x as Tensor));
    const scale = tf.rsqrt(tf.add(mean(tf.square(centred)), epsilon));
    const value = tf.mul(centred, scale);
    (save as (tensors: Tensor[]) => void)([value, scale]);
    return {
      value,
      gradFunc: (change, [y, by]) =>
        tf.mul(tf.sub(tf.sub(change, mean(change)), tf.mul(y!, mean(tf.mul(change, y!)))), by!),
    };
  })(input);
}
