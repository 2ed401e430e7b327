import type { Scalar, Tensor } from '@tensorflow/tfjs';
import type { Initial, Ops } from '../network/network.js';
import type { TensorFlow } from '../network/tensorflow.js';
import { tensorflowOps, toTensor } from '../network/tensorflow-ops.js';
import { isCoarse, rounded, type Weights } from '../network/weights.js';
import { seededRandom, type Random } from './random.js';

/** Receives a weight's gradient, once a step: all of a matrix, or the rows of an embedding table that were used. */
export type Update = (name: string, parts: { offset: number; values: Float32Array }[]) => void;

const EMBEDDING_SPREAD = 0.1;
/** Dropout masks are cut from one long random strip, which is far quicker than drawing each. */
const SLACK = 1 << 20;

function initialValues(shape: number[], initial: Initial, spread: number, random: Random): Float32Array {
  const data = new Float32Array(shape.reduce((size, axis) => size * axis));
  return initial === 'random' ? data.map(() => (2 * random() - 1) * spread) : data.fill(initial === 'ones' ? 1 : 0);
}

function sumRows(rowAt: (id: number) => Float32Array, width: number, ids: Int32Array, features: number): Float32Array {
  const sums = new Float32Array((ids.length / features) * width);
  ids.forEach((id, at) => {
    const to = Math.floor(at / features) * width;
    const row = rowAt(id);
    for (let column = 0; column < width; column++) sums[to + column]! += row[column]!;
  });
  return sums;
}

function spreadToRows(
  change: Float32Array,
  width: number,
  ids: Int32Array,
  features: number,
  rows: Map<number, Float32Array>,
): void {
  ids.forEach((id, at) => {
    const from = Math.floor(at / features) * width;
    const row = rows.get(id);
    if (row) for (let column = 0; column < width; column++) row[column]! += change[from + column]!;
    else rows.set(id, change.slice(from, from + width));
  });
}

/**
 * Differentiates losses with respect to `weights`, which stay in JavaScript arrays and gain an entry when a network
 * first asks for one. An embedding table never becomes a tensor: only its rows in use do. With `bits` the network sees
 * the weights as they will be stored, while the gradient goes to the exact ones, so it learns to bear the rounding.
 */
export function differentiator(
  tf: TensorFlow,
  weights: Weights,
  isFrozen: (name: string) => boolean,
  { seed, bits }: { seed: number; bits?: number | undefined },
) {
  const strips = new Map<number, Float32Array>();

  function dropout(x: Tensor, rate: number, random: Random): Tensor {
    if ((strips.get(rate)?.length ?? 0) < x.size + SLACK) {
      const draw = seededRandom(seed);
      strips.set(
        rate,
        new Float32Array(2 * x.size + SLACK).map(() => (draw() < rate ? 0 : 1 / (1 - rate))),
      );
    }
    const from = Math.floor(random() * SLACK);
    return tf.mul(x, toTensor(tf, { data: strips.get(rate)!.subarray(from, from + x.size), shape: x.shape }));
  }

  return (lossOf: (ops: Ops<Tensor>) => Scalar, update: Update, random: Random): number => {
    const tables = new Map<string, Map<number, Float32Array>>();
    const valuesOf = (name: string, shape: number[], initial: Initial, spread: number) => {
      if (!weights.has(name)) weights.set(name, { data: initialValues(shape, initial, spread, random), shape });
      return weights.get(name)!;
    };

    const differentiate = tf.valueAndGrad((anchor: Tensor) => {
      // Each trained tensor hangs from one anchor, so that the tape reaches it and hands over its gradient.
      const trained = (name: string, create: () => Tensor, receive: (change: Float32Array) => void) => {
        if (isFrozen(name)) return create();
        const gradFunc = (change: Tensor) => (receive(change.dataSync<'float32'>()), anchor.clone());
        return tf.customGrad(() => ({ value: create(), gradFunc }))(anchor);
      };
      const tensors = new Map<string, Tensor>();
      const ops = tensorflowOps(tf, {
        weight(name, shape, initial) {
          const values = valuesOf(name, shape, initial, Math.sqrt(3 / shape.at(-1)!));
          const receive = (change: Float32Array) => update(name, [{ offset: 0, values: change }]);
          const create = () => toTensor(tf, isCoarse(shape, bits) ? { data: rounded(values, bits), shape } : values);
          if (!tensors.has(name)) tensors.set(name, trained(name, create, receive));
          return tensors.get(name)!;
        },
        rows(name, shape, idTensor) {
          const { data } = valuesOf(name, shape, 'random', EMBEDDING_SPREAD);
          const [ids, width, features] = [idTensor.dataSync<'int32'>(), shape[1], idTensor.shape[2]!];
          if (!tables.has(name)) tables.set(name, new Map());
          const rowAt = (id: number) => {
            const row = data.subarray(id * width, (id + 1) * width);
            return isCoarse(shape, bits) ? rounded({ data: row, shape: [width] }, bits) : row;
          };
          return trained(
            name,
            () =>
              toTensor(tf, {
                data: sumRows(rowAt, width, ids, features),
                shape: [...idTensor.shape.slice(0, 2), width],
              }),
            (change) => spreadToRows(change, width, ids, features, tables.get(name)!),
          );
        },
        dropout: (x, rate) => dropout(x, rate, random),
      });
      return lossOf(ops);
    });

    const loss = tf.tidy(() => differentiate(tf.scalar(0)).value.dataSync()[0]!);
    for (const [name, rows] of tables) {
      const parts = [...rows].map(([id, values]) => ({ offset: id * values.length, values }));
      if (parts.length > 0) update(name, parts);
    }
    return loss;
  };
}
