import { UserError } from '../errors.js';
import type { Values } from './runner.js';
import type { StoredTensor } from './safetensors.js';

/** Weights at full precision, by name. A matrix is [outputs, inputs], and an embedding table [rows, width]. */
export type Weights = Map<string, Values<Float32Array>>;

/** Weights as a model folder holds them: each matrix as int8, with one scale a row under `NAME.scale`. */
export type StoredWeights = Map<string, StoredTensor>;

/** Smaller matrices keep all 8 bits: they take little room, and each of their weights matters more. */
const LEAST_COARSE = 500_000;
/** Rounding bell-shaped weights to steps of this many deviations, over 2^n, leaves n bits of entropy in each. */
const SPREAD = Math.sqrt(2 * Math.PI * Math.E);

export const isCoarse = (shape: readonly number[], bits: number | undefined): bits is number =>
  bits !== undefined && shape.reduce((size, axis) => size * axis) >= LEAST_COARSE;

/** Rounds each row to whole steps of its own scale. With `bits` the steps are so wide that the levels compress to that. */
function roundRows({ data, shape }: Values<Float32Array>, bits = Infinity) {
  const width = shape.at(-1)!;
  const levels = new Int8Array(data.length);
  const scales = new Float32Array(data.length / width);
  for (let row = 0; row < scales.length; row++) {
    let largest = 0;
    let squares = 0;
    for (let at = row * width; at < (row + 1) * width; at++) {
      const size = Math.abs(data[at]!);
      if (size > largest) largest = size;
      squares += size * size;
    }
    const scale = (scales[row] = Math.max(largest / 127, (Math.sqrt(squares / width) * SPREAD) / 2 ** bits) || 1);
    for (let at = row * width; at < (row + 1) * width; at++) levels[at] = Math.floor(data[at]! / scale + 0.5);
  }
  return { levels, scales };
}

function scaleRows(levels: Int8Array, scales: StoredTensor['data']): Float32Array {
  const width = levels.length / scales.length;
  const values = new Float32Array(levels.length);
  for (let row = 0; row < scales.length; row++) {
    for (let at = row * width; at < (row + 1) * width; at++) values[at] = levels[at]! * scales[row]!;
  }
  return values;
}

/** The rows as they would be read back after being stored in `bits`. */
export function rounded(rows: Values<Float32Array>, bits: number): Float32Array {
  const { levels, scales } = roundRows(rows, bits);
  return scaleRows(levels, scales);
}

export function quantize(weights: Weights, bits?: number): StoredWeights {
  const stored: StoredWeights = new Map();
  for (const [name, { data, shape }] of weights) {
    if (shape.length === 1) {
      stored.set(name, { data: data.slice(), shape });
      continue;
    }
    const { levels, scales } = roundRows({ data, shape }, isCoarse(shape, bits) ? bits : undefined);
    stored.set(name, { data: levels, shape }).set(`${name}.scale`, { data: scales, shape: [scales.length] });
  }
  return stored;
}

export function storedWeight(stored: StoredWeights, name: string): StoredTensor {
  const tensor = stored.get(name);
  if (!tensor)
    throw new UserError(`The model has no weight "${name}": its manifest and its weights do not belong together.`);
  return tensor;
}

export function floatWeight(stored: StoredWeights, name: string): Values<Float32Array> {
  const { data, shape } = storedWeight(stored, name);
  if (data instanceof Float32Array) return { data, shape };
  return { data: scaleRows(data, storedWeight(stored, `${name}.scale`).data), shape };
}

export function dequantize(stored: StoredWeights): Weights {
  const names = [...stored.keys()].filter((name) => !name.endsWith('.scale'));
  return new Map(names.map((name) => [name, floatWeight(stored, name)]));
}
