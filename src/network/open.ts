import { UserError } from '../errors.js';
import type { OpenNetwork, Precision, RuntimeChoice } from './runner.js';

async function tensorflowOn(device: RuntimeChoice['device']): Promise<OpenNetwork> {
  const { findNativeTensorFlow, loadNativeTensorFlow } = await import('./tensorflow.js');
  const path = findNativeTensorFlow();
  if (!path) {
    throw new UserError(
      '--runtime tensorflow needs @tensorflow/tfjs-node-gpu. Install it, or run "npm run setup:tensorflow" in a clone.',
    );
  }
  const tf = loadNativeTensorFlow(path);
  if (device !== 'cpu' && !(device === 'cuda' && (tf.backend() as { isUsingGpuDevice?: boolean }).isUsingGpuDevice)) {
    throw new UserError(`--device ${device} is not available to TensorFlow. Use --device cpu.`);
  }
  return (await import('./tensorflow-runner.js')).openTensorFlow(tf);
}

/** Loads only the runtime that was chosen. TensorFlow computes in float32 whatever the `precision`. */
export function openNetwork({ runtime, device }: RuntimeChoice, precision: Precision = 'int8'): OpenNetwork {
  const options = { integer: precision === 'int8' && device === 'cpu', half: precision === 'float16' };
  return async (network, weights) => {
    const open =
      runtime === 'onnx' ? (await import('./onnx-runner.js')).openOnnx(device, options) : await tensorflowOn(device);
    return open(network, weights);
  };
}
