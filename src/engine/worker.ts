import { Piscina } from 'piscina';
import { openNetwork } from '../network/open.js';
import type { AnnotatedReview } from '../records/review.js';
import { loadAnnotator } from './annotator.js';
import type { EngineOptions } from './engine.js';
import { openOnGpuThread } from './gpu-link.js';
import { pack, toReply, type Task, type Tasks } from './tasks.js';

const options = Piscina.workerData as EngineOptions;
const onCpu = options.device === 'cpu';
const loading = loadAnnotator(options, onCpu ? openNetwork(options) : openOnGpuThread());
// Each task reports a failure to load.
loading.catch(() => {});

const ENCODERS = {
  json: () => (record: AnnotatedReview) => Buffer.from(JSON.stringify(record) + '\n'),
  avro: async () => (await import('../records/annotated-review.js')).encodeAnnotatedReview,
};

const tasks: Tasks = {
  describe: async () => (await loading).model,
  annotate: async (reviews, threshold) => (await loading).annotate(reviews, threshold),
  async encode(reviews, format) {
    const annotator = await loading;
    const encode = await ENCODERS[format]();
    const started = performance.now();
    const records = await annotator.annotate(reviews);
    const annotated = performance.now();
    return {
      ...pack(records.map((record) => encode(record))),
      summaries: records.map(({ language, status, sentences, conditions }) => ({
        language,
        status,
        sentences: sentences.length,
        kinds: conditions.map((condition) => condition.kind),
      })),
      seconds: { annotate: (annotated - started) / 1000, encode: (performance.now() - annotated) / 1000 },
    };
  },
};

async function perform({ name, args }: Task): Promise<unknown> {
  const task = tasks[name] as (...args: unknown[]) => ReturnType<Tasks[typeof name]>;
  const reply = await toReply<Awaited<ReturnType<typeof task>>>(task(...args));
  if (!('value' in reply && 'bytes' in reply.value)) return reply;
  const movable = { [Piscina.transferableSymbol]: [reply.value.bytes], [Piscina.valueSymbol]: reply };
  return Piscina.move(movable as unknown as Parameters<typeof Piscina.move>[0]);
}

let previous: Promise<unknown> = Promise.resolve();

/** The next task waits here, not in the pool, so that the worker goes on while the main thread is busy. */
export default function performInTurn(task: Task): Promise<unknown> {
  // Beside a GPU, one task is prepared while the other's batches run.
  if (!onCpu) return perform(task);
  const result = previous.then(() => perform(task));
  previous = result.catch(() => {});
  return result;
}
