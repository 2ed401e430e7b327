import type { StoredWeights } from '../../network/weights.js';
import { RULES } from '../../papers/conditions/rules.js';
import { prepareStems, stemReader } from '../../papers/conditions/stems.js';
import { IOB, loadTagger, taggerNetwork, type TaggerConfig } from '../../papers/conditions/taggers.js';
import { toSentences, type LabelledSentence } from '../corpus.js';
import { predict } from '../evaluation.js';
import { fit, type Objective } from '../loop.js';
import { toTensors } from '../../network/tensorflow-ops.js';
import type { Trainer } from '../trainer.js';
import { bestThreshold } from '../tuning.js';
import { tokenLoss } from './losses.js';
import { batchesOf, ON_CPU, ratesOf, scheduleOf, startingPoint } from './setup.js';

const EPOCHS = 8;
const BATCH_TOKENS = 1000;
const USUAL = { rate: 1e-2, leastInside: 0.3, negatives: 0.5 };
const PAPER = { rate: 1e-3, leastInside: 0.5, negatives: 1 };

/** A rule has nothing to learn. Its model folder is there so that it can be run like any other system. */
export function ruleTrainer(name: keyof typeof RULES): Trainer {
  return async (_tf, { validation }) => {
    const parts = { config: {}, weights: new Map() as StoredWeights };
    return {
      ...parts,
      validation: bestThreshold(validation, await predict(await RULES[name](parts, ON_CPU), validation)),
    };
  };
}

function tagsOf({ tokens, conditions }: LabelledSentence): number[] {
  const tags = tokens.map(() => IOB.outside);
  for (const { start, end } of conditions) tags.fill(IOB.inside, start, end)[start] = IOB.begin;
  return tags;
}

export function taggerTrainer(directions: 1 | 2): Trainer {
  return async (tf, { training, validation }, settings) => {
    const defaults = settings.paperSettings ? PAPER : USUAL;
    const { negatives = defaults.negatives, learningRate = defaults.rate } = settings;
    const sentences = training.flatMap(toSentences);
    const { table, weights } = startingPoint(sentences, settings);
    const config: TaggerConfig = { directions, table, leastInside: defaults.leastInside };
    const network = taggerNetwork(config);
    const readStems = stemReader(table);
    const sizeOf = ({ tokens }: LabelledSentence) => tokens.length;
    const score = async (stored: StoredWeights) =>
      bestThreshold(validation, await predict(await loadTagger({ config, weights: stored }, ON_CPU), validation));

    const objective: Objective<LabelledSentence[]> = {
      weights,
      batches(_epoch, random) {
        const drawn = sentences.filter(({ conditions }) => conditions.length > 0 || random() < negatives);
        return batchesOf(drawn, sizeOf, BATCH_TOKENS, settings, random);
      },
      loss(ops, batch) {
        const time = Math.max(...batch.map(sizeOf));
        const { logits } = network.build(ops, toTensors(tf, prepareStems(batch.map(readStems), time)));
        return tf.mul(tokenLoss(tf, logits, batch.map(tagsOf)), 1 / (batch.length * time));
      },
      rateOf: ratesOf(learningRate, settings),
      validate: async (stored) => (await score(stored)).overlap,
    };
    const best = await fit(tf, objective, scheduleOf(settings, EPOCHS));
    return { config, weights: best, validation: await score(best) };
  };
}
