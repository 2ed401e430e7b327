import { batchesBySize } from '../../mining/batching.js';
import { toTensor } from '../../network/tensorflow-ops.js';
import { quantize, type StoredWeights } from '../../network/weights.js';
import { bilstmNetwork, bilstmTagger, loadEmbedder } from '../../papers/protest/residual-bilstm.js';
import { prepareEmbedded, withCapitals, type BilstmConfig } from '../../papers/protest/residual-bilstm.js';
import { fit, type Objective } from '../loop.js';
import { tokenLoss } from '../papers/losses.js';
import { ON_CPU } from '../papers/setup.js';
import { loadPretrained } from '../pretrained.js';
import { shuffled } from '../random.js';
import { tagsOf } from './entities.js';
import { remembered, withFewerNegatives, type TaggerTrainer } from './tagging.js';

const OURS = { units: 128, learningRate: 4e-3, epochs: 10, batchTokens: 600 };
const PAPERS = { units: 512, learningRate: 1e-3, epochs: 30, batchTokens: 1600 };
const FEWEST_BATCHES = 8;
/** The rows are frozen and cost no training time, so far more are kept than `accurate` can afford. */
const PIECES = 100_000;
/** That of the shipped `accurate`, before its fine-tuning. */
const ENCODER = 'FacebookAI/xlm-roberta-base';
/** Half of the encoder, at half its cost. */
const LAYERS = 6;

export const trainTagger: TaggerTrainer = async (tf, { labels, training, score }, settings) => {
  const defaults = settings.paperSettings ? PAPERS : OURS;
  const { encoder: source = ENCODER, vocabulary: pieces = PIECES, layers = LAYERS, units = defaults.units } = settings;
  const sentences = training.map(withCapitals);
  const pretrained = await loadPretrained({ source, sentences, pieces, layers, capitals: labels.bio !== null });
  const frozen = quantize(pretrained.weights);
  const config: BilstmConfig = { ...labels, encoder: pretrained.config, units };
  const embed = remembered(await loadEmbedder(config.encoder, frozen, ON_CPU));
  const examples = (await embed(training)).map((embedded, at) => {
    const { entities } = training[at]!;
    return { embedded, entities, answers: tagsOf(entities, embedded.length, labels.types) };
  });
  const network = bilstmNetwork(config);
  const taggerOf = (weights: StoredWeights) => bilstmTagger({ config, weights }, embed, ON_CPU);
  const tokensIn = (batch: typeof examples) => batch.reduce((sum, { answers }) => sum + answers.length, 0);

  const objective: Objective<typeof examples> = {
    weights: new Map(),
    batches(_epoch, random) {
      const drawn = shuffled(withFewerNegatives(examples, settings, random), random);
      const positions = settings.batchTokens ?? Math.min(defaults.batchTokens, tokensIn(drawn) / FEWEST_BATCHES);
      return shuffled(
        batchesBySize(drawn, ({ answers }) => answers.length, { positions }),
        random,
      );
    },
    loss(ops, batch) {
      const { embedded, mask } = prepareEmbedded(batch.map((example) => example.embedded));
      const { logits } = network.build(ops, { embedded: toTensor(tf, embedded), mask: toTensor(tf, mask) });
      const answers = batch.map((example) => example.answers);
      return tf.div(tokenLoss(tf, logits, answers), tokensIn(batch));
    },
    rateOf: () => settings.learningRate ?? defaults.learningRate,
    validate: async (weights) => score(await taggerOf(weights)),
  };
  const trained = await fit(tf, objective, { ...settings, epochs: settings.epochs ?? defaults.epochs });
  return { config, weights: new Map([...frozen, ...trained]), tagger: await taggerOf(trained) };
};
