import { UserError } from '../../errors.js';
import type { Model } from '../../mining/model-folder.js';
import type { OpenNetwork } from '../../network/runner.js';
import type { TensorFlow } from '../../network/tensorflow.js';
import { bestTagging } from '../../papers/protest/chain.js';
import type { Labels, Tagger } from '../../papers/protest/tagger.js';
import { printable } from '../../records/printable.js';
import type { Language } from '../../text/language.js';
import { splitCorpus } from '../corpus.js';
import type { TrainSettings } from '../trainer.js';
import { readBio, type BioSentence } from './bio-files.js';
import { countEntities, entitiesOf, macroF1, ratesOf, tagNames, totalOf, type Counts } from './entities.js';
import { checkTask, type TaggingTask } from './tagging.js';

/** The cost of a token grows with the square of this. */
const MOST_TYPES = 100;
const SENTENCES_PER_CALL = 1000;

const TAGGERS = new Map([
  ['crf', { serving: () => import('../../papers/protest/crf.js'), training: () => import('./crf-training.js') }],
  [
    'residual-bilstm',
    {
      serving: () => import('../../papers/protest/residual-bilstm.js'),
      training: () => import('./bilstm-training.js'),
    },
  ],
]);

export function bioSystem(system: string) {
  const found = TAGGERS.get(system);
  if (found) return found;
  throw new UserError(`The system "${system}" does not tag BIO files. Use ${[...TAGGERS.keys()].join(' or ')}.`);
}

/** Each sentence's tags, by name. */
export type BioTagger = (sentences: readonly BioSentence[]) => Promise<string[][]>;

function named(tagger: Tagger, types: readonly string[]): BioTagger {
  const names = tagNames(types);
  return async (sentences) => {
    const tags: string[][] = [];
    for (let from = 0; from < sentences.length; from += SENTENCES_PER_CALL) {
      for (const chain of await tagger(sentences.slice(from, from + SENTENCES_PER_CALL)))
        tags.push(bestTagging(chain).map((tag) => names[tag]!));
    }
    return tags;
  };
}

export const countTagged = (sentences: readonly BioSentence[], tags: string[][]): Map<string, Counts> =>
  countEntities(
    sentences.map(({ entities }) => entities),
    tags.map(entitiesOf),
  );

export async function trainOnBio(
  tf: TensorFlow,
  system: string,
  { training, validation }: Record<'training' | 'validation', BioSentence[]>,
  settings: TrainSettings,
) {
  const types = [...new Set(training.flatMap(({ entities }) => entities.map(({ type }) => type)))].sort();
  if (types.length > MOST_TYPES)
    throw new UserError(`The files have ${types.length} entity types, and the limit is ${MOST_TYPES}.`);
  const validate = async (tag: BioTagger) => ratesOf(totalOf(countTagged(validation, await tag(validation)).values()));
  const task: TaggingTask = {
    labels: { types, bio: training[0]!.language },
    training,
    score: async (tagger) => (await validate(named(tagger, types))).f1,
  };
  checkTask(task, settings);
  const { tagger, ...parts } = await (await bioSystem(system).training()).trainTagger(tf, task, settings);
  const tag = named(tagger, types);
  return { parts, tag, validation: await validate(tag) };
}

/** What `proviso train` does with BIO files. The likeliest tags are taken, so the threshold plays no part. */
export async function bioJob(system: string, files: readonly string[], validationShare: number, language: Language) {
  bioSystem(system);
  const corpus = splitCorpus(await readBio(files, language), validationShare);
  async function learn(tf: TensorFlow, settings: TrainSettings) {
    const { parts, validation } = await trainOnBio(tf, system, corpus, settings);
    return { ...parts, validation: { ...validation, threshold: 0 } };
  }
  return { corpus, learn };
}

export async function loadBioTagger(model: Model, open: OpenNetwork) {
  const { types, bio: language } = model.config as Partial<Labels>;
  if (!types || !language)
    throw new UserError(`The model "${model.manifest.name}" was not trained on BIO files. Name one with --model.`);
  const { loadTagger } = await bioSystem(model.manifest.system).serving();
  return { language, tag: named(await loadTagger(model, open), types) };
}

export function bioReport(sentences: readonly BioSentence[], predicted: string[][]) {
  const counts = countTagged(sentences, predicted);
  const agreement = sentences.flatMap(({ tags }, row) => tags.map((tag, at) => tag === predicted[row]![at]));
  const described = (own: Counts) => ({ ...own, ...ratesOf(own) });
  return {
    tokens: agreement.length,
    accuracy: agreement.filter(Boolean).length / agreement.length,
    ...described(totalOf(counts.values())),
    macroF1: macroF1(counts.values()),
    types: Object.fromEntries([...counts].map(([type, own]) => [type, described(own)])),
  };
}

/** In conlleval's layout, with the macro average after it. */
export function formatBioReport(report: ReturnType<typeof bioReport>): string {
  const percent = (share: number) => (100 * share).toFixed(2).padStart(6);
  const rates = ({ precision, recall, f1 }: ReturnType<typeof ratesOf>) =>
    `precision: ${percent(precision)}%; recall: ${percent(recall)}%; FB1: ${percent(f1)}`;
  const { tokens, expected, found, matched } = report;
  return [
    `processed ${tokens} tokens with ${expected} phrases; found: ${found} phrases; correct: ${matched}.`,
    `accuracy: ${percent(report.accuracy)}%; ${rates(report)}`,
    ...Object.entries(report.types).map(
      ([type, own]) => `${printable(type).padStart(17)}: ${rates(own)}  ${own.found}`,
    ),
    `macro-averaged FB1: ${percent(report.macroF1)}`,
  ].join('\n');
}

/** What conlleval reads: each token with its labelled and its predicted tag. */
export const formatPredictions = (sentences: readonly BioSentence[], predicted: string[][]): string[] =>
  sentences.map(({ typed, tags }, row) => {
    const lines = typed.map((token, at) => `${token.replace(/\s/g, '_')} ${tags[at]} ${predicted[row]![at]}\n`);
    return lines.join('') + '\n';
  });
