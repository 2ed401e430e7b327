import { MASK, type InputSpec } from '../network/network.js';
import { transformer, type TransformerShape } from '../network/transformer.js';
import { memoize } from '../text/memo.js';
import type { Sentence } from '../text/sentence.js';
import { WORDS_CACHED, type Word } from '../text/word.js';
import { maskOf } from './batching.js';
import type { Encoder } from './encoder.js';
import { pieceSplitter, SPECIAL_PIECES, type PieceVocabulary } from './pieces.js';

export interface PieceEncoderConfig {
  type: 'pieces';
  vocabulary: PieceVocabulary;
  transformer: TransformerShape;
}

const SIZE_STEP = 4;

/** The encoder of `accurate`: a pretrained transformer over word pieces, averaged for each token. */
export function pieceEncoder(config: PieceEncoderConfig): Encoder {
  const piecesOf = memoize<Word, number[]>(WORDS_CACHED, pieceSplitter(config.vocabulary));
  const count = ({ tokens }: Sentence) => tokens.reduce((sum, { word }) => sum + piecesOf(word).length, 2);
  const sizeOf = (sentence: Sentence) => Math.ceil(count(sentence) / SIZE_STEP) * SIZE_STEP;
  const overPieces = (type: InputSpec['type']) => ({ type, shape: ['batch', 'pieces', 1] });
  return {
    inputs: {
      pieces: overPieces('int32'),
      positions: overPieces('int32'),
      pieceMask: overPieces('float32'),
      pooling: { type: 'float32', shape: ['batch', 'time', 'pieces'] },
      mask: MASK,
    },
    width: config.transformer.width,
    // Padding changes the last bit of attention's sums, and rounding to 8 bits would magnify that.
    padding: 0,
    sizeOf,
    encode(ops, { pieces, positions, pieceMask, pooling }) {
      return ops.matmul(
        pooling!,
        transformer(ops, { pieces: pieces!, positions: positions!, mask: pieceMask! }, config.transformer),
      );
    },
    prepare(sentences) {
      const mask = maskOf(sentences.map(({ tokens }) => tokens.length));
      const [batch, time, size] = [sentences.length, mask.shape[1]!, Math.max(...sentences.map(sizeOf))];
      const pieces = new Int32Array(batch * size).fill(SPECIAL_PIECES.padding);
      const pooling = new Float32Array(batch * time * size);
      sentences.forEach(({ tokens }, row) => {
        let at = 1;
        tokens.forEach(({ word }, token) => {
          const own = piecesOf(word);
          const weights = (row * time + token) * size + at;
          pooling.fill(1 / own.length, weights, weights + own.length);
          pieces.set(own, row * size + at);
          at += own.length;
        });
        pieces[row * size] = SPECIAL_PIECES.open;
        pieces[row * size + at] = SPECIAL_PIECES.close;
      });
      return {
        pieces: { data: pieces, shape: [batch, size, 1] },
        positions: { data: pieces.map((_, at) => at % size), shape: [batch, size, 1] },
        pieceMask: maskOf(sentences.map(count), size),
        pooling: { data: pooling, shape: [batch, time, size] },
        mask,
      };
    },
  };
}
