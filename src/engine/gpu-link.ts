// One thread holds the model on the GPU. The workers read text and decode spans, and send it their batches.
import { MessageChannel, parentPort, Worker, type MessagePort } from 'node:worker_threads';
import type { Inputs, Outputs } from '../network/padding.js';
import type { OpenNetwork, Precision } from '../network/runner.js';
import type { EngineOptions } from './engine.js';
import { fromReply, type Reply } from './tasks.js';

export interface GpuRequest {
  id: number;
  network: string;
  inputs: Inputs;
}

export type GpuResponse = { id: number } & (Reply<Outputs> | { error: unknown });

export interface GpuThread {
  /** Known once a batch has been answered. */
  precision?: Precision;
  /** Hands a worker's port to the thread, and starts the thread if it is not running. */
  connect(this: void, port: MessagePort): void;
  close(): Promise<void>;
}

/** For the main thread. */
export function gpuThread(options: EngineOptions): GpuThread {
  let thread: Worker | undefined;
  function start(): Worker {
    const started = new Worker(new URL('../../dist/engine/gpu-thread.js', import.meta.url), {
      workerData: options,
      execArgv: [],
    });
    started.on('message', (precision: Precision) => (gpu.precision = precision));
    started.on('error', (error) => process.emitWarning(error)).on('exit', () => (thread = undefined));
    started.unref();
    return started;
  }
  const gpu: GpuThread = {
    connect: (port) => (thread ??= start()).postMessage(port, [port]),
    close: async () => void (await thread?.terminate()),
  };
  return gpu;
}

/** For a worker. If the GPU's thread dies the worker ends too: its calls reject, and its replacement starts a new thread. */
export function openOnGpuThread(): OpenNetwork {
  const { port1: port, port2 } = new MessageChannel();
  parentPort!.postMessage(port2, [port2]);
  const waiting = new Map<number, (response: GpuResponse) => void>();
  let calls = 0;
  port.on('message', (response: GpuResponse) => waiting.get(response.id)!(response)).on('close', () => process.exit(1));

  const runnerOf = (network: string) => ({
    overlap: 64,
    async run(inputs: Inputs) {
      const id = calls++;
      port.postMessage({ id, network, inputs } satisfies GpuRequest);
      const response = await new Promise<GpuResponse>((resolve) => waiting.set(id, resolve));
      waiting.delete(id);
      if ('error' in response) throw response.error;
      return fromReply(response);
    },
  });
  return ({ name }) => Promise.resolve(runnerOf(name));
}
