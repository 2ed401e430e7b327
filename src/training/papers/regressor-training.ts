import { LRUCache } from 'lru-cache';
import { UserError } from '../../errors.js';
import type { TokenSpan } from '../../mining/miner.js';
import type { StoredWeights } from '../../network/weights.js';
import {
  loadCandidateMiner,
  loadRegressor,
  proposer,
  vectorsOf,
  type CandidateConfig,
  type Proposal,
} from '../../papers/conditions/candidate-miner.js';
import { matchingScore } from '../../papers/conditions/candidates.js';
import { regressorOf, type RegressorName, type Vectors } from '../../papers/conditions/regressors.js';
import { loadParser, type Parse, type Parser } from '../../papers/parser/parser.js';
import type { Sentence } from '../../text/sentence.js';
import { toSentences, type LabelledText } from '../corpus.js';
import { predict } from '../evaluation.js';
import { fit, type Objective } from '../loop.js';
import { shuffled, type Random } from '../random.js';
import { toTensors } from '../../network/tensorflow-ops.js';
import type { Trainer, TrainSettings } from '../trainer.js';
import { bestThreshold, calibrate } from '../tuning.js';
import { batchesOf, ON_CPU, ratesOf, scheduleOf, startingPoint } from './setup.js';

const EPOCHS = 6;
const BATCH_TOKENS = 2000;
const RATES = { adam: 4e-3, sgd: 0.01 };
/** How many candidates an epoch draws from a sentence with a condition, and from one without. */
const DRAWN = { conditional: 8, plain: 2 };
/** The matching score gives 0.9 to a candidate twice as long as its condition. This power of it tells them apart. */
const SHARPNESS = 4;

interface Labelled extends Proposal {
  /** Best first. */
  targets: { span: TokenSpan; score: number }[];
  isConditional: boolean;
}

type Example = Vectors & { score: number };

/** Every epoch's validation, and every fold and system of a comparison, meets the same sentences again. */
const parses = new LRUCache<string, Parse>({ max: 100_000 });

function remembering(parser: Parser): Parser {
  const keyOf = ({ language, tokens }: Sentence) => `${language} ${tokens.map(({ word }) => word.form).join(' ')}`;
  return async (sentences) => {
    const known = sentences.map((sentence) => parses.get(keyOf(sentence)));
    const fresh = await parser(sentences.filter((_, at) => !known[at]));
    let next = 0;
    return sentences.map((sentence, at) => {
      const parse = known[at] ?? fresh[next++]!;
      parses.set(keyOf(sentence), parse);
      return parse;
    });
  };
}

const examplesOf = (sentence: Labelled, targets = sentence.targets): Example[] =>
  targets.map(({ span, score }) => ({ ...vectorsOf(sentence, span), score }));

function drawExamples(
  sentences: Labelled[],
  { paperSettings, negatives = 1 }: TrainSettings,
  random: Random,
): Example[] {
  return sentences.flatMap((sentence) => {
    const { targets, isConditional } = sentence;
    if (!isConditional && random() >= negatives) return [];
    if (paperSettings) return examplesOf(sentence);
    const sure = isConditional ? 1 : 0;
    const drawn = [...targets.slice(0, sure), ...shuffled(targets.slice(sure), random)];
    return examplesOf(sentence, drawn.slice(0, isConditional ? DRAWN.conditional : DRAWN.plain));
  });
}

/** The paper's method `train`, for one of its regressors. */
export function regressorTrainer(name: RegressorName): Trainer {
  return async (tf, { training, validation }, settings) => {
    const { paperSettings = false } = settings;
    const { table, weights } = startingPoint(training.flatMap(toSentences), settings);
    const config: CandidateConfig = { regressor: name, table, calibration: null, strictOverlaps: paperSettings };
    const regressor = regressorOf(name, table);
    const parser = remembering(await loadParser(ON_CPU));
    const propose = proposer(table);

    async function label(texts: LabelledText[]): Promise<Labelled[]> {
      const sentences = texts.flatMap(toSentences);
      return (await parser(sentences)).map((parse, at) => {
        const { conditions } = sentences[at]!;
        const proposal = propose(sentences[at]!, parse);
        const targets = proposal.spans.map((span) => ({
          span,
          score: matchingScore(span, conditions) ** (paperSettings ? 1 : SHARPNESS),
        }));
        return {
          ...proposal,
          targets: targets.sort((a, b) => b.score - a.score),
          isConditional: conditions.length > 0,
        };
      });
    }
    const labelled = await label(training);
    if (!labelled.some(({ targets }) => targets[0]?.score)) {
      throw new UserError(
        `No candidate in the training texts touches a condition, so ${name} has nothing to learn. Add labelled texts.`,
      );
    }
    const predictWith = async (stored: StoredWeights) =>
      predict(await loadCandidateMiner({ config, weights: stored }, ON_CPU, parser), validation);

    async function squaredError(stored: StoredWeights): Promise<number> {
      const examples = (await label(validation)).flatMap((sentence) => examplesOf(sentence));
      const scores = await (await loadRegressor({ config, weights: stored }, ON_CPU))(examples);
      return scores.reduce((sum, score, at) => sum + (score - examples[at]!.score) ** 2 / scores.length, 0);
    }

    const optimizer = paperSettings ? 'sgd' : 'adam';
    const objective: Objective<Example[]> = {
      weights,
      batches: (_epoch, random) =>
        batchesOf(drawExamples(labelled, settings, random), regressor.sizeOf, BATCH_TOKENS, settings, random),
      loss(ops, batch) {
        const { logit } = regressor.build(ops, toTensors(tf, regressor.prepare(batch)));
        const targets = tf.tensor2d(
          batch.map(({ score }) => score),
          [batch.length, 1],
        );
        return tf.mean(tf.square(tf.sub(tf.sigmoid(logit), targets)));
      },
      rateOf: ratesOf(settings.learningRate ?? RATES[optimizer], settings),
      validate: async (stored) =>
        paperSettings ? -(await squaredError(stored)) : bestThreshold(validation, await predictWith(stored)).overlap,
    };
    const best = await fit(tf, objective, { ...scheduleOf(settings, EPOCHS), optimizer });

    const raw = await predictWith(best);
    if (paperSettings) return { config, weights: best, validation: bestThreshold(validation, raw) };
    const { calibration, scores } = calibrate(validation, raw);
    return { config: { ...config, calibration }, weights: best, validation: scores };
  };
}
