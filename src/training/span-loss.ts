import type { Scalar, Tensor } from '@tensorflow/tfjs';
import { KINDS } from '../mining/annotation.js';
import type { Encoder } from '../mining/encoder.js';
import {
  CHANNEL,
  CHANNELS,
  prepareStarts,
  sentenceNetwork,
  spanNetwork,
  type HeadConfig,
} from '../mining/span-heads.js';
import type { Ops } from '../network/network.js';
import type { Values } from '../network/runner.js';
import type { TensorFlow } from '../network/tensorflow.js';
import { toTensor, toTensors } from '../network/tensorflow-ops.js';
import type { LabelledSentence } from './corpus.js';
import type { StateLoss } from './teacher.js';

type Label = LabelledSentence['conditions'][number] & { row: number; tokens: LabelledSentence['tokens'] };

const RULED_OUT = -1e4;
/** Finding the condition comes first. */
const SHARES = { end: 0.6, kind: 0.4, consequent: 0.3 };
/** The loss is per this many tokens, so that every token counts the same whatever the sentences in its batch. */
const TOKENS_PER_UNIT = 50;

function table<Row>(
  tf: TensorFlow,
  rows: readonly Row[],
  columns: number,
  value: (row: Row, column: number) => number,
): Tensor {
  const data = new Float32Array(rows.length * columns);
  rows.forEach((row, at) => {
    for (let column = 0; column < columns; column++) data[at * columns + column] = value(row, column);
  });
  return toTensor(tf, { data, shape: [rows.length, columns] });
}

/** Cross-entropy, summed over the labels by their scores. A label whose answer is -1 adds nothing. */
function choiceLoss(tf: TensorFlow, logits: Tensor, labels: Label[], answer: (label: Label) => number): Tensor {
  const answers = labels.map((label) => ({ column: answer(label), weight: label.score }));
  const targets = table(tf, answers, logits.shape[1]!, ({ column, weight }, at) => (at === column ? weight : 0));
  return tf.neg(tf.sum(tf.mul(targets, tf.logSoftmax(logits))));
}

function spanLoss(tf: TensorFlow, logits: Tensor, labels: Label[], time: number): Tensor {
  const sizes = [1, 1, 1, CHANNELS - CHANNEL.noConsequent];
  const [ends, opens, closes, rest] = tf.split(logits, sizes, 2) as [Tensor, Tensor, Tensor, Tensor];
  const lastToken = tf.reshape(
    table(tf, labels, time, ({ end }, at) => +(at === end - 1)),
    [-1, 1, time],
  );
  const [none, kinds] = tf.split(tf.reshape(tf.matMul(lastToken, rest), [labels.length, -1]), [1, KINDS.length], 1);
  const isWord = ({ tokens }: Label, at: number) => tokens[at]?.word.isMark === false;

  const endBias = table(tf, labels, time, (label, at) => (at >= label.start && isWord(label, at) ? 0 : RULED_OUT));
  const stretchBias = table(tf, labels, time * time, (label, at) => {
    const [first, last] = [Math.floor(at / time), at % time];
    const isApart = last < label.start || first >= label.end;
    return first <= last && isApart && isWord(label, first) && isWord(label, last) ? 0 : RULED_OUT;
  });
  const stretches = tf.add(
    tf.reshape(tf.add(opens, tf.reshape(closes, [-1, 1, time])), [-1, time * time]),
    stretchBias,
  );
  const stretchOf = ({ consequent }: Label) =>
    consequent === undefined ? -1 : consequent ? consequent.start * time + consequent.end - 1 : time * time;

  return tf.addN([
    tf.mul(
      choiceLoss(tf, tf.add(tf.reshape(ends, [-1, time]), endBias), labels, ({ end }) => end - 1),
      SHARES.end,
    ),
    tf.mul(
      choiceLoss(tf, kinds!, labels, ({ kind }) => (kind ? KINDS.indexOf(kind) : -1)),
      SHARES.kind,
    ),
    tf.mul(choiceLoss(tf, tf.concat([stretches, none!], 1), labels, stretchOf), SHARES.consequent),
  ]);
}

/** The span ranker's loss on a batch: where conditions start and, for each labelled start, its end, kind and consequent. */
export function rankerLoss(tf: TensorFlow, encoder: Encoder, head: HeadConfig, sideLoss?: StateLoss) {
  return (ops: Ops<Tensor>, batch: LabelledSentence[], prepared: Record<string, Values>): Scalar => {
    const inputs = toTensors(tf, prepared);
    const { states, starts } = sentenceNetwork(encoder, head).build(ops, inputs);
    const time = states.shape[1]!;
    const targets = table(
      tf,
      batch,
      time,
      ({ conditions }, at) => conditions.find(({ start }) => start === at)?.score ?? 0,
    );
    const crossEntropy = tf.sub(
      tf.add(tf.relu(starts), tf.log1p(tf.exp(tf.neg(tf.abs(starts))))),
      tf.mul(starts, tf.reshape(targets, starts.shape)),
    );
    let loss = tf.sum(tf.mul(crossEntropy, inputs.mask!));
    if (sideLoss) loss = tf.add(loss, sideLoss(ops, states, batch));

    const labels = batch.flatMap(({ conditions, tokens }, row) =>
      conditions.map((label): Label => ({ ...label, row, tokens })),
    );
    if (labels.length > 0) {
      // A product picks the rows, since WASM has no gradient for a gather.
      const picked = tf.matMul(
        table(tf, labels, batch.length, ({ row }, at) => +(at === row)),
        tf.reshape(states, [batch.length, -1]),
      );
      const { start, distances, mask } = toTensors(
        tf,
        prepareStarts(
          labels.map(({ start, tokens }) => ({ start, length: tokens.length })),
          time,
        ),
      );
      const spanInputs = {
        states: tf.reshape(picked, [labels.length, time, -1]),
        start: start!,
        distances: distances!,
        mask: mask!,
      };
      loss = tf.add(loss, spanLoss(tf, spanNetwork(head).build(ops, spanInputs).logits, labels, time));
    }
    return tf.mul(loss, TOKENS_PER_UNIT / (batch.length * time));
  };
}
