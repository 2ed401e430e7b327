import type { ModelParts } from '../../mining/model-folder.js';
import { quantize } from '../../network/weights.js';
import { posteriorOf, tagCount } from '../../papers/protest/chain.js';
import { forEachGram, loadColumnReader, WINDOW, windowsHolding } from '../../papers/protest/crf-features.js';
import type { Columns } from '../../papers/protest/crf-features.js';
import { addEmissions, crfTagger, runsOf, type CrfConfig, type Runs } from '../../papers/protest/crf.js';
import { ON_CPU } from '../papers/setup.js';
import { seededRandom, type Random } from '../random.js';
import { mostFrequent } from '../vocabulary.js';
import { tagsOf } from './entities.js';
import { minimize, type Penalties, type SmoothLoss } from './owlqn.js';
import { remembered, withFewerNegatives, type TaggerTrainer } from './tagging.js';

const ITERATIONS = 100;
const TRIALS = 8;
const MOST_GRAMS = 300_000;
/** Both penalties are drawn from this range, evenly on a logarithmic scale. */
const [LEAST_PENALTY, MOST_PENALTY] = [0.02, 2];

/** The negative log likelihood of the examples' tags. The weights start with the transitions. */
export function crfLoss(examples: readonly { runs: Runs; answers: number[] }[], tags: number): SmoothLoss {
  const scratch = new Float64Array(examples.reduce((most, { answers }) => Math.max(most, answers.length), 0) * tags);
  return (weights, gradient) => {
    const transitions = weights.subarray(0, tags * tags);
    let loss = 0;
    for (const { runs, answers } of examples) {
      const emissions = scratch.subarray(0, answers.length * tags).fill(0);
      addEmissions(emissions, runs, weights);
      const posterior = posteriorOf({ tags, emissions, transitions });
      const errors = posterior.marginals;
      loss += posterior.logTotal;
      answers.forEach((tag, at) => {
        const move = (at > 0 ? answers[at - 1]! : 0) * tags + tag;
        loss -= emissions[at * tags + tag]! + transitions[move]!;
        errors[at * tags + tag]!--;
        gradient[move]!--;
        for (let from = 0; from < tags; from++)
          for (let to = 0; to < tags; to++) gradient[from * tags + to]! += posterior.pair(at, from, to);
      });
      for (let run = 0; run < runs.length; run += 3) {
        const end = runs[run]! + runs[run + 2]!;
        for (let to = runs[run]!, from = runs[run + 1]!; to < end; from++, to++) gradient[to]! += errors[from]!;
      }
    }
    return loss;
  };
}

/** Gives each gram that was seen twice its place among the weights. */
function layOut(sentences: readonly Columns[], tags: number, most: number) {
  const counts = new Map<string, number>();
  for (const columns of sentences) forEachGram(columns, (gram) => counts.set(gram, (counts.get(gram) ?? 0) + 1));
  const offsets = new Map<string, number>();
  let size = tags * tags;
  for (const gram of mostFrequent(counts, most, 2)) {
    offsets.set(gram, size);
    size += windowsHolding(gram) * tags;
  }
  return { offsets, size };
}

/** Keeps the grams that the L1 penalty left a weight. */
function stored(point: Float64Array, offsets: Map<string, number>, tags: number) {
  const weightsOf = (gram: string) => point.subarray(offsets.get(gram)).subarray(0, windowsHolding(gram) * tags);
  const grams = [...offsets.keys()].filter((gram) => weightsOf(gram).some((weight) => weight !== 0));
  const data = new Float32Array(grams.length * WINDOW * tags);
  grams.forEach((gram, row) => data.set(weightsOf(gram), row * WINDOW * tags));
  const weights = new Map([
    ['grams', { data, shape: [grams.length, WINDOW * tags] }],
    ['transitions', { data: new Float32Array(point.subarray(0, tags * tags)), shape: [tags * tags] }],
  ]);
  return { grams, weights: quantize(weights) };
}

/** The strongest first: each trial starts from the one before, which the loss being convex allows. */
function drawPenalties(trials: number, random: Random): Penalties[] {
  const draw = () => Number((LEAST_PENALTY * (MOST_PENALTY / LEAST_PENALTY) ** random()).toPrecision(2));
  return Array.from({ length: trials }, () => ({ c1: draw(), c2: draw() })).sort((a, b) => b.c1 + b.c2 - a.c1 - a.c2);
}

export const trainTagger: TaggerTrainer = async (_tf, { labels, training, score }, settings) => {
  const { seed, report, trials = TRIALS, epochs = ITERATIONS, vocabulary = MOST_GRAMS } = settings;
  const tags = tagCount(labels.types);
  const read = remembered(await loadColumnReader(ON_CPU));
  const sentences = withFewerNegatives(training, settings, seededRandom(seed, 0));
  const columns = await read(sentences);
  const { offsets, size } = layOut(columns, tags, vocabulary);
  const examples = sentences.map(({ entities, tokens }, at) => ({
    runs: runsOf(columns[at]!, offsets, tags),
    answers: tagsOf(entities, tokens.length, labels.types),
  }));
  const loss = crfLoss(examples, tags);

  let point: Float64Array = new Float64Array(size);
  let best: { model: ModelParts<CrfConfig>; score: number } | undefined;
  for (const [trial, penalties] of drawPenalties(trials, seededRandom(seed, 1)).entries()) {
    ({ point } = minimize(loss, point, penalties, epochs));
    const { grams, weights } = stored(point, offsets, tags);
    const model = { config: { ...labels, ...penalties, grams }, weights };
    const reached = await score(crfTagger(model, read));
    if (!best || reached >= best.score) best = { model, score: reached };
    const result = `validation ${reached.toFixed(4)}${best.model === model ? ' (best)' : ''}`;
    report(`trial ${trial + 1}/${trials}  c1 ${penalties.c1}  c2 ${penalties.c2}  ${grams.length} grams  ${result}`);
  }
  return { ...best!.model, tagger: crfTagger(best!.model, read) };
};
