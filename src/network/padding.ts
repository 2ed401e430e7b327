import type { InputSpec } from './network.js';
import type { Values } from './runner.js';

export type Inputs = Record<string, Values>;
export type Outputs = Record<string, Values<Float32Array>>;

/** One item of a caller's batch. */
export interface Row {
  inputs: Inputs;
  position: number;
}

const volume = (shape: readonly number[]) => shape.reduce((product, size) => product * size, 1);

/** The length of each named axis but the batch. */
export function axesOf(specs: Record<string, InputSpec>, inputs: Inputs): Record<string, number> {
  const axes: Record<string, number> = {};
  for (const [name, { shape }] of Object.entries(specs)) {
    shape.forEach((axis, at) => at > 0 && typeof axis === 'string' && (axes[axis] = inputs[name]!.shape[at]!));
  }
  return axes;
}

/** Copies one item of `source` to the start of each axis of one item of `target`. */
function copyItem(source: Values, from: number, target: Values, to: number, axis = 1): void {
  const length = volume(source.shape.slice(axis));
  if (source.shape.every((size, at) => at <= axis || size === target.shape[at])) {
    target.data.set(source.data.subarray(from * length, (from + 1) * length), to * volume(target.shape.slice(axis)));
    return;
  }
  for (let step = 0; step < source.shape[axis]!; step++) {
    copyItem(source, from * source.shape[axis]! + step, target, to * target.shape[axis]! + step, axis + 1);
  }
}

/** A batch of `count` items of ones, with every named axis `size` long; of zeros with `fill` 0. */
export function uniformBatch(specs: Record<string, InputSpec>, count: number, size: number, fill: 0 | 1): Inputs {
  const entries = Object.entries(specs).map(([name, spec]) => {
    const shape = spec.shape.map((axis, at) => (at === 0 ? count : typeof axis === 'string' ? size : axis));
    const data = new (spec.type === 'int32' ? Int32Array : Float32Array)(volume(shape));
    return [name, { data: fill ? data.fill(fill) : data, shape }] as const;
  });
  return Object.fromEntries(entries);
}

/** Lays rows into a batch of a fixed shape. Spare rows repeat the first, as a recurrent kernel may refuse an empty one. */
export function padRows(specs: Record<string, InputSpec>, rows: Row[], count: number, size: number): Inputs {
  const batch = uniformBatch(specs, count, size, 0);
  for (const [name, target] of Object.entries(batch)) {
    for (let at = 0; at < count; at++) {
      const { inputs, position } = rows[at] ?? rows[0]!;
      copyItem(inputs[name]!, position, target, at);
    }
  }
  return batch;
}

/** Room for a caller's own outputs. The second of three axes is time, which the padding lengthened. */
export function outputsLike(padded: Outputs, count: number, time: number | undefined): Outputs {
  const entries = Object.entries(padded).map(([name, output]) => {
    const shape = output.shape.map((size, at) =>
      at === 0 ? count : at === 1 && output.shape.length > 2 ? (time ?? size) : size,
    );
    return [name, { data: new Float32Array(volume(shape)), shape }] as const;
  });
  return Object.fromEntries(entries);
}

export function copyOutputs(padded: Outputs, from: number, own: Outputs, to: number): void {
  for (const [name, target] of Object.entries(own)) {
    const { data, shape } = padded[name]!;
    const [start, length] = [from * volume(shape.slice(1)), volume(target.shape.slice(1))];
    target.data.set(data.subarray(start, start + length), to * length);
  }
}
