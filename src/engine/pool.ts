import { Piscina } from 'piscina';
import { disableTelemetry } from '../network/onnx-runtime.js';
import { defaultWorkers } from './cpu-limit.js';
import type { Engine, EngineOptions } from './engine.js';
import { gpuThread } from './gpu-link.js';
import { fromReply, unpack, type Reply, type Tasks } from './tasks.js';

/** Always the built file: a worker cannot run TypeScript when the tests import this one from src/. */
const WORKER = new URL('../../dist/engine/worker.js', import.meta.url).href;

/** The old limit also sets how far V8 lets a heap grow between full collections: 1.4 times here, fourfold from 2,048 MB. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 512 };

/** TensorFlow reads the process's environment, which a worker cannot change. */
function configureTensorFlow(device: EngineOptions['device'], workers: number): void {
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  if (device !== 'cpu') return;
  // It would take any GPU that it can see, and a thread for each of the host's cores.
  process.env.CUDA_VISIBLE_DEVICES = '-1';
  process.env.TF_NUM_INTRAOP_THREADS ??= String(workers);
}

/** Resolves once every worker has loaded the model and run it once. An idle engine does not keep the process alive. */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const { model, runtime, device, threshold, workers = defaultWorkers() } = options;
  disableTelemetry();
  if (runtime === 'tensorflow') configureTensorFlow(device, workers);
  const workerData: EngineOptions = { model, runtime, device, threshold };
  const gpu = gpuThread(workerData);
  const pool = new Piscina({
    filename: WORKER,
    workerData,
    // The host program's flags, such as --input-type or a loader, are not meant for these threads.
    execArgv: [],
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: 2,
    stricterFIFO: true,
    atomics: 'disabled',
    recordTiming: false,
    resourceLimits: HEAP_LIMITS,
  });
  // A worker that dies while idle is replaced, and no call is affected.
  pool.on('error', () => {});
  pool.on('message', gpu.connect);

  const pending = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;

  async function run<Name extends keyof Tasks>(
    name: Name,
    ...args: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    if (closing) throw new Error('The miner has been closed.');
    const reply = pool.run({ name, args }) as Promise<Reply<Awaited<ReturnType<Tasks[Name]>>>>;
    pending.add(reply);
    try {
      return fromReply(await reply);
    } finally {
      pending.delete(reply);
    }
  }

  // Ending a thread inside native code can abort the process, so its calls finish first.
  const close = () =>
    (closing ??= Promise.allSettled(pending)
      .then(() => pool.destroy())
      .then(() => gpu.close()));

  try {
    // The pool gives a task to an idle worker first, so each gets one of these.
    const [info] = await Promise.all(Array.from({ length: workers }, () => run('describe')));
    return {
      model: info!,
      workers,
      get gpuPrecision() {
        return gpu.precision;
      },
      annotate: (reviews, threshold) => run('annotate', reviews, threshold),
      encode: async (reviews, format) => unpack(await run('encode', reviews, format)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
