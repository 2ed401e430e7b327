import type { Ops } from './network.js';

export interface TransformerShape {
  pieces: number;
  positions: number;
  width: number;
  layers: number;
  heads: number;
  inner: number;
  epsilon: number;
}

const DROPOUT = 0.1;
const WIDE = { integer: true };

function attention<T>(ops: Ops<T>, x: T, bias: T, name: string, { width, heads }: TransformerShape): T {
  const project = (part: string, order: number[]) =>
    ops.transpose(ops.reshape(ops.dense(x, `${name}.self.${part}`, width, WIDE), [0, 0, heads, width / heads]), order);
  const affinity = ops.matmul(project('query', [0, 2, 1, 3]), project('key', [0, 2, 3, 1]));
  const weights = ops.activate(ops.add(ops.multiply(affinity, Math.sqrt(heads / width)), bias), 'softmax');
  const mixed = ops.matmul(weights, project('value', [0, 2, 1, 3]));
  return ops.reshape(ops.transpose(mixed, [0, 2, 1, 3]), [0, 0, width]);
}

/** A BERT or RoBERTa encoder. Its weights have the names they have in Hugging Face's checkpoints. */
export function transformer<T>(ops: Ops<T>, inputs: { pieces: T; positions: T; mask: T }, shape: TransformerShape): T {
  const { width, epsilon } = shape;
  const residual = (x: T, inner: T, name: string) =>
    ops.layerNorm(
      ops.add(x, ops.dropout(ops.dense(inner, `${name}.dense`, width, WIDE), DROPOUT)),
      `${name}.LayerNorm`,
      epsilon,
    );
  const paddingBias = ops.reshape(ops.multiply(ops.add(inputs.mask, -1), 1e4), [0, 1, 1, -1]);

  const embedded = ops.add(
    ops.embed(inputs.pieces, 'embeddings.word_embeddings', shape.pieces, width),
    ops.embed(inputs.positions, 'embeddings.position_embeddings', shape.positions, width),
  );
  let x = ops.dropout(ops.layerNorm(embedded, 'embeddings.LayerNorm', epsilon), DROPOUT);
  for (let layer = 0; layer < shape.layers; layer++) {
    const name = `encoder.layer.${layer}`;
    x = residual(x, attention(ops, x, paddingBias, `${name}.attention`, shape), `${name}.attention.output`);
    x = residual(
      x,
      ops.activate(ops.dense(x, `${name}.intermediate.dense`, shape.inner, WIDE), 'gelu'),
      `${name}.output`,
    );
  }
  return x;
}
