import type { Values } from '../../network/runner.js';
import { stemReader, stemsOf, type StemTable } from '../../papers/conditions/stems.js';
import type { Sentence } from '../../text/sentence.js';
import { shuffled, type Random } from '../random.js';
import { mostFrequent } from '../vocabulary.js';

const WIDTH = 64;
/** Section 5.2: a stem seen five times or fewer is UNK. */
const LEAST_COUNT = 6;
const [WINDOW, NEGATIVES, EPOCHS, RATE] = [5, 5, 5, 0.05];
/** Stems with more than this share of the text are often skipped. */
const FREQUENT = 1e-3;
/** The standard deviation of the finished vectors' values, beside one-hot tags of 0 and 1. */
const SPREAD = 0.3;

/** Continuous bag of words with negative sampling: a stem is guessed from the mean of its neighbours' vectors. */
function learnVectors(sentences: number[][], rows: number, random: Random): Float32Array {
  const all = sentences.flat();
  const counts = new Array<number>(rows).fill(0);
  for (const row of all) counts[row]!++;
  const noise = counts.flatMap((count, row) => new Array<number>(Math.ceil(count ** 0.75)).fill(row));
  const kept = counts.map((count) => count / all.length / FREQUENT).map((excess) => (Math.sqrt(excess) + 1) / excess);
  const inputs = new Float32Array(rows * WIDTH).map(() => (random() - 0.5) / WIDTH);
  const outputs = new Float32Array(rows * WIDTH);
  const [mean, change] = [new Float32Array(WIDTH), new Float32Array(WIDTH)];

  function guess(target: number, context: number[], rate: number): void {
    mean.fill(0);
    change.fill(0);
    for (const row of context)
      for (let at = 0; at < WIDTH; at++) mean[at]! += inputs[row * WIDTH + at]! / context.length;
    for (let draw = 0; draw <= NEGATIVES; draw++) {
      const row = draw === 0 ? target : noise[Math.floor(random() * noise.length)]!;
      if (draw > 0 && row === target) continue;
      let logit = 0;
      for (let at = 0; at < WIDTH; at++) logit += mean[at]! * outputs[row * WIDTH + at]!;
      const step = rate * (Number(draw === 0) - 1 / (1 + Math.exp(-logit)));
      for (let at = 0; at < WIDTH; at++) {
        change[at]! += step * outputs[row * WIDTH + at]!;
        outputs[row * WIDTH + at]! += step * mean[at]!;
      }
    }
    for (const row of context) for (let at = 0; at < WIDTH; at++) inputs[row * WIDTH + at]! += change[at]!;
  }

  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    shuffled(sentences, random).forEach((sentence, done) => {
      const rate = RATE * (1 - (epoch + done / sentences.length) / EPOCHS);
      const words = sentence.filter((row) => random() < kept[row]!);
      words.forEach((target, at) => {
        const reach = 1 + Math.floor(random() * WINDOW);
        const context = words.slice(Math.max(0, at - reach), at).concat(words.slice(at + 1, at + 1 + reach));
        if (context.length > 0) guess(target, context, rate);
      });
    });
  }
  return inputs;
}

/** On a small text all vectors share one large component, and their length depends on the text's. This removes both. */
function standardized(vectors: Float32Array, rows: number): Float32Array {
  const centre = new Float32Array(WIDTH);
  vectors.forEach((value, at) => (centre[at % WIDTH]! += value / rows));
  const centred = vectors.map((value, at) => value - centre[at % WIDTH]!);
  const deviation = Math.sqrt(centred.reduce((sum, value) => sum + value * value, 0) / centred.length);
  return centred.map((value) => (value * SPREAD) / (deviation || 1));
}

/** A table of at most `size` stems, with their word2vec vectors. */
export function word2vec(
  sentences: readonly Sentence[],
  size: number,
  random: Random,
): { table: StemTable; vectors: Values<Float32Array> } {
  const counts = new Map<string, number>();
  for (const stem of sentences.flatMap(stemsOf)) if (!stem.includes(' ')) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  const stems = ['UNK', ...mostFrequent(counts, size - 1, LEAST_COUNT)];
  const table = { stems: stems.join(' '), rows: stems.length, width: WIDTH };
  const data = standardized(learnVectors(sentences.map(stemReader(table)), table.rows, random), table.rows);
  return { table, vectors: { data, shape: [table.rows, WIDTH] } };
}
