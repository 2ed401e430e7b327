import type { Network } from './network.js';
import type { StoredWeights } from './weights.js';

export interface RuntimeChoice {
  runtime: 'onnx' | 'tensorflow';
  device: 'cpu' | 'cuda' | 'webgpu';
}

/** `int8` is float32 with 8-bit products in the layers that allow them. */
export type Precision = 'int8' | 'float16' | 'float32';

/** Row-major values and their shape. */
export interface Values<Data extends Float32Array | Int32Array = Float32Array | Int32Array> {
  data: Data;
  shape: readonly number[];
}

/** A network with its weights, ready on some runtime and device. */
export interface NetworkRunner {
  /** Takes the network's inputs by name. The first axis of every input and output is the batch. */
  run(inputs: Record<string, Values>): Promise<Record<string, Values<Float32Array>>>;
  /** How many calls to keep in flight, where that is more than one: a GPU gathers them into larger batches. */
  readonly overlap?: number;
  /** Frees an input or an output that nothing will read again, sooner and more cheaply than the garbage collector. */
  discard?(values: Values): void;
  /** Frees the device's memory, which the garbage collector does not see. */
  release?(): Promise<void>;
}

export type OpenNetwork = (network: Network, weights: StoredWeights) => Promise<NetworkRunner>;
