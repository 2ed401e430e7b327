import { UserError } from '../../errors.js';
import type { ModelParts } from '../../mining/model-folder.js';
import type { TensorFlow } from '../../network/tensorflow.js';
import { minerOf, type Labels, type Reader, type Tagger, type TypedSentence } from '../../papers/protest/tagger.js';
import { toSentences } from '../corpus.js';
import { predict } from '../evaluation.js';
import type { Random } from '../random.js';
import type { Trainer, TrainSettings } from '../trainer.js';
import { bestThreshold } from '../tuning.js';
import type { TaggedSentence } from './bio-files.js';

/** What a tagger learns from, whether its spans are conditions or the entities of BIO files. */
export interface TaggingTask {
  labels: Labels;
  training: TaggedSentence[];
  /** On held-out data. Higher is better. */
  score(this: void, tagger: Tagger): Promise<number>;
}

export type TaggerTrainer = (
  tf: TensorFlow,
  task: TaggingTask,
  settings: TrainSettings,
) => Promise<ModelParts & { tagger: Tagger }>;

/** What is frozen reads each sentence once, however many epochs or trials ask for it. */
export function remembered<Result>(read: Reader<Result>): Reader<Result> {
  const known = new Map<string, Result>();
  const keyOf = ({ language, typed, tokens }: TypedSentence) =>
    [language, ...(typed ?? tokens.map(({ word }) => word.form))].join('\t');
  return async (sentences) => {
    const keys = sentences.map(keyOf);
    const unread = [...keys.keys()].filter((at) => !known.has(keys[at]!));
    (await read(unread.map((at) => sentences[at]!))).forEach((result, at) => known.set(keys[unread[at]!]!, result));
    return keys.map((key) => known.get(key)!);
  };
}

export function withFewerNegatives<Item extends Pick<TaggedSentence, 'entities'>>(
  items: readonly Item[],
  { negatives = 1 }: TrainSettings,
  random: Random,
): Item[] {
  return items.filter(({ entities }) => entities.length > 0 || random() < negatives);
}

export function checkTask({ training }: TaggingTask, { from, softLabels }: TrainSettings): void {
  if (from || softLabels?.length)
    throw new UserError('This system trains from nothing and on labels alone. Leave out --from and --soft-labels.');
  if (!training.some(({ entities }) => entities.length > 0))
    throw new UserError('Nothing is labelled in the training sentences, so there is nothing to learn.');
}

export function conditionTrainer(train: TaggerTrainer): Trainer {
  return async (tf, { training, validation }, settings) => {
    const tuned = async (tagger: Tagger) => bestThreshold(validation, await predict(minerOf(tagger), validation));
    const task: TaggingTask = {
      labels: { types: ['condition'], bio: null },
      training: training.flatMap(toSentences).map(({ conditions, ...sentence }) => ({
        ...sentence,
        entities: conditions.map(({ start, end }) => ({ type: 'condition', start, end })),
      })),
      score: async (tagger) => (await tuned(tagger)).overlap,
    };
    checkTask(task, settings);
    const { tagger, ...parts } = await train(tf, task, settings);
    return { ...parts, validation: await tuned(tagger) };
  };
}
