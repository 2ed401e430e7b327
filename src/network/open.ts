import { UserError } from '../errors.js';
import type { OpenNetwork, RuntimeChoice } from './runner.js';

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

/** Loads only the runtime that was chosen. */
export function openNetwork({ runtime, device }: RuntimeChoice): OpenNetwork {
  return async (network, weights) => {
    const open = runtime === 'onnx' ? (await import('./onnx-runner.js')).openOnnx(device) : await tensorflowOn(device);
    return open(network, weights);
  };
}
