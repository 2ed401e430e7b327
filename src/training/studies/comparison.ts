import { createHash } from 'node:crypto';
import { appendFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { z } from 'zod';
import { messageOf, UserError } from '../../errors.js';
import { loadTensorFlow, type TensorFlow } from '../../network/tensorflow.js';
import { readLines, splitCorpus } from '../corpus.js';
import { seededRandom, shuffled } from '../random.js';
import type { TrainSettings } from '../trainer.js';
import { crossValidation, topicsHeldOut, type Example, type Fold } from './folds.js';
import type { Task } from './tasks.js';

export interface Entrant {
  /** As the user wrote it, with its settings. */
  label: string;
  system: string;
  settings: Omit<TrainSettings, 'report'> & { validationShare: number };
}

export interface Design {
  files: string[];
  inDomain: string[];
  outOfDomain: string[];
  holdOutTopics: boolean;
  folds: number;
  firstFolds: number | undefined;
  sample: number | undefined;
  seed: number;
}

const { version } = createRequire(import.meta.url)('../../../package.json') as { version: string };

const runSchema = z.object({
  /** A hash of Proviso's version, the system, its settings and the fold's texts. */
  key: z.string(),
  system: z.string(),
  fold: z.int(),
  /** Processor time. */
  seconds: z.object({ training: z.number(), testing: z.number() }),
  tallies: z.array(
    z.object({
      domain: z.enum(['in', 'out']),
      group: z.string(),
      measure: z.string(),
      expected: z.int(),
      found: z.int(),
      matched: z.int(),
    }),
  ),
});

/** One system, trained and tested on one fold. */
export type Run = z.infer<typeof runSchema>;

export interface Comparison {
  design: Design;
  texts: { read: number; used: number };
  folds: Record<'training' | 'in' | 'out', number>[];
  runs: Run[];
}

async function readRuns(file: string): Promise<Run[]> {
  await appendFile(file, '').catch((error: unknown) => Promise.reject(new UserError(`--runs: ${messageOf(error)}`)));
  return (await readLines(file)).flatMap((line, at) => {
    try {
      return line.trim() ? runSchema.parse(JSON.parse(line)) : [];
    } catch {
      throw new UserError(
        `--runs ${file}, line ${at + 1}, is not a finished run. Remove the line, or name another file.`,
      );
    }
  });
}

async function foldsOf<Item extends Example>(task: Task<Item>, items: Item[], design: Design): Promise<Fold<Item>[]> {
  const { inDomain, outOfDomain, holdOutTopics, folds, seed } = design;
  if (holdOutTopics && inDomain.length + outOfDomain.length > 0)
    throw new UserError('--hold-out-topics makes its own test sets. Leave out --in-domain and --out-of-domain.');
  if (holdOutTopics) return topicsHeldOut(items, folds, seed);
  const tests = { in: await task.read(inDomain), out: await task.read(outOfDomain) };
  const tested = new Set([...tests.in, ...tests.out].map(({ text }) => text));
  const training = items.filter(({ text }) => !tested.has(text));
  if (training.length === 0) throw new UserError('Every training text is also in --in-domain or --out-of-domain.');
  return inDomain.length > 0 ? [{ training, tests }] : crossValidation(training, folds, seed, tests.out);
}

function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Trains and tests every entrant on the same folds. Runs that `runsFile` holds are not made again. */
export async function runComparison<Item extends Example>(
  task: Task<Item>,
  entrants: readonly Entrant[],
  design: Design,
  { runsFile, report }: { runsFile: string | undefined; report: (line: string) => void },
): Promise<Comparison> {
  for (const { system } of entrants) await task.check(system);
  const all = await task.read(design.files);
  const items = design.sample ? shuffled(all, seededRandom(design.seed, 1)).slice(0, design.sample) : all;
  const folds = (await foldsOf(task, items, design)).slice(0, design.firstFolds);
  const finished = new Map((runsFile === undefined ? [] : await readRuns(runsFile)).map((run) => [run.key, run]));
  let tf: TensorFlow | undefined;

  async function measure({ label, system, settings }: Entrant, { training, tests }: Fold<Item>, fold: number) {
    tf ??= await loadTensorFlow();
    const progress = (line: string) => report(`${label}, fold ${fold}/${folds.length}: ${line}`);
    progress(`training on ${training.length} texts`);
    const started = processorSeconds();
    const corpus = splitCorpus(training, settings.validationShare);
    const test = await task.train(tf, system, corpus, { ...settings, report: progress });
    const trained = processorSeconds();
    const tallies: Run['tallies'] = [];
    for (const domain of ['in', 'out'] as const)
      for (const tally of await test(tests[domain])) tallies.push({ domain, ...tally });
    return { seconds: { training: trained - started, testing: processorSeconds() - trained }, tallies };
  }

  const runs: Run[] = [];
  for (const [at, fold] of folds.entries()) {
    const texts = createHash('sha256').update(JSON.stringify(fold));
    for (const entrant of entrants) {
      const settings = Object.entries(entrant.settings).filter(([, value]) => value !== undefined && value !== false);
      const key = texts
        .copy()
        .update(JSON.stringify([version, entrant.system, settings.sort()]))
        .digest('hex');
      const known = finished.get(key);
      const run = { ...(known ?? (await measure(entrant, fold, at + 1))), key, system: entrant.label, fold: at + 1 };
      if (known) report(`${entrant.label}, fold ${at + 1}/${folds.length}: taken from ${runsFile}`);
      else if (runsFile !== undefined) await appendFile(runsFile, JSON.stringify(run) + '\n');
      runs.push(run);
    }
  }
  const sizes = folds.map(({ training, tests }) => ({
    training: training.length,
    in: tests.in.length,
    out: tests.out.length,
  }));
  return { design, texts: { read: all.length, used: items.length }, folds: sizes, runs };
}
