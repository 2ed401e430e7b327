import { UserError } from '../errors.js';
import { batchesBySize } from '../mining/batching.js';
import { UNCALIBRATED } from '../mining/calibration.js';
import type { ModelParts } from '../mining/model-folder.js';
import { encoderOf, loadRanker, type RankerConfig } from '../mining/ranker.js';
import { openNetwork } from '../network/open.js';
import { dequantize, type StoredWeights, type Weights } from '../network/weights.js';
import { toSentences, type LabelledSentence } from './corpus.js';
import { predict } from './evaluation.js';
import { fit, type Objective } from './loop.js';
import { pruned } from './pruning.js';
import { seededRandom, shuffled, type Random } from './random.js';
import type { Recipe } from './ranker-recipes.js';
import { rankerLoss } from './span-loss.js';
import { IMITATION, imitationLoss } from './teacher.js';
import type { Trainer, TrainSettings } from './trainer.js';
import { bestThreshold, calibrate } from './tuning.js';
import { withTypingNoise } from './typing-noise.js';

/** The chance that a word feature is hidden, which teaches the encoder to read words it does not know. */
const FEATURE_DROPOUT = 0.25;
/** A trained model goes on at this share of the learning rate. */
const FINE_TUNING = 0.3;
const FEWEST_BATCHES = 8;

/** An epoch has every labelled sentence and the next share of the soft ones, less some without a condition. */
function epochSampler(labelled: LabelledSentence[], soft: LabelledSentence[], settings: TrainSettings) {
  const { negatives = 1, softPerEpoch = soft.length } = settings;
  const order = shuffled(soft, seededRandom(settings.seed));
  const count = Math.min(softPerEpoch, soft.length);
  return (epoch: number, random: Random) => {
    const drawn = Array.from({ length: count }, (_, at) => order[(epoch * count + at) % order.length]!);
    const kept = [...labelled, ...drawn].filter(({ conditions }) => conditions.length > 0 || random() < negatives);
    return shuffled(kept, random).map((sentence) => withTypingNoise(sentence, random));
  };
}

/** A trained model to go on from, with fewer layers or pieces if the settings ask for that. */
function continued(base: RankerConfig, weights: Weights, sentences: LabelledSentence[], settings: TrainSettings) {
  if (base.encoder.type !== 'pieces') return { ...base, weights };
  const { layers, vocabulary: pieces = Infinity } = settings;
  const cut = pruned({ config: base.encoder, weights }, { sentences, pieces, layers });
  return { ...base, encoder: cut.config, weights: cut.weights };
}

export function rankerTrainer(recipe: Recipe): Trainer {
  return async (tf, { training, validation }, settings) => {
    const labelled = training.flatMap(toSentences);
    const soft = (settings.softLabels ?? []).flatMap(toSentences);
    const base = settings.from?.config as RankerConfig | undefined;
    const labels = [...labelled, ...soft].flatMap(({ conditions }) => conditions);
    if (!base && labels.length === 0) {
      throw new UserError(
        'The training texts have no labelled condition. Label some, or go on from a model with --from.',
      );
    }
    // Labelled sentences count thrice in the vocabulary: they are the best guide to what the model will read.
    const reading = [...labelled, ...(soft.length ? [labelled, labelled, soft].flat() : [])];
    const { weights, ...network } = base
      ? continued(base, dequantize(settings.from!.weights), reading, settings)
      : await recipe.create(tf, reading, settings);
    const describes = {
      kind: base?.describes.kind || labels.some(({ kind }) => kind),
      consequent: base?.describes.consequent || labels.some(({ consequent }) => consequent),
    };
    const config: RankerConfig = { ...network, calibration: UNCALIBRATED, describes };

    const encoder = await encoderOf(config.encoder);
    const teacher = settings.teacher as ModelParts<RankerConfig> | undefined;
    const imitation = teacher && (await imitationLoss(tf, teacher, [...labelled, ...soft], settings.report));
    const lossOf = rankerLoss(tf, encoder, config.head, imitation);
    const sample = epochSampler(labelled, soft, settings);
    const rate = settings.learningRate ?? recipe.learningRate * (base ? FINE_TUNING : 1);
    const predictWith = async (stored: StoredWeights) =>
      predict(
        await loadRanker({ config, weights: stored }, openNetwork({ runtime: 'onnx', device: 'cpu' })),
        validation,
      );

    const objective: Objective<LabelledSentence[]> = {
      weights,
      batches(epoch, random) {
        const sentences = sample(epoch, random);
        const total = sentences.reduce((sum, sentence) => sum + encoder.sizeOf(sentence), 0);
        const positions = settings.batchTokens ?? Math.min(recipe.batchTokens, total / FEWEST_BATCHES);
        return shuffled(batchesBySize(sentences, encoder.sizeOf, { positions }), random);
      },
      loss(ops, batch, random) {
        const inputs = encoder.prepare(batch);
        inputs.features?.data.forEach((_, at, features) => random() < FEATURE_DROPOUT && (features[at] = 0));
        return lossOf(ops, batch, inputs);
      },
      rateOf: (name) => rate * recipe.paceOf(name, config, settings),
      validate: async (stored) => bestThreshold(validation, await predictWith(stored)).overlap,
    };
    const best = await fit(tf, objective, { ...settings, epochs: settings.epochs ?? recipe.epochs });
    for (const name of best.keys()) if (name.startsWith(IMITATION)) best.delete(name);

    const { calibration, scores } = calibrate(validation, await predictWith(best));
    return { config: { ...config, calibration }, weights: best, validation: scores };
  };
}
