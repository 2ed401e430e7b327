import type { Tensor2D } from '@tensorflow/tfjs';
import { pieceSplitter } from '../mining/pieces.js';
import { featuresOf, type WordEncoderConfig } from '../mining/word-encoder.js';
import type { Values } from '../network/runner.js';
import type { TensorFlow } from '../network/tensorflow.js';
import type { Sentence } from '../text/sentence.js';
import { loadPretrained } from './pretrained.js';
import { wordCounts } from './vocabulary.js';

const PIECES = 60_000;
const SPREAD = 0.1;

/** The rows' leading principal components, by subspace iteration, scaled to a standard deviation of `SPREAD`. */
function reduced(tf: TensorFlow, rows: Tensor2D, width: number): Float32Array {
  const centred = tf.sub(rows, tf.mean(rows, 0));
  const covariance = tf.div(tf.matMul(centred, centred, true), rows.shape[0]);
  let axes = tf.eye(width, rows.shape[1]);
  for (let round = 0; round < 5; round++) {
    axes = tf.tidy(() => tf.linalg.gramSchmidt(tf.matMul<Tensor2D>(axes, covariance)) as Tensor2D);
  }
  const projected = tf.matMul(centred, axes, false, true);
  return tf.mul(projected, tf.mul(tf.rsqrt(tf.mean(tf.square(projected))), SPREAD)).dataSync<'float32'>();
}

/**
 * A first embedding table for a word encoder, from the piece embeddings of a pretrained one, in which like words of
 * all four languages are already close. A feature starts at the mean of the words that have it.
 */
export async function pretrainedVectors(
  tf: TensorFlow,
  source: string,
  config: WordEncoderConfig,
  sentences: readonly Sentence[],
): Promise<Values<Float32Array>> {
  const pretrained = await loadPretrained({ source, sentences, pieces: PIECES, layers: 0 });
  const { data, shape } = pretrained.weights.get('embeddings.word_embeddings.weight')!;
  const width = config.embedding;
  let vectors!: Float32Array;
  tf.tidy(() => void (vectors = reduced(tf, tf.tensor2d(data, [shape[0]!, shape[1]!]), width)));

  const split = pieceSplitter(pretrained.config.vocabulary);
  const rows = new Map(config.features.split(' ').map((feature, row) => [feature, row]));
  const sums = new Float32Array(rows.size * width);
  const counts = new Float32Array(rows.size);
  for (const [word, { language }] of wordCounts(sentences)) {
    const pieces = split(word);
    for (const row of featuresOf(word, language).flatMap((feature) => rows.get(feature) ?? [])) {
      counts[row]! += pieces.length;
      for (const piece of pieces)
        for (let at = 0; at < width; at++) sums[row * width + at]! += vectors[piece * width + at]!;
    }
  }
  return { data: sums.map((sum, at) => sum / (counts[Math.floor(at / width)]! || 1)), shape: [rows.size, width] };
}
