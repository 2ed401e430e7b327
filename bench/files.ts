// The parts of the benchmark that need no broker.
import { join } from 'node:path';
import { writeLabelled, writeSample, type Extension, type Item } from './corpus.js';
import { inProject, measure, onCores, outputOf, proviso, type CommandLine } from './processes.js';
import { python } from './python.js';
import { alternate, fileTrial, median, ratio, sampleOf, spacyModels, type Bench, type Figure } from './trial.js';

const RATE = 'sentences/s';

const annotate =
  (cores: number, ...options: CommandLine) =>
  (file: string) =>
    onCores(cores, proviso('annotate', file, '--output-format', 'jsonl', '--workers', cores, ...options));

export async function againstSpacy(bench: Bench): Promise<Figure[]> {
  const models = await spacyModels(bench);
  const figures: Figure[] = [];
  for (const shape of ['reviews', 'sentences'] as const) {
    const [ours, theirs] = await alternate(bench.rounds, [
      fileTrial(bench, bench.corpus[shape], 100_000, annotate(1)),
      fileTrial(bench, bench.corpus[shape], 5000, (file) => onCores(1, python('tagger.py', 'annotate', models, file))),
    ]);
    const pair = [median(`annotate, fast, ${shape}`, RATE, ours!), median(`spaCy, ${shape}`, RATE, theirs!)] as const;
    figures.push(...pair, ratio(`fast against spaCy, ${shape}`, ...pair, { atLeast: 8 }));
  }
  return figures;
}

/** Alternates a trial of `accurate` with its encoder under PyTorch, on the benchmark's device. */
export async function againstEncoder(bench: Bench, trial: () => Promise<number>, sentences: number): Promise<Figure[]> {
  const { file } = sampleOf(bench, bench.corpus.sentences, sentences);
  const peer = python('encoder.py', inProject('models/accurate'), file, bench.device);
  const [ours, theirs] = await alternate(bench.rounds, [
    trial,
    async () => Number(await outputOf(bench.device === 'cpu' ? onCores(1, peer) : peer)),
  ]);
  const pair = [
    median('annotate, accurate', RATE, ours!),
    median('PyTorch, the encoder alone', RATE, theirs!),
  ] as const;
  return [...pair, ratio('accurate against PyTorch', ...pair, { atLeast: 2 })];
}

export const againstPyTorch = (bench: Bench): Promise<Figure[]> =>
  againstEncoder(bench, fileTrial(bench, bench.corpus.sentences, 2000, annotate(1, '--model', 'accurate')), 500);

export async function twoWorkers(bench: Bench): Promise<Figure[]> {
  const trials = [2, 1].map((cores) => fileTrial(bench, bench.corpus.reviews, 100_000, annotate(cores)));
  const [two, one] = await alternate(bench.rounds, trials);
  const pair = [median('two workers on two cores', RATE, two!), median('one worker on one core', RATE, one!)] as const;
  return [...pair, ratio('two workers against one', ...pair, { atLeast: 1.7 })];
}

export async function firstResult(bench: Bench): Promise<Figure[]> {
  const { file } = sampleOf(bench, bench.corpus.reviews, 2000);
  const launch = (model: string) => async () =>
    (await measure(proviso('annotate', file, '--output-format', 'jsonl', '--model', model))).firstOutputSeconds;
  const [seconds] = await alternate(bench.rounds * 3, [launch('fast')]);
  return [{ ...median('first result of annotate, from launch', 's', seconds!), goal: { under: 0.7 } }];
}

/** Runs one case of bench/library.ts in a process of its own. */
const library = async (...args: CommandLine) =>
  Number(await outputOf(onCores(1, [process.execPath, '--import', 'tsx', inProject('bench/library.ts'), ...args])));

export async function interfaces(bench: Bench): Promise<Figure[]> {
  const { reviews, sentences } = bench.corpus;
  const trials = new Map<string, () => Promise<number>>();
  const add = (what: string, items: Item[], extension: Extension, ...options: CommandLine) =>
    trials.set(`annotate, ${what}`, fileTrial(bench, items, 30_000, annotate(1, ...options), extension));

  for (const [shape, items] of Object.entries({ reviews, sentences })) {
    for (const extension of ['jsonl', 'json', 'csv', 'tsv', 'txt'] as const)
      add(`${shape} from .${extension}`, items, extension);
    for (const format of ['csv', 'avro']) add(`${shape} to ${format}`, items, 'jsonl', '--output-format', format);
    for (const [calls, size] of [
      ['bulk', 30_000],
      ['single', 8000],
    ] as const) {
      trials.set(`library, ${shape}, ${calls}`, () => library(calls, sampleOf(bench, items, size).file));
    }
  }
  for (const language of [...new Set(reviews.map((review) => review.language))].sort()) {
    add(
      `reviews in ${language}`,
      reviews.filter((review) => review.language === language),
      'jsonl',
    );
  }
  trials.set('annotate, --runtime tensorflow', fileTrial(bench, reviews, 8000, annotate(1, '--runtime', 'tensorflow')));
  const results = await alternate(1, [...trials.values()]);
  return [...trials.keys()].map((what, position) => median(what, RATE, results[position]!));
}

/** Two short runs on Proviso's own output as labels; their difference is the cost of the further epochs. */
export async function training(bench: Bench): Promise<Figure[]> {
  const examples = bench.corpus.sentences.slice(0, 3000 * bench.scale);
  const options = ['--negatives', 1, '--output', join(bench.folder, 'trained')];
  const train = (epochs: number) =>
    measure(onCores(1, proviso('train', writeLabelled(bench.folder, examples), '--epochs', epochs, ...options)));
  const [one, three] = [await train(1), await train(3)];
  return [{ what: 'train, fast, one core', value: (2 * examples.length) / (three.seconds - one.seconds), unit: RATE }];
}

export async function growth(bench: Bench): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const shape of ['reviews', 'exclamation marks', 'one word', 'one sentence']) {
    const { file } = writeSample(bench.folder, bench.corpus.reviews, 5000);
    const value = await library('growth', file, shape);
    figures.push({ what: `ten times the text length, ${shape}`, value, unit: 'times', goal: { under: 12 } });
  }
  const trials = [10_000, 100_000].map((size) => fileTrial(bench, bench.corpus.sentences, size, annotate(1)));
  const [few, many] = await alternate(1, trials);
  return [
    ...figures,
    { what: 'ten times the records', value: (10 * few![0]!) / many![0]!, unit: 'times', goal: { under: 12 } },
  ];
}
