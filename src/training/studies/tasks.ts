import { loadSystem } from '../../engine/systems.js';
import type { TensorFlow } from '../../network/tensorflow.js';
import type { Language } from '../../text/language.js';
import { readCorpus, type LabelledText } from '../corpus.js';
import { compareAll, predict, type Outcome } from '../evaluation.js';
import { ON_CPU } from '../papers/setup.js';
import { readBio, type BioSentence } from '../protest/bio-files.js';
import { bioSystem, countTagged, trainOnBio } from '../protest/bio.js';
import type { Counts } from '../protest/entities.js';
import type { TrainSettings } from '../trainer.js';
import { trainerOf } from '../trainers.js';

/** The thresholds that "Mining conditions" reports. */
export const PAPER_THRESHOLDS = ['0.25', '0.50', '0.75'];

export interface Tally extends Counts {
  /** A language for conditions, and an entity type for BIO files. */
  group: string;
  /** `main` is what systems are ranked by. Conditions also have `exact`, and overlap at each of `PAPER_THRESHOLDS`. */
  measure: string;
}

/** What differs between comparing on conditions and on BIO files. */
export interface Task<Item> {
  read(files: readonly string[]): Promise<Item[]>;
  /** Throws if the system cannot do this task. */
  check(system: string): unknown;
  /** Resolves to the trained system's test. */
  train(
    tf: TensorFlow,
    system: string,
    corpus: Record<'training' | 'validation', Item[]>,
    settings: TrainSettings,
  ): Promise<(items: Item[]) => Promise<Tally[]>>;
}

function byLanguage(measure: string, outcomes: Outcome[], isMatch: (outcome: Outcome) => unknown): Tally[] {
  return [...new Set(outcomes.map(({ text }) => text.language))].map((group) => {
    const count = (holds: typeof isMatch) => outcomes.filter((own) => own.text.language === group && holds(own)).length;
    const [expected, found] = [count((own) => own.expected), count((own) => own.found)];
    return { group, measure, expected, found, matched: count(isMatch) };
  });
}

export const CONDITIONS: Task<LabelledText> = {
  read: readCorpus,
  check: trainerOf,
  async train(tf, system, corpus, settings) {
    const { validation, ...parts } = await (await trainerOf(system))(tf, corpus, settings);
    const { threshold } = validation;
    const manifest = { name: system, version: '0', checksum: '', system, threshold };
    const miner = await loadSystem({ ...parts, manifest }, ON_CPU);
    return async (texts) => {
      const predictions = await predict(miner, texts);
      const overlapAt = (measure: string, least: number) =>
        byLanguage(measure, compareAll(texts, predictions, least), ({ expected, found }) => expected && found);
      return [
        ...overlapAt('main', threshold),
        ...byLanguage('exact', compareAll(texts, predictions, threshold), ({ isExact }) => isExact),
        ...PAPER_THRESHOLDS.flatMap((least) => overlapAt(least, Number(least))),
      ];
    };
  },
};

export const bioTask = (language: Language): Task<BioSentence> => ({
  read: (files) => readBio(files, language),
  check: bioSystem,
  async train(tf, system, corpus, settings) {
    const { tag } = await trainOnBio(tf, system, corpus, settings);
    return async (sentences) =>
      [...countTagged(sentences, await tag(sentences))].map(([group, counts]) => ({
        group,
        measure: 'main',
        ...counts,
      }));
  },
});
