import { UserError } from '../errors.js';
import type { Values } from './runner.js';
import type { StoredTensor } from './safetensors.js';

/** Weights at full precision, by name. A matrix is [outputs, inputs], and an embedding table [rows, width]. */
export type Weights = Map<string, Values<Float32Array>>;

/** Weights as a model folder holds them: each matrix as int8, with one scale a row under `NAME.scale`. */
export type StoredWeights = Map<string, StoredTensor>;

export function quantize(weights: Weights): StoredWeights {
  const stored: StoredWeights = new Map();
  for (const [name, { data, shape }] of weights) {
    if (shape.length === 1) {
      stored.set(name, { data: data.slice(), shape });
      continue;
    }
    const width = shape.at(-1)!;
    const levels = new Int8Array(data.length);
    const scales = new Float32Array(data.length / width);
    for (let row = 0; row < scales.length; row++) {
      let largest = 0;
      for (let at = row * width; at < (row + 1) * width; at++) largest = Math.max(largest, Math.abs(data[at]!));
      const scale = (scales[row] = largest / 127 || 1);
      for (let at = row * width; at < (row + 1) * width; at++) levels[at] = Math.round(data[at]! / scale);
    }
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
  const scales = storedWeight(stored, `${name}.scale`).data;
  const width = shape.at(-1)!;
  const values = new Float32Array(data.length);
  for (let row = 0; row < scales.length; row++) {
    for (let at = row * width; at < (row + 1) * width; at++) values[at] = data[at]! * scales[row]!;
  }
  return { data: values, shape };
}

export function dequantize(stored: StoredWeights): Weights {
  const names = [...stored.keys()].filter((name) => !name.endsWith('.scale'));
  return new Map(names.map((name) => [name, floatWeight(stored, name)]));
}
