import type { Token } from '../text/tokens.js';
import { KINDS } from './annotation.js';
import type { Candidate, TokenSpan } from './miner.js';
import { CHANNEL, CHANNELS } from './span-heads.js';

/** A likely start, with the span network's logits for it: [tokens, CHANNELS]. */
export interface Opening {
  start: number;
  probability: number;
  logits: Float32Array;
}

/** The probability of each last token. */
function endings({ start, logits }: Opening, tokens: Token[]): number[] {
  const scores = tokens.map(({ word }, last) =>
    last < start || word.isMark ? -Infinity : logits[last * CHANNELS + CHANNEL.end]!,
  );
  const best = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - best));
  const total = odds.reduce((sum, value) => sum + value);
  return odds.map((value) => value / total);
}

/** The best stretch on either side of the condition, unless having none is more likely. */
function consequentOf(logits: Float32Array, tokens: Token[], condition: TokenSpan): TokenSpan | null {
  let best: TokenSpan | null = null;
  let bestScore = logits[(condition.end - 1) * CHANNELS + CHANNEL.noConsequent]!;
  let start = 0;
  let startScore = -Infinity;
  for (let token = 0; token < tokens.length; token++) {
    if (token >= condition.start && token < condition.end) startScore = -Infinity;
    else if (!tokens[token]!.word.isMark) {
      const opens = logits[token * CHANNELS + CHANNEL.consequentStart]!;
      if (opens > startScore) [start, startScore] = [token, opens];
      const score = startScore + logits[token * CHANNELS + CHANNEL.consequentEnd]!;
      if (score > bestScore) [best, bestScore] = [{ start, end: token + 1 }, score];
    }
  }
  return best;
}

function sharesHalf(a: TokenSpan, start: number, end: number): boolean {
  return 2 * (Math.min(a.end, end) - Math.max(a.start, start)) >= Math.max(a.end, end) - Math.min(a.start, start);
}

/**
 * One sentence's candidates. Of spans that share half their tokens, such as "only if it rains" and "if it rains", the
 * likeliest is kept, and its score is the probability of them all.
 */
export function decodeSpans(openings: Opening[], tokens: Token[]): Candidate[] {
  const spans = openings.map((opening) => {
    const ends = endings(opening, tokens);
    const likeliest = Math.max(...ends);
    return {
      opening,
      ends,
      start: opening.start,
      end: ends.indexOf(likeliest) + 1,
      exact: opening.probability * likeliest,
    };
  });
  const candidates: Candidate[] = [];
  for (const span of spans.toSorted((a, b) => b.exact - a.exact)) {
    const { start, end, opening } = span;
    if (candidates.some((kept) => sharesHalf(kept, start, end))) continue;
    // The starts' probabilities are independent, so they combine as "at least one of them".
    let none = 1;
    for (const other of spans) {
      const share = other.ends.reduce(
        (sum, p, last) => (p > 0 && sharesHalf(span, other.start, last + 1) ? sum + p : sum),
        0,
      );
      none *= 1 - other.opening.probability * share;
    }
    const kinds = opening.logits.subarray((end - 1) * CHANNELS + CHANNEL.kinds, end * CHANNELS);
    const kind = KINDS[kinds.indexOf(Math.max(...kinds))]!;
    candidates.push({ start, end, score: 1 - none, kind, consequent: consequentOf(opening.logits, tokens, span) });
  }
  return candidates;
}
