import type { Ops } from './network.js';

/** A convolution as shifted copies and one product: it has a gradient on every backend, and is the faster form in ONNX. */
export function convolution<T>(ops: Ops<T>, x: T, mask: T, name: string, units: number, offsets: number[]): T {
  const masked = ops.multiply(x, mask);
  return ops.dense(ops.concat(offsets.map((by) => (by === 0 ? masked : ops.shift(masked, by)))), name, units);
}

export interface BlockStack {
  width: number;
  /** In order: a number is a width-3 convolution of that dilation, and `gru` a bidirectional GRU. */
  blocks: (number | 'gru')[];
  dropout: number;
}

/** Residual blocks, each followed by a layer norm. */
export function blockStack<T>(
  ops: Ops<T>,
  input: T,
  mask: T,
  prefix: string,
  { width, blocks, dropout }: BlockStack,
): T {
  return blocks.reduce(
    (x, block, depth) => {
      const name = `${prefix}.block${depth}`;
      const change =
        block === 'gru'
          ? ops.multiply(ops.recurrent(x, mask, name, 'gru', width / 2, 2), 2)
          : ops.activate(convolution(ops, x, mask, name, width, [-block, 0, block]), 'relu');
      return ops.layerNorm(ops.add(x, ops.dropout(change, dropout)), `${name}.norm`);
    },
    ops.layerNorm(input, `${prefix}.norm`),
  );
}
