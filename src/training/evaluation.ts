import { annotateTexts } from '../mining/annotate.js';
import type { Condition, Span } from '../mining/annotation.js';
import type { Miner } from '../mining/miner.js';
import { codePointOffsets } from '../text/offsets.js';
import type { LabelledCondition, LabelledText } from './corpus.js';

export type Predicted = Pick<Condition, 'start' | 'end' | 'score' | 'kind'> & { consequent: Span | null };

/** A labelled condition, a predicted one, or a pair of them that share at least half of their joint words. */
export interface Outcome {
  text: LabelledText;
  expected: LabelledCondition | null;
  found: Predicted | null;
  isExact: boolean;
  /** Null unless paired and the label has a kind. */
  described: { kind: boolean; consequent: boolean } | null;
}

export interface Scores {
  conditions: number;
  precision: number;
  recall: number;
  overlap: number;
  exact: number;
  kind: number | null;
  consequent: number | null;
}

/** Compares spans by their words: the share of the words in either that are in both. */
function wordOverlap(text: string): (a: Span | null | undefined, b: Span | null | undefined) => number {
  const point = codePointOffsets(text);
  const words = [...text.matchAll(/[\p{L}\p{N}_]+/gu)].map(
    ({ index, 0: word }) => [point(index), point(index + word.length)] as const,
  );
  const rangeOf = (span: Span | null | undefined) => {
    const countWhile = (holds: (word: readonly [number, number]) => boolean) => words.findLastIndex(holds) + 1;
    return span
      ? ([countWhile(([, end]) => end <= span.start), countWhile(([start]) => start < span.end)] as const)
      : ([0, 0] as const);
  };
  return (a, b) => {
    const [[aFrom, aTo], [bFrom, bTo]] = [rangeOf(a), rangeOf(b)];
    const both = Math.max(0, Math.min(aTo, bTo) - Math.max(aFrom, bFrom));
    const either = aTo - aFrom + bTo - bFrom - both;
    return either ? both / either : 1;
  };
}

export function compare(text: LabelledText, predicted: readonly Predicted[]): Outcome[] {
  if (text.conditions.length + predicted.length === 0) return [];
  const overlap = wordOverlap(text.text);
  const free = new Set(predicted);
  const unpaired = { text, expected: null, found: null, isExact: false, described: null };
  const labelled = text.conditions.map((expected): Outcome => {
    const found = [...free].sort((a, b) => overlap(expected, b) - overlap(expected, a))[0];
    if (!found || overlap(expected, found) < 0.5) return { ...unpaired, expected };
    free.delete(found);
    const consequent = overlap(expected.consequent, found.consequent) >= 0.5;
    const described = expected.kind ? { kind: expected.kind === found.kind, consequent } : null;
    return { text, expected, found, isExact: overlap(expected, found) === 1, described };
  });
  return [...labelled, ...[...free].map((found) => ({ ...unpaired, found }))];
}

export function scoresOf(outcomes: readonly Outcome[]): Scores {
  const count = (holds: (outcome: Outcome) => unknown) => outcomes.filter(holds).length;
  const [expected, found] = [count((outcome) => outcome.expected), count((outcome) => outcome.found)];
  const paired = count((outcome) => outcome.expected && outcome.found);
  const described = count((outcome) => outcome.described);
  return {
    conditions: expected,
    precision: paired / Math.max(found, 1),
    recall: paired / Math.max(expected, 1),
    overlap: (2 * paired) / Math.max(expected + found, 1),
    exact: (2 * count((outcome) => outcome.isExact)) / Math.max(expected + found, 1),
    kind: described ? count((outcome) => outcome.described?.kind) / described : null,
    consequent: described ? count((outcome) => outcome.described?.consequent) / described : null,
  };
}

export function compareAll(
  texts: readonly LabelledText[],
  predictions: readonly Predicted[][],
  threshold = 0,
): Outcome[] {
  return texts.flatMap((text, at) =>
    compare(
      text,
      predictions[at]!.filter(({ score }) => score >= threshold),
    ),
  );
}

/** Every candidate that any threshold could keep. Raising the threshold only ever removes some. */
export async function predict(miner: Miner, texts: readonly LabelledText[]): Promise<Predicted[][]> {
  return (await annotateTexts(miner, texts, 0)).map(({ conditions }) => conditions);
}
