import { batchesBySize, maskOf } from '../../mining/batching.js';
import type { ModelParts } from '../../mining/model-folder.js';
import { pieceEncoder, type PieceEncoderConfig } from '../../mining/piece-encoder.js';
import { MASK, type Network } from '../../network/network.js';
import type { OpenNetwork, Values } from '../../network/runner.js';
import type { StoredWeights } from '../../network/weights.js';
import type { Sentence } from '../../text/sentence.js';
import { inBatches } from '../batches.js';
import { tagCount, wellFormed } from './chain.js';
import { asLoadMiner, byWindows, type Labels, type LoadTagger, type Reader } from './tagger.js';
import type { Tagger, TypedSentence } from './tagger.js';

export interface BilstmConfig extends Labels {
  encoder: PieceEncoderConfig;
  /** In each direction of each layer. */
  units: number;
}

/** One vector for each token of a sentence. */
export type Embedded = Float32Array[];

const DROPOUT = 0.2;
const ENCODER_BATCH = 512;
const LONGEST_WORD = 40;

export function bilstmNetwork({ encoder, units, types }: BilstmConfig): Network<'embedded' | 'mask', 'logits'> {
  return {
    name: 'residual-bilstm',
    inputs: { embedded: { type: 'float32', shape: ['batch', 'time', encoder.transformer.width] }, mask: MASK },
    build(ops, { embedded, mask }) {
      const layer = (x: typeof mask, name: string) =>
        ops.recurrent(ops.dropout(x, DROPOUT), mask, name, 'lstm', units, 2);
      const first = layer(embedded, 'tagger.first');
      return { logits: ops.dense(ops.add(first, layer(first, 'tagger.second')), 'tagger.tags', tagCount(types)) };
    },
  };
}

export function prepareEmbedded(batch: readonly Embedded[]): Record<'embedded' | 'mask', Values> {
  const mask = maskOf(batch.map(({ length }) => length));
  const [time, width] = [mask.shape[1]!, batch[0]![0]!.length];
  const data = new Float32Array(batch.length * time * width);
  batch.forEach((vectors, row) => vectors.forEach((vector, at) => data.set(vector, (row * time + at) * width)));
  return { embedded: { data, shape: [batch.length, time, width] }, mask };
}

/** The encoder was trained on text with capitals, which say much about names. */
export function withCapitals({ language, tokens, typed }: TypedSentence): Sentence {
  const cased = tokens.map((token, at) => {
    const form = typed?.[at]!.slice(0, LONGEST_WORD).normalize('NFKC');
    const differs = form !== undefined && form !== token.word.form && /\p{Lu}/u.test(form) && token.word.stem !== 'URL';
    return differs ? { ...token, word: { ...token.word, form } } : token;
  });
  return { language, tokens: cased };
}

/** The frozen encoder, in ELMo's place. */
export async function loadEmbedder(
  config: PieceEncoderConfig,
  weights: StoredWeights,
  open: OpenNetwork,
): Promise<Reader<Embedded>> {
  const encoder = pieceEncoder(config);
  const network: Network = {
    name: 'embedder',
    inputs: encoder.inputs,
    build: (ops, inputs) => ({ states: encoder.encode(ops, inputs) }),
  };
  const runner = await open(network, weights);
  const { width, padding } = encoder;
  const embed = byWindows(async (windows) => {
    const vectors = new Map<Sentence, Embedded>();
    for (const batch of batchesBySize(windows, encoder.sizeOf, { positions: ENCODER_BATCH, padding })) {
      const { data, shape } = (await runner.run(encoder.prepare(batch))).states!;
      const vectorAt = (position: number) => data.subarray(position * width, (position + 1) * width);
      batch.forEach((window, row) =>
        vectors.set(
          window,
          window.tokens.map((_, at) => vectorAt(row * shape[1]! + at)),
        ),
      );
    }
    return windows.map((window) => vectors.get(window)!);
  });
  return (sentences) => embed(sentences.map(withCapitals));
}

export async function bilstmTagger(
  { config, weights }: ModelParts<BilstmConfig>,
  embed: Reader<Embedded>,
  open: OpenNetwork,
): Promise<Tagger> {
  const runner = await open(bilstmNetwork(config), weights);
  const tags = tagCount(config.types);
  const transitions = wellFormed(tags);
  return async (sentences) =>
    inBatches(
      await embed(sentences),
      ({ length }) => length,
      async (batch) => {
        const { data, shape } = (await runner.run(prepareEmbedded(batch))).logits!;
        return batch.map(({ length }, row) => {
          const from = row * shape[1]! * tags;
          return { tags, transitions, emissions: data.subarray(from, from + length * tags) };
        });
      },
    );
}

export const loadTagger: LoadTagger = async (parts, open) => {
  const model = parts as ModelParts<BilstmConfig>;
  return bilstmTagger(model, await loadEmbedder(model.config.encoder, model.weights, open), open);
};

export const loadResidualBilstm = asLoadMiner(loadTagger);
