import { blockStack, type BlockStack } from '../network/layers.js';
import { MASK } from '../network/network.js';
import type { Language } from '../text/language.js';
import { withoutAccents, type Word } from '../text/word.js';
import { CHEAP_PADDING, maskOf } from './batching.js';
import type { Encoder } from './encoder.js';

export interface WordEncoderConfig extends BlockStack {
  type: 'words';
  /** One feature for each row of the embedding table, space-separated. The first row stands for all others. */
  features: string;
  embedding: number;
}

const FEATURES = 5;
const SLOTS = 2 ** 17;

/** Only the stem depends on the language, so a wrongly detected language costs little. */
export function featuresOf({ form, stem }: Word, language: Language): string[] {
  const shape = form.replace(/\d/g, '0');
  const bare = withoutAccents(shape);
  return [
    `=${shape}`,
    `${language}:${withoutAccents(stem)}`,
    `<${bare.slice(0, 4)}`,
    `>${bare.slice(-3)}`,
    `>${shape.slice(-2)}>`,
  ];
}

/** The encoder of `fast`: summed feature embeddings under convolutions and a GRU. */
export function wordEncoder(config: WordEncoderConfig): Encoder {
  const rows = new Map<string, number>();
  config.features.split(' ').forEach((feature, row) => rows.set(feature, row));
  // Each slot holds a word's serial and then its rows. A Map from words to arrays took a tenth of the miner's time.
  const known = new Int32Array(SLOTS * (FEATURES + 1));
  function slotOf(word: Word, language: Language): number {
    const slot = (word.serial & (SLOTS - 1)) * (FEATURES + 1);
    if (known[slot] !== word.serial) {
      known.set([word.serial, ...featuresOf(word, language).map((feature) => rows.get(feature) ?? 0)], slot);
    }
    return slot;
  }
  return {
    inputs: { features: { type: 'int32', shape: ['batch', 'time', FEATURES] }, mask: MASK },
    width: config.width,
    padding: CHEAP_PADDING,
    sizeOf: ({ tokens }) => tokens.length,
    encode(ops, { features, mask }) {
      const embedded = ops.dropout(ops.embed(features!, 'words', rows.size, config.embedding), config.dropout);
      const projected =
        config.embedding === config.width ? embedded : ops.dense(embedded, 'words.projection', config.width);
      return blockStack(ops, projected, mask!, 'words', config);
    },
    prepare(sentences) {
      const mask = maskOf(sentences.map(({ tokens }) => tokens.length));
      const time = mask.shape[1]!;
      const data = new Int32Array(sentences.length * time * FEATURES);
      sentences.forEach(({ tokens, language }, row) => {
        let at = row * time * FEATURES;
        for (const { word } of tokens) {
          const slot = slotOf(word, language);
          for (let feature = 1; feature <= FEATURES; feature++) data[at++] = known[slot + feature]!;
        }
      });
      return { features: { data, shape: [sentences.length, time, FEATURES] }, mask };
    },
  };
}
