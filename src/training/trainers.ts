import { UserError } from '../errors.js';
import type { RegressorName } from '../papers/conditions/regressors.js';
import type { TensorFlow } from '../network/tensorflow.js';
import { readCorpus, splitCorpus } from './corpus.js';
import type { TaggerTrainer } from './protest/tagging.js';
import type { Trainer, TrainSettings } from './trainer.js';

const ranker = (recipe: 'FAST' | 'ACCURATE') => async () =>
  (await import('./ranker-training.js')).rankerTrainer((await import('./ranker-recipes.js'))[recipe]);

const tagger = (load: () => Promise<{ trainTagger: TaggerTrainer }>) => async () =>
  (await import('./protest/tagging.js')).conditionTrainer((await load()).trainTagger);

const regressor = (name: RegressorName) => async () =>
  (await import('./papers/regressor-training.js')).regressorTrainer(name);
const baselines = () => import('./papers/baseline-training.js');

/** By system. Each is imported when it is asked for. */
const TRAINERS = new Map<string, () => Promise<Trainer>>([
  ['fast', ranker('FAST')],
  ['accurate', ranker('ACCURATE')],
  ['mlp1', regressor('mlp1')],
  ['mlp2', regressor('mlp2')],
  ['gru', regressor('gru')],
  ['bigru', regressor('bigru')],
  ['cnn', regressor('cnn')],
  ['cnn-bigru', regressor('cnn-bigru')],
  ['gru-tagger', async () => (await baselines()).taggerTrainer(1)],
  ['bigru-tagger', async () => (await baselines()).taggerTrainer(2)],
  ['chikersal', async () => (await baselines()).ruleTrainer('chikersal')],
  ['mausam', async () => (await baselines()).ruleTrainer('mausam')],
  ['crf', tagger(() => import('./protest/crf-training.js'))],
  ['residual-bilstm', tagger(() => import('./protest/bilstm-training.js'))],
]);

export function trainerOf(system: string): Promise<Trainer> {
  const load = TRAINERS.get(system);
  if (!load)
    throw new UserError(`There is no system "${system}". Give --system one of: ${[...TRAINERS.keys()].join(', ')}.`);
  return load();
}

/** What `proviso train` does with labelled JSON Lines. */
export async function conditionJob(system: string, files: readonly string[], validationShare: number) {
  const trainer = await trainerOf(system);
  const corpus = splitCorpus(await readCorpus(files), validationShare);
  return { corpus, learn: (tf: TensorFlow, settings: TrainSettings) => trainer(tf, corpus, settings) };
}
