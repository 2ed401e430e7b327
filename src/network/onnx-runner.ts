import { MessageChannel } from 'node:worker_threads';
import { UserError, messageOf } from '../errors.js';
import { toOnnx, type OnnxOptions } from './onnx-ops.js';
import { loadOnnxRuntime } from './onnx-runtime.js';
import type { OpenNetwork, RuntimeChoice, Values } from './runner.js';

const NEEDS = {
  cuda: "an NVIDIA GPU, CUDA with cuDNN, and ONNX Runtime's CUDA provider: use the gpu image, or install onnxruntime-node",
  webgpu: 'a GPU with a Vulkan, Metal or Direct3D 12 driver',
};

/** The runtime's messages open with source paths and function signatures. */
const causeOf = (error: unknown) =>
  messageOf(error)
    .split('\n')[0]!
    .replace(/^.*?(?=Failed to|CUDA failure)/, '');

// A buffer that is handed to a closed port is freed at once. Left to itself, every 64 MB of them costs a full collection.
const nowhere = new MessageChannel().port1;
nowhere.close();

export function openOnnx(
  device: RuntimeChoice['device'],
  options: OnnxOptions = { integer: device === 'cpu' },
): OpenNetwork {
  return async (network, weights) => {
    const { InferenceSession, Tensor, env } = loadOnnxRuntime();
    // Every error is also thrown, and its coloured copy would break the service's JSON log.
    env.logLevel = 'fatal';
    const session = await InferenceSession.create(toOnnx(network, weights, options), {
      executionProviders: [device],
      intraOpNumThreads: 1,
      interOpNumThreads: 1,
      // Shapes change with every batch, so there is no pattern to remember.
      enableMemPattern: false,
      logSeverityLevel: 4,
      extra: {
        // Without this, 8-bit products overflow on processors that have AVX2 but not VNNI.
        session: { x64quantprecision: '1' },
        // On a CPU the fused kernel takes several times as long as the two that it replaces.
        optimization: device === 'cpu' ? { disable_specified_optimizers: 'SkipLayerNormFusion' } : {},
      },
    }).catch((error: unknown) => {
      throw device === 'cpu'
        ? error
        : new UserError(`--device ${device} is not available (${causeOf(error)}). It needs ${NEEDS[device]}.`);
    });
    return {
      release: () => session.release(),
      discard: ({ data }) => nowhere.postMessage(null, [data.buffer as ArrayBuffer]),
      async run(inputs) {
        const feeds = Object.entries(inputs).map(([name, { data, shape }]) => {
          return [name, data instanceof Int32Array ? new Tensor(data, shape) : new Tensor(data, shape)] as const;
        });
        const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
        return Object.fromEntries(
          outputs.map(([name, { data, dims }]) => [name, { data, shape: dims } as Values<Float32Array>]),
        );
      },
    };
  };
}
