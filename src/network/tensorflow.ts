import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type * as tfjs from '@tensorflow/tfjs';

export type TensorFlow = typeof tfjs;

const NATIVE = '@tensorflow/tfjs-node-gpu';
const require = createRequire(import.meta.url);

/** Where the native binding is: installed beside Proviso, or set up by `npm run setup:tensorflow`. */
export function findNativeTensorFlow(): string | null {
  const paths = ['../..', '../../.cache/tensorflow'].map((path) => fileURLToPath(new URL(path, import.meta.url)));
  try {
    return require.resolve(NATIVE, { paths });
  } catch {
    return null;
  }
}

export function loadNativeTensorFlow(path: string): TensorFlow {
  // The binding calls two functions that Node 23 removed.
  Object.assign(require('node:util') as object, {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  });
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  return require(path) as TensorFlow;
}

export async function loadWasmTensorFlow(): Promise<TensorFlow> {
  const tf = require('@tensorflow/tfjs') as TensorFlow;
  require('@tensorflow/tfjs-backend-wasm');
  await tf.setBackend('wasm');
  // The backend's quick product takes no transposed operand, which is all that the stock gradient gives it.
  tf.unregisterGradient(tf.BatchMatMul);
  tf.registerGradient({
    kernelName: tf.BatchMatMul,
    inputsToSave: ['a', 'b'],
    gradFunc(change, [a, b]) {
      const flipped = (x: tfjs.Tensor) =>
        tf.transpose(x, [...x.shape.keys()].slice(0, -2).concat(x.rank - 1, x.rank - 2));
      return {
        a: () => tf.matMul(change as tfjs.Tensor, flipped(b!)),
        b: () => tf.matMul(flipped(a!), change as tfjs.Tensor),
      };
    },
  });
  return tf;
}

/** The native binding when it is installed, otherwise WASM. */
export async function loadTensorFlow(): Promise<TensorFlow> {
  const path = findNativeTensorFlow();
  return path ? loadNativeTensorFlow(path) : loadWasmTensorFlow();
}
