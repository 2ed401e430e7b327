// What the trainers of the paper's systems share.
import { UserError } from '../../errors.js';
import { batchesBySize } from '../../mining/batching.js';
import { openNetwork } from '../../network/open.js';
import { dequantize, type Weights } from '../../network/weights.js';
import { STEM_WEIGHTS, type StemTable } from '../../papers/conditions/stems.js';
import type { Sentence } from '../../text/sentence.js';
import { seededRandom, shuffled, type Random } from '../random.js';
import type { TrainSettings } from '../trainer.js';
import { word2vec } from './word2vec.js';

export const ON_CPU = openNetwork({ runtime: 'onnx', device: 'cpu' });

/** Sections 4.4 and 5.3. The paper gives no limit on epochs. */
const PAPER = { batch: 32, patience: 10, epochs: 100 };
const STEMS = 16_000;
const FEWEST_BATCHES = 8;

/** The stem table and the first weights: those of `--from`, or else word2vec's. */
export function startingPoint(
  sentences: readonly Sentence[],
  settings: TrainSettings,
): { table: StemTable; weights: Weights } {
  const { from, softLabels, vocabulary = STEMS, seed } = settings;
  if (softLabels?.length) throw new UserError("The papers' systems do not learn from --soft-labels. Leave it out.");
  if (from) return { table: (from.config as { table: StemTable }).table, weights: dequantize(from.weights) };
  const { table, vectors } = word2vec(sentences, vocabulary, seededRandom(seed));
  return { table, weights: new Map([[STEM_WEIGHTS, vectors]]) };
}

export function scheduleOf(settings: TrainSettings, usualEpochs: number) {
  const { paperSettings, epochs = paperSettings ? PAPER.epochs : usualEpochs } = settings;
  return { ...settings, epochs, patience: paperSettings ? PAPER.patience : settings.patience };
}

/** The paper's batches are 32 examples drawn at random. Ours are of like length, which saves most of the padding. */
export function batchesOf<Item>(
  items: Item[],
  sizeOf: (item: Item) => number,
  usualTokens: number,
  settings: TrainSettings,
  random: Random,
): Item[][] {
  const order = shuffled(items, random);
  if (settings.paperSettings && settings.batchTokens === undefined) {
    return Array.from({ length: Math.ceil(order.length / PAPER.batch) }, (_, at) =>
      order.slice(at * PAPER.batch, (at + 1) * PAPER.batch),
    );
  }
  const total = items.reduce((sum, item) => sum + sizeOf(item), 0);
  const positions = settings.batchTokens ?? Math.min(usualTokens, total / FEWEST_BATCHES);
  return shuffled(batchesBySize(order, sizeOf, { positions }), random);
}

/** The paper embeds its stems once, before training. By default they go on learning. */
export const ratesOf =
  (rate: number, { paperSettings }: TrainSettings) =>
  (name: string) =>
    paperSettings && name === STEM_WEIGHTS ? 0 : rate;
