import type { Candidate, TokenSpan } from '../../mining/miner.js';
import type { Token } from '../../text/tokens.js';

/** The paper's η. */
export const LONGEST_CANDIDATE = 50;

/** Each token's depth in the paper's sense: the distance to its deepest leaf. */
function depthsOf(heads: readonly number[]): number[] {
  const depths = heads.map(() => 0);
  heads.forEach((first, at) => {
    for (let head = first, depth = depths[at]! + 1; head >= 0 && depths[head]! < depth; head = heads[head]!) {
      depths[head] = depth++;
    }
  });
  return depths;
}

/**
 * Section 4.2. A subtree of depth two is a block; of the rest, each head with its leaves is; and a block with a hole is
 * split. The whole tree never counts as a subtree of depth two, or no short sentence would have a candidate but itself.
 */
export function blocksOf(heads: readonly number[]): TokenSpan[] {
  const depths = depthsOf(heads);
  function topOf(at: number): number {
    const head = heads[at]!;
    if (head < 0) return at;
    return depths[at] === 0 || (depths[head] === 2 && heads[head]! >= 0) ? topOf(head) : at;
  }
  const blocks: TokenSpan[] = [];
  heads.forEach((_, at) => {
    if (at > 0 && topOf(at) === topOf(at - 1)) blocks.at(-1)!.end++;
    else blocks.push({ start: at, end: at + 1 });
  });
  return blocks;
}

/** The span without the punctuation at its ends. It may be empty. */
export function trimmed({ start, end }: TokenSpan, tokens: readonly Token[]): TokenSpan {
  while (start < end && tokens[start]!.word.isMark) start++;
  while (start < end && tokens[end - 1]!.word.isMark) end--;
  return { start, end };
}

/** Every run of blocks, of two to η tokens. Runs that differ only by punctuation at their ends are one candidate. */
export function candidatesOf(blocks: readonly TokenSpan[], tokens: readonly Token[]): TokenSpan[] {
  const worded = blocks.map((block) => trimmed(block, tokens)).filter(({ start, end }) => start < end);
  return worded
    .flatMap(({ start }, first) => worded.slice(first).map(({ end }) => ({ start, end })))
    .filter(({ start, end }) => end - start > 1 && end - start <= LONGEST_CANDIDATE);
}

/** The weight of the tokens of `label` that are in `span`: 1 for the label's first, 1/2 for its second, and so on. */
function match(span: TokenSpan, label: TokenSpan): number {
  let sum = 0;
  for (let at = Math.max(span.start, label.start); at < Math.min(span.end, label.end); at++) {
    sum += 1 / (at - label.start + 1);
  }
  return sum;
}

/** Section 4.3: an F1 score against the nearest label, in which a label's first tokens count most. */
export function matchingScore(candidate: TokenSpan, labels: readonly TokenSpan[]): number {
  const against = (label: TokenSpan) =>
    (2 * match(candidate, label)) / (match(candidate, candidate) + match(label, label));
  return Math.max(0, ...labels.map(against));
}

/** Section 4.5: drops each candidate that overlaps a better one, even if that one is dropped too. */
export function removeOverlaps(candidates: readonly Candidate[]): Candidate[] {
  const best: number[] = [];
  for (const { start, end, score } of candidates) {
    for (let at = start; at < end; at++) best[at] = Math.max(best[at] ?? 0, score);
  }
  return candidates.filter(({ start, end, score }) => score >= Math.max(...best.slice(start, end)));
}

/** These systems find neither kinds nor consequents. */
export const scored = (span: TokenSpan, score: number): Candidate => ({ ...span, score, kind: null, consequent: null });
