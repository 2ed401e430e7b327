import type { RankerConfig } from '../mining/ranker.js';
import type { WordEncoderConfig } from '../mining/word-encoder.js';
import type { TensorFlow } from '../network/tensorflow.js';
import type { Weights } from '../network/weights.js';
import type { Sentence } from '../text/sentence.js';
import { DEFAULT_ENCODER, loadPretrained } from './pretrained.js';
import type { TrainSettings } from './trainer.js';
import { chooseFeatures } from './vocabulary.js';
import { pretrainedVectors } from './word-vectors.js';

/** What differs between the span rankers: how they start, and how they learn best. */
export interface Recipe {
  epochs: number;
  batchTokens: number;
  learningRate: number;
  create(
    tf: TensorFlow,
    sentences: Sentence[],
    settings: TrainSettings,
  ): Promise<Pick<RankerConfig, 'encoder' | 'head'> & { weights: Weights }>;
  /** A weight's learning rate, as a multiple of `learningRate`. */
  paceOf(name: string, config: RankerConfig, settings: TrainSettings): number;
}

export const FAST: Recipe = {
  epochs: 12,
  batchTokens: 1500,
  learningRate: 3e-3,
  async create(tf, sentences, { vocabulary = 72_000, encoder: source }) {
    const features = chooseFeatures(sentences, vocabulary);
    const encoder: WordEncoderConfig = {
      type: 'words',
      features,
      embedding: 96,
      width: 96,
      blocks: [1, 2, 'gru', 1],
      dropout: 0.1,
    };
    const weights: Weights = new Map();
    if (source !== undefined) weights.set('words.weight', await pretrainedVectors(tf, source, encoder, sentences));
    return { encoder, head: { states: 96, width: 96, blocks: [1, 2], dropout: 0.1 }, weights };
  },
  paceOf: () => 1,
};

export const ACCURATE: Recipe = {
  epochs: 4,
  batchTokens: 1000,
  learningRate: 1.5e-4,
  async create(_tf, sentences, { encoder = DEFAULT_ENCODER, vocabulary = 23_000, layers }) {
    const { config, weights } = await loadPretrained({ source: encoder, sentences, pieces: vocabulary, layers });
    return { encoder: config, head: { states: 192, width: 128, blocks: [1, 2, 1], dropout: 0.1 }, weights };
  },
  paceOf(name, { encoder }, { frozenLayers = 0 }) {
    if (/^(head|imitation)\./.test(name) || encoder.type !== 'pieces') return 8;
    const depth = name.startsWith('embeddings.') ? 0 : Number(name.split('.')[2]) + 1;
    // Lower layers know general things, and should change least.
    return frozenLayers > 0 && depth <= frozenLayers ? 0 : 0.92 ** (encoder.transformer.layers - depth);
  },
};
