import type { PieceEncoderConfig } from '../mining/piece-encoder.js';
import { pieceSplitter, SPECIAL_PIECES, type PieceVocabulary } from '../mining/pieces.js';
import type { Weights } from '../network/weights.js';
import type { Sentence } from '../text/sentence.js';
import { mostFrequent, wordCounts } from './vocabulary.js';

export interface PieceModel {
  config: PieceEncoderConfig;
  weights: Weights;
}

export interface Pruning {
  /** Text like that which the model will read, by which the vocabulary is pruned to `pieces`. */
  sentences: readonly Sentence[];
  pieces: number;
  /** The text keeps its capitals, so pieces that have them are worth a row. */
  capitals?: boolean;
  /** Keep only this many of the lowest layers. */
  layers?: number | undefined;
}

/** The rows to keep: the special pieces, single letters so that any word can be spelt, and the pieces most used. */
function piecesToKeep(vocabulary: PieceVocabulary, { sentences, pieces: size, capitals }: Pruning): number[] {
  const split = pieceSplitter(vocabulary);
  const counts = new Map<number, number>();
  vocabulary.forEach(([piece], id) => {
    if (id <= SPECIAL_PIECES.unknown || /^▁?[ -@[-~ß-ÿœ€£¿¡]?$/.test(piece)) counts.set(id, Infinity);
    // Room that the sentences leave goes to pieces in our alphabet that the encoder saw most.
    else if (/^▁?[a-zà-ü]+$/.test(capitals ? piece.toLowerCase() : piece)) counts.set(id, 1 / id);
  });
  for (const [word, { count }] of wordCounts(sentences))
    for (const id of split(word)) counts.set(id, (counts.get(id) ?? 0) + count);
  return mostFrequent(counts, size).sort((a, b) => a - b);
}

/** Cuts a transformer down to its lowest layers and its most useful pieces. */
export function pruned({ config, weights }: PieceModel, pruning: Pruning): PieceModel {
  const { vocabulary, transformer } = config;
  const { width } = transformer;
  const layers = Math.min(pruning.layers ?? Infinity, transformer.layers);
  const kept = new Map([...weights].filter(([name]) => !(Number(/^encoder\.layer\.(\d+)/.exec(name)?.[1]) >= layers)));

  const ids = pruning.pieces === Infinity ? [...vocabulary.keys()] : piecesToKeep(vocabulary, pruning);
  const table = weights.get('embeddings.word_embeddings.weight')!.data;
  const data = new Float32Array(ids.length * width);
  ids.forEach((id, row) => data.set(table.subarray(id * width, (id + 1) * width), row * width));
  kept.set('embeddings.word_embeddings.weight', { data, shape: [ids.length, width] });

  return {
    weights: kept,
    config: {
      type: 'pieces',
      vocabulary: ids.map((id) => [vocabulary[id]![0], Number(vocabulary[id]![1].toFixed(2))]),
      transformer: { ...transformer, pieces: ids.length, layers },
    },
  };
}
