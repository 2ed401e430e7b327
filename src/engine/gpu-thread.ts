import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { readModel } from '../mining/model-folder.js';
import type { EngineOptions } from './engine.js';
import type { GpuRequest, GpuResponse } from './gpu-link.js';
import { loadOnGpu } from './gpu-model.js';
import { toReply } from './tasks.js';

const options = workerData as EngineOptions;
const loading = readModel(options.model).then((model) => loadOnGpu(model, options));
// Each request reports a failure to load.
loading.then(
  ({ precision }) => parentPort!.postMessage(precision),
  () => {},
);

async function answer(port: MessagePort, { id, network, inputs }: GpuRequest): Promise<void> {
  const running = loading.then(({ runners }) => runners.get(network)!.run(inputs));
  const reply = await toReply(running).catch((error: unknown) => ({ error }));
  const buffers = 'value' in reply ? Object.values(reply.value).map(({ data }) => data.buffer as ArrayBuffer) : [];
  port.postMessage({ id, ...reply } satisfies GpuResponse, buffers);
}

parentPort!.on('message', (port: MessagePort) =>
  port.on('message', (request: GpuRequest) => void answer(port, request)),
);
