import type { Tensor } from '@tensorflow/tfjs';
import type { OpenNetwork, Values } from './runner.js';
import type { TensorFlow } from './tensorflow.js';
import { tensorflowOps, toTensor, toTensors } from './tensorflow-ops.js';
import { floatWeight } from './weights.js';

export function openTensorFlow(tf: TensorFlow): OpenNetwork {
  return (network, weights) => {
    const loaded = new Map<string, Tensor>();
    const weight = (name: string) => {
      if (!loaded.has(name)) loaded.set(name, tf.keep(toTensor(tf, floatWeight(weights, name))));
      return loaded.get(name)!;
    };
    const ops = tensorflowOps(tf, {
      weight,
      rows: (name, _shape, ids) => tf.sum(tf.gather(weight(name), ids), 2),
      dropout: (x) => x,
    });
    const run = (inputs: Record<string, Values>) =>
      tf.tidy(() => {
        const outputs = Object.entries(network.build(ops, toTensors(tf, inputs)));
        return Object.fromEntries(
          outputs.map(([name, x]) => [name, { data: x.dataSync<'float32'>(), shape: x.shape }]),
        );
      });
    return Promise.resolve({ run: (inputs) => Promise.resolve(run(inputs)) });
  };
}
