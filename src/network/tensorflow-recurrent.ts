import type { Tensor } from '@tensorflow/tfjs';
import type { TensorFlow } from './tensorflow.js';

/** Enough to shut a sigmoid gate entirely. */
const SHUT = 1e4;

/**
 * Runs a GRU or an LSTM as ONNX defines them (gates z, r, h with the reset applied last; gates i, o, f, c), both
 * directions in each product. `inputs` is [batch, time, directions × gates], and `weight` [directions, gates, units].
 */
export function recurrent(tf: TensorFlow, cell: 'gru' | 'lstm', inputs: Tensor, mask: Tensor, weight: Tensor): Tensor {
  const [batch, time] = inputs.shape as [number, number];
  const [directions, gates, units] = weight.shape as [number, number, number];
  // Time first, with the second direction's steps in reverse.
  const turned = (x: Tensor) => {
    if (directions === 1) return x;
    const [forward, backward] = tf.split(x, 2, 1);
    return tf.concat([forward!, tf.reverse(backward!, 0)], 1);
  };

  // On padding the first gate is forced, so that the backward state is still zero when it reaches the last token.
  const forcing = new Float32Array(directions * gates).map((_, at) => (at % gates < units ? SHUT : 0));
  const forced = tf.add(inputs, tf.mul(cell === 'gru' ? tf.sub(1, mask) : tf.sub(mask, 1), tf.tensor1d(forcing)));
  const steps = turned(tf.transpose(tf.reshape(forced, [batch, time, directions, gates]), [1, 2, 0, 3]));
  // The gradient of unstack fails on a single step.
  const unstacked = (gate: Tensor) => (time === 1 ? [tf.squeeze(gate, [0])] : tf.unstack(gate));
  const inputsByGate = tf.split(steps, gates / units, 3).map(unstacked);
  const weightsByGate = tf.split(tf.transpose(weight, [0, 2, 1]), gates / units, 2);

  let state = tf.zeros([directions, batch, units]);
  let memory = state;
  const states: Tensor[] = [];
  for (let step = 0; step < time; step++) {
    const fromState = (gate: number) => tf.matMul(state, weightsByGate[gate]!);
    const total = (gate: number, recalled = fromState(gate)) => tf.add(inputsByGate[gate]![step]!, recalled);
    const opening = (gate: number) => tf.sigmoid(total(gate));
    if (cell === 'gru') {
      const proposal = tf.tanh(total(2, tf.mul(opening(1), fromState(2))));
      state = tf.add(proposal, tf.mul(opening(0), tf.sub(state, proposal)));
    } else {
      memory = tf.add(tf.mul(opening(2), memory), tf.mul(opening(0), tf.tanh(total(3))));
      state = tf.mul(opening(1), tf.tanh(memory));
    }
    states.push(state);
  }
  return tf.reshape(tf.transpose(turned(tf.stack(states)), [2, 0, 1, 3]), [batch, time, directions * units]);
}
