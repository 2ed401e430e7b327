/** How a weight starts when training from nothing. */
export type Initial = 'zeros' | 'ones' | 'random';

export interface DenseOptions {
  initial?: Initial;
  /** Lets a CPU multiply in 8 bits, with one scale for each token. Worth it for wide layers only. */
  integer?: boolean;
}

/**
 * What a network is written in. TensorFlow.js implements it with tensors and the ONNX writer with graph nodes.
 * Sequences are [batch, time, width]; a mask is [batch, time, 1], 1 on tokens and 0 on the padding after them.
 * Weights are named by the caller and, in training, created on first use.
 */
export interface Ops<T> {
  /** Sums the table's rows over the last axis of `ids`: [batch, time, features] gives [batch, time, width]. */
  embed(ids: T, name: string, rows: number, width: number): T;
  dense(x: T, name: string, units: number, options?: DenseOptions): T;
  layerNorm(x: T, name: string, epsilon?: number): T;
  /** Every step's state, [batch, time, directions × units]. States on padding are undefined. */
  recurrent(x: T, mask: T, name: string, cell: 'gru' | 'lstm', units: number, directions: 1 | 2): T;
  activate(x: T, activation: 'relu' | 'gelu' | 'tanh' | 'sigmoid' | 'softmax'): T;
  add(a: T, b: T | number): T;
  multiply(a: T, b: T | number): T;
  /** Over the last two axes; the others are equal. */
  matmul(a: T, b: T): T;
  /** A 0 keeps that axis's size, and one -1 takes the rest. */
  reshape(x: T, shape: number[]): T;
  transpose(x: T, order: number[]): T;
  /** Along the last axis. */
  concat(parts: T[]): T;
  /** Step t becomes step t + `by` of `x`, or zeros where there is none. */
  shift(x: T, by: number): T;
  /** The running sum over time. */
  accumulate(x: T): T;
  /** Drops the axis. */
  reduce(x: T, how: 'max' | 'sum', axis: number): T;
  /** Does nothing outside training. */
  dropout(x: T, rate: number): T;
}

/** A named axis may have any size. */
export interface InputSpec {
  type: 'float32' | 'int32';
  shape: (number | string)[];
}

export interface Network<Input extends string = string, Output extends string = string> {
  /** Tells the networks of one model apart. */
  name: string;
  inputs: Record<Input, InputSpec>;
  build<T>(ops: Ops<T>, inputs: Record<Input, T>): Record<Output, T>;
}

export const MASK: InputSpec = { type: 'float32', shape: ['batch', 'time', 1] };
