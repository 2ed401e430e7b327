import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import type * as OnnxRuntime from 'onnxruntime-common';
import { UserError, messageOf } from '../errors.js';

const require = createRequire(import.meta.url);

/** Copied here when the package is made, as onnxruntime-node's own install needs the internet. It has no CUDA provider. */
const PACKAGED_COPY = fileURLToPath(new URL('../../dist/vendor/onnxruntime-node', import.meta.url));

/**
 * ONNX Runtime reports to Microsoft unless this is in the process's environment when it loads. A worker only has a copy
 * of the environment, so the main thread must call this before it starts one.
 */
export function disableTelemetry(): void {
  if (isMainThread) process.env.ORT_DISABLE_TELEMETRY = '1';
}

function locate(): string {
  try {
    return require.resolve('onnxruntime-node');
  } catch {
    return PACKAGED_COPY;
  }
}

/** An onnxruntime-node that the user installed, or else the packaged copy. */
export function loadOnnxRuntime(): typeof OnnxRuntime {
  disableTelemetry();
  if (process.env.ORT_DISABLE_TELEMETRY !== '1') {
    throw new UserError(
      "A worker thread cannot turn off ONNX Runtime's telemetry. Start the process with ORT_DISABLE_TELEMETRY=1.",
    );
  }
  try {
    return require(locate()) as typeof OnnxRuntime;
  } catch (error) {
    throw new UserError(
      `ONNX Runtime does not load on ${process.platform} ${process.arch} (${messageOf(error).split('\n')[0]}). ` +
        'Install onnxruntime-node beside proviso, or use --runtime tensorflow.',
      { cause: error },
    );
  }
}
