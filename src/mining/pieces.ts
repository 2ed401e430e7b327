import * as tokenizers from '@huggingface/tokenizers';
import type { Word } from '../text/word.js';

/** A SentencePiece vocabulary as XLM-RoBERTa has it: each piece with its log probability, the special ones first. */
export type PieceVocabulary = [piece: string, score: number][];

export const SPECIAL_PIECES = { open: 0, padding: 1, close: 2, unknown: 3 };
/** With this many for each word, a full window fits the encoder's 512 positions. */
const MOST_PIECES = 4;

// The package's own declarations do not resolve under Node's module rules.
const { Unigram } = tokenizers as unknown as {
  Unigram: new (
    config: { vocab: PieceVocabulary; unk_id: number },
    close: string,
  ) => { tokenize(text: string): string[]; tokens_to_ids: Map<string, number> };
};

/** Splits a word into the ids of one to four pieces. */
export function pieceSplitter(vocab: PieceVocabulary): (word: Pick<Word, 'form' | 'isMark'>) => number[] {
  const model = new Unigram({ vocab, unk_id: SPECIAL_PIECES.unknown }, '</s>');
  return ({ form, isMark }) => {
    const spelling = form === '…' ? '...' : form;
    const pieces = model.tokenize(isMark && form !== '(' ? spelling : `▁${spelling}`);
    // A long word keeps its ending, which carries its grammar.
    pieces.splice(MOST_PIECES - 1, pieces.length - MOST_PIECES);
    return pieces.map((piece) => model.tokens_to_ids.get(piece) ?? SPECIAL_PIECES.unknown);
  };
}
