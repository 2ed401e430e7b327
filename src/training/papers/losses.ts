import type { Tensor } from '@tensorflow/tfjs';
import type { TensorFlow } from '../../network/tensorflow.js';
import { toTensor } from '../../network/tensorflow-ops.js';

/** [batch, time, classes], with zeros after the end of each row of `answers`. */
export function oneHot(tf: TensorFlow, answers: number[][], time: number, classes: number): Tensor {
  const data = new Float32Array(answers.length * time * classes);
  answers.forEach((own, row) => own.forEach((answer, at) => (data[(row * time + at) * classes + answer] = 1)));
  return toTensor(tf, { data, shape: [answers.length, time, classes] });
}

/** The cross-entropy of each token's class, summed. `logits` is [batch, time, classes]. */
export function tokenLoss(tf: TensorFlow, logits: Tensor, answers: number[][]): Tensor {
  return tf.neg(tf.sum(tf.mul(oneHot(tf, answers, logits.shape[1]!, logits.shape[2]!), tf.logSoftmax(logits))));
}
