import { join } from 'node:path';
import type { RuntimeChoice } from '../src/network/runner.js';
import { writeLabelled, writeSample, type Corpus, type Extension, type Item, type Sample } from './corpus.js';
import { measure, type CommandLine } from './processes.js';
import { python } from './python.js';

/** What every part of the benchmark is given. */
export interface Bench extends RuntimeChoice {
  corpus: Corpus;
  /** Deleted at the end. */
  folder: string;
  rounds: number;
  /** For a GPU. None stands for both shipped ones. */
  models: string[];
  /** Multiplies the size of every trial. */
  scale: number;
}

export interface Figure {
  what: string;
  value: number;
  unit: string;
  /** The lowest and the highest of the rounds. */
  range?: [number, number];
  goal?: { atLeast: number } | { under: number };
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1) + 0.5)]!;
}

export const median = (what: string, unit: string, values: number[]): Figure => ({
  what,
  unit,
  value: quantile(values, 0.5),
  ...(values.length > 1 && { range: [Math.min(...values), Math.max(...values)] }),
});

export const ratio = (what: string, ours: Figure, theirs: Figure, goal?: Figure['goal']): Figure => ({
  what,
  value: ours.value / theirs.value,
  unit: 'times',
  goal,
});

/** Runs the trials in turn, round after round, so that a slow spell of the machine falls on all of them. */
export async function alternate<Result>(rounds: number, trials: (() => Promise<Result>)[]): Promise<Result[][]> {
  const results = trials.map((): Result[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [position, trial] of trials.entries()) results[position]!.push(await trial());
  }
  return results;
}

export const sampleOf = (bench: Bench, items: Item[], sentences: number, extension?: Extension): Sample =>
  writeSample(bench.folder, items, sentences * bench.scale, extension);

/** A trial that gives sentences a second. Start-up, timed on one record, is taken off. */
export function fileTrial(
  bench: Bench,
  items: Item[],
  sentences: number,
  command: (file: string) => CommandLine,
  extension?: Extension,
) {
  const one = writeSample(bench.folder, items, 1, extension);
  const many = sampleOf(bench, items, sentences, extension);
  return async () => {
    const startUp = await measure(command(one.file));
    return (many.sentences - one.sentences) / ((await measure(command(many.file))).seconds - startUp.seconds);
  };
}

let spacyFolder: string | undefined;

/** The folder of spaCy's models for the corpus's languages, fitted on first use. */
export async function spacyModels({ corpus, folder }: Bench): Promise<string> {
  if (spacyFolder) return spacyFolder;
  const seen = new Map<string, number>();
  const examples = corpus.sentences.filter(
    ({ language }) => seen.set(language, (seen.get(language) ?? 0) + 1).get(language)! <= 800,
  );
  await measure(python('tagger.py', 'train', join(folder, 'spacy'), writeLabelled(folder, examples)));
  return (spacyFolder = join(folder, 'spacy'));
}
