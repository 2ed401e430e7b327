// `npm run bench -- --device cuda`: a GPU's agreement with the CPU, and its rate.
import { availableParallelism } from 'node:os';
import { agreement, LEAST_AGREEMENT } from '../src/engine/gpu-model.js';
import { startEngine } from '../src/engine/pool.js';
import { loadSystem } from '../src/engine/systems.js';
import { annotateTexts } from '../src/mining/annotate.js';
import { readModel } from '../src/mining/model-folder.js';
import { openNetwork } from '../src/network/open.js';
import { againstEncoder } from './files.js';
import { proviso } from './processes.js';
import { alternate, fileTrial, median, type Bench, type Figure } from './trial.js';

async function agreementOf({ corpus, scale, runtime, device }: Bench, name: string): Promise<Figure[]> {
  const sentences = corpus.sentences.slice(0, 10_000 * scale);
  const reviews = sentences.map(({ text, language }) => ({ id: '', text, language, fields: {}, source: null }));
  const engine = await startEngine({ model: name, runtime, device, workers: 1 });
  const found = await engine.annotate(reviews).finally(() => engine.close());
  const model = await readModel(name);
  const figures: Figure[] = [];
  for (const precision of ['float32', 'int8'] as const) {
    const miner = await loadSystem(model, openNetwork({ runtime: 'onnx', device: 'cpu' }, precision));
    figures.push({
      what: `${name} in ${engine.gpuPrecision}, same spans as the CPU's ${precision} in ${reviews.length} sentences`,
      value: 100 * agreement(found, await annotateTexts(miner, reviews, model.manifest.threshold)),
      unit: '%',
      goal: precision === 'float32' ? { atLeast: 100 * LEAST_AGREEMENT } : undefined,
    });
  }
  return figures;
}

export async function onGpu(bench: Bench): Promise<Figure[]> {
  const { runtime, device, corpus, rounds } = bench;
  // Two cores are left for the main thread and the GPU's.
  const workers = Math.max(1, Math.min(12, availableParallelism() - 2));
  const trial = (model: string) =>
    fileTrial(bench, corpus.sentences, 50_000 * workers, (file) =>
      proviso(
        'annotate',
        file,
        '--output-format',
        'jsonl',
        '--model',
        model,
        '--runtime',
        runtime,
        '--device',
        device,
        '--workers',
        workers,
      ),
    );
  const rateOf = async (model: string) =>
    median(`annotate, ${model}`, 'sentences/s', (await alternate(rounds, [trial(model)]))[0]!);
  const figures: Figure[] = [];
  for (const model of bench.models.length ? bench.models : ['fast', 'accurate']) {
    figures.push(...(await agreementOf(bench, model)));
    // PyTorch has no WebGPU.
    const hasPeer = device === 'cuda' && model === 'accurate';
    figures.push(...(hasPeer ? await againstEncoder(bench, trial(model), 100_000) : [await rateOf(model)]));
  }
  return figures;
}
