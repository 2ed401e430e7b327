import type { Scalar, Tensor } from '@tensorflow/tfjs';
import { batchesBySize } from '../../mining/batching.js';
import type { ModelParts } from '../../mining/model-folder.js';
import { WINDOW } from '../../mining/windows.js';
import { wordEncoder } from '../../mining/word-encoder.js';
import { openNetwork } from '../../network/open.js';
import type { TensorFlow } from '../../network/tensorflow.js';
import {
  distanceClass,
  DISTANCES,
  parserNetwork,
  RELATIONS,
  TAGS,
  type ParserConfig,
  type ParserOutput,
} from '../../papers/parser/network.js';
import { loadParser, type Parser } from '../../papers/parser/parser.js';
import { LANGUAGES } from '../../text/language.js';
import { splitCorpus } from '../corpus.js';
import { fit, type Objective, type Schedule } from '../loop.js';
import { shuffled } from '../random.js';
import { toTensors } from '../../network/tensorflow-ops.js';
import { chooseFeatures } from '../vocabulary.js';
import { oneHot, tokenLoss } from './losses.js';
import type { Tree } from './treebank.js';

const FEATURES = 36_000;
const FEATURE_DROPOUT = 0.2;
const BATCH_TOKENS = 1200;
const LEARNING_RATE = 4e-3;
const VALIDATION_SHARE = 0.025;

export interface Attachment {
  tokens: number;
  /** The shares of tokens, punctuation included, with the right head; head and relation; part of speech. */
  unlabelled: number;
  labelled: number;
  tags: number;
}

export async function scoreParser(parser: Parser, trees: readonly Tree[]): Promise<Attachment> {
  const parses = await parser(trees);
  const marks = trees.flatMap(({ heads, relations, tags }, row) =>
    heads.map((head, at) => {
      const found = parses[row]!;
      const unlabelled = found.heads[at] === head;
      return {
        unlabelled,
        labelled: unlabelled && found.relations[at] === relations[at],
        tags: found.tags[at] === tags[at],
      };
    }),
  );
  const share = (key: keyof (typeof marks)[number]) => marks.filter((mark) => mark[key]).length / marks.length;
  return { tokens: marks.length, unlabelled: share('unlabelled'), labelled: share('labelled'), tags: share('tags') };
}

function parserLoss(tf: TensorFlow, outputs: Record<ParserOutput, Tensor>, mask: Tensor, batch: Tree[]): Scalar {
  const time = mask.shape[1]!;
  const positions = [...Array(time).keys()];
  const classes = oneHot(
    tf,
    positions.map((dependent) => positions.map((head) => distanceClass(dependent, head))),
    time,
    DISTANCES,
  );
  // With dependents as the batch axis, one product gives each arc the logit of its distance.
  const distances = tf.matMul(tf.transpose(outputs.distances, [1, 0, 2]), tf.transpose(classes, [0, 2, 1]));
  const padding = tf.reshape(tf.mul(tf.sub(mask, 1), 1e4), [-1, 1, time]);
  const products = tf.matMul(outputs.seeks, tf.transpose(outputs.offers, [0, 2, 1]));
  const arcs = tf.add(tf.add(products, tf.transpose(distances, [1, 0, 2])), padding);

  const heads = batch.map((tree) => tree.heads.map((head, at) => (head < 0 ? at : head)));
  const relations = tf.add(outputs.asDependent, tf.matMul(oneHot(tf, heads, time, time), outputs.asHead));
  const naming = tf.add(
    tokenLoss(
      tf,
      relations,
      batch.map((tree) => tree.relations.map((name) => RELATIONS.indexOf(name))),
    ),
    tokenLoss(
      tf,
      outputs.tags,
      batch.map((tree) => tree.tags.map((name) => TAGS.indexOf(name))),
    ),
  );
  return tf.mul(tf.add(tokenLoss(tf, arcs, heads), tf.mul(naming, 0.5)), 1 / (batch.length * time));
}

const tokensIn = (trees: Tree[]) => trees.reduce((sum, { tokens }) => sum + tokens.length, 0);

export async function trainParser(tf: TensorFlow, trees: Tree[], schedule: Schedule): Promise<ModelParts> {
  const { training, validation } = splitCorpus(
    trees.filter(({ tokens }) => tokens.length <= WINDOW),
    VALIDATION_SHARE,
  );
  const features = chooseFeatures(training, FEATURES);
  const config: ParserConfig = {
    encoder: { type: 'words', features, embedding: 64, width: 128, blocks: [1, 'gru', 2, 1, 'gru'], dropout: 0.12 },
    arcs: 96,
  };
  const encoder = wordEncoder(config.encoder);
  const network = parserNetwork(encoder, config);
  // An epoch draws less of a language that has far more text than another, so that all learn at a like pace.
  const sizes = new Map(
    LANGUAGES.map((code) => [code, tokensIn(training.filter(({ language }) => language === code))]),
  );
  const quota = 1.6 * Math.min(...[...sizes.values()].filter(Boolean));

  const objective: Objective<Tree[]> = {
    weights: new Map(),
    batches(_epoch, random) {
      const drawn = training.filter(({ language }) => random() * sizes.get(language)! < quota);
      return shuffled(batchesBySize(shuffled(drawn, random), encoder.sizeOf, { positions: BATCH_TOKENS }), random);
    },
    loss(ops, batch, random) {
      const prepared = encoder.prepare(batch);
      prepared.features!.data.forEach((_, at, ids) => random() < FEATURE_DROPOUT && (ids[at] = 0));
      const inputs = toTensors(tf, prepared);
      return parserLoss(tf, network.build(ops, inputs), inputs.mask!, batch);
    },
    rateOf: (name) => LEARNING_RATE * (name === 'words.weight' ? 2 : 1),
    async validate(weights) {
      const parser = await loadParser(openNetwork({ runtime: 'onnx', device: 'cpu' }), { config, weights });
      return (await scoreParser(parser, validation)).unlabelled;
    },
  };
  return { config, weights: await fit(tf, objective, schedule) };
}
