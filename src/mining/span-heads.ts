import { blockStack, type BlockStack } from '../network/layers.js';
import { MASK, type Network } from '../network/network.js';
import type { Values } from '../network/runner.js';
import { KINDS } from './annotation.js';
import { maskOf } from './batching.js';
import type { Encoder } from './encoder.js';

export interface HeadConfig extends BlockStack {
  /** Of the states that pass from the first network to the second. */
  states: number;
}

/** The span network's logits for each token, given a start. The last two are read at the condition's last token. */
export const CHANNEL = { end: 0, consequentStart: 1, consequentEnd: 2, noConsequent: 3, kinds: 4 };
export const CHANNELS = CHANNEL.kinds + KINDS.length;
const FARTHEST = 24;

/** Runs once for each sentence: every token's state, and its logit for "a condition starts here". */
export function sentenceNetwork(encoder: Encoder, config: HeadConfig): Network<string, 'states' | 'starts'> {
  return {
    name: 'sentences',
    inputs: encoder.inputs,
    build(ops, inputs) {
      const encoded = ops.dropout(encoder.encode(ops, inputs), config.dropout);
      const states = encoder.width === config.states ? encoded : ops.dense(encoded, 'head.states', config.states);
      // Starts are rare. The offset spares training from having to learn that first.
      return { states, starts: ops.add(ops.dense(encoded, 'head.starts', 1, { initial: 'zeros' }), -4) };
    },
  };
}

/** Runs once for each likely start, over its sentence's states. */
export function spanNetwork(config: HeadConfig): Network<'states' | 'start' | 'distances' | 'mask', 'logits'> {
  return {
    name: 'spans',
    inputs: {
      states: { type: 'float32', shape: ['batch', 'time', config.states] },
      start: { type: 'float32', shape: ['batch', 1, 'time'] },
      distances: { type: 'int32', shape: ['batch', 'time', 1] },
      mask: MASK,
    },
    build(ops, { states, start, distances, mask }) {
      const place = ops.multiply(ops.embed(distances, 'head.distances', 2 * FARTHEST + 1, config.width), 8);
      const opening = ops.dense(ops.matmul(start, states), 'head.opening', config.width);
      const seen = ops.activate(
        ops.add(ops.add(ops.dense(states, 'head.token', config.width), opening), place),
        'relu',
      );
      const x = blockStack(ops, seen, mask, 'head', config);
      // The running sum lets a span's score count every token inside it, not only its ends.
      const inside = ops.accumulate(ops.multiply(ops.dense(x, 'head.inside', CHANNELS, { initial: 'zeros' }), 0.25));
      return { logits: ops.add(ops.dense(x, 'head.edge', CHANNELS, { initial: 'zeros' }), inside) };
    },
  };
}

/** The span network's inputs, but for `states`. */
export function prepareStarts(
  starts: { start: number; length: number }[],
  time: number,
): Record<'start' | 'distances' | 'mask', Values> {
  const chosen = new Float32Array(starts.length * time);
  const distances = new Int32Array(starts.length * time);
  starts.forEach(({ start }, row) => {
    chosen[row * time + start] = 1;
    for (let token = 0; token < time; token++) {
      distances[row * time + token] = FARTHEST + Math.max(-FARTHEST, Math.min(FARTHEST, token - start));
    }
  });
  return {
    start: { data: chosen, shape: [starts.length, 1, time] },
    distances: { data: distances, shape: [starts.length, time, 1] },
    mask: maskOf(
      starts.map(({ length }) => length),
      time,
    ),
  };
}
