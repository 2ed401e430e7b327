// A label says little about most tokens. A stronger model's state for each one says much more, and is learnt on the side.
import type { Tensor } from '@tensorflow/tfjs';
import { batchesBySize } from '../mining/batching.js';
import type { ModelParts } from '../mining/model-folder.js';
import { CPU_BATCH, encoderOf, type RankerConfig } from '../mining/ranker.js';
import { sentenceNetwork } from '../mining/span-heads.js';
import type { Ops } from '../network/network.js';
import { openNetwork } from '../network/open.js';
import type { TensorFlow } from '../network/tensorflow.js';
import { toTensor } from '../network/tensorflow-ops.js';
import type { LabelledSentence } from './corpus.js';

/** The layer that turns the student's states into the teacher's. Only training needs it. */
export const IMITATION = 'imitation';
/** Their states are held in memory: about 1.2 GB for `accurate`. */
const MOST_SENTENCES = 60_000;
/** Of a token's squared error, beside its cross-entropy for a start. */
const SHARE = 0.5;

/** A loss, summed over the batch's tokens, on a network's states. */
export type StateLoss = (ops: Ops<Tensor>, states: Tensor, batch: LabelledSentence[]) => Tensor;

/** The teacher's states, a row for each token. The token notes its row, which so outlasts typing noise. */
async function readStates({ config, weights }: ModelParts<RankerConfig>, sentences: LabelledSentence[]) {
  const encoder = await encoderOf(config.encoder);
  const runner = await openNetwork({ runtime: 'onnx', device: 'cpu' })(sentenceNetwork(encoder, config.head), weights);
  const width = config.head.states;
  const table = new Float32Array(sentences.reduce((sum, { tokens }) => sum + tokens.length * width, 0));
  let row = 0;
  for (const batch of batchesBySize(sentences, encoder.sizeOf, { positions: CPU_BATCH, padding: encoder.padding })) {
    const { data, shape } = (await runner.run(encoder.prepare(batch))).states!;
    batch.forEach(({ tokens }, at) => {
      table.set(data.subarray(at * shape[1]! * width, (at * shape[1]! + tokens.length) * width), row * width);
      for (const token of tokens) token.teacherRow = row++;
    });
  }
  await runner.release?.();
  return table;
}

/** Centres each column, and scales all alike to a mean square of one, so that the teacher's strongest directions lead. */
function standardize(table: Float32Array, width: number): void {
  const means = new Float64Array(width);
  for (let at = 0; at < table.length; at++) means[at % width]! += (table[at]! * width) / table.length;
  let squares = 0;
  for (let at = 0; at < table.length; at++) squares += (table[at]! -= means[at % width]!) ** 2;
  const scale = Math.sqrt(table.length / squares);
  for (let at = 0; at < table.length; at++) table[at]! *= scale;
}

/** Has the teacher read the first of the sentences, and gives the loss of a student that imitates it on those. */
export async function imitationLoss(
  tf: TensorFlow,
  teacher: ModelParts<RankerConfig>,
  sentences: LabelledSentence[],
  report: (line: string) => void,
): Promise<StateLoss> {
  const width = teacher.config.head.states;
  const taught = sentences.slice(0, MOST_SENTENCES);
  report(`the teacher is reading ${taught.length} sentences`);
  const table = await readStates(teacher, taught);
  standardize(table, width);

  return (ops, states, batch) => {
    const time = states.shape[1]!;
    const targets = new Float32Array(batch.length * time * width);
    const shares = new Float32Array(batch.length * time);
    batch.forEach(({ tokens }, sentence) =>
      tokens.forEach(({ teacherRow: row }, token) => {
        if (row === undefined) return;
        targets.set(table.subarray(row * width, (row + 1) * width), (sentence * time + token) * width);
        shares[sentence * time + token] = SHARE;
      }),
    );
    const errors = tf.sub(
      ops.dense(states, IMITATION, width, { initial: 'zeros' }),
      toTensor(tf, { data: targets, shape: [batch.length, time, width] }),
    );
    return tf.sum(tf.mul(tf.mean(tf.square(errors), -1), toTensor(tf, { data: shares, shape: [batch.length, time] })));
  };
}
