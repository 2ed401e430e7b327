import type { Sentence } from '../text/sentence.js';
import type { Candidate, TokenSpan } from './miner.js';

/** The most tokens that a miner sees at once. */
export const WINDOW = 120;
const STEP = 60;
/** Tokens of context before the first start that a later window answers for. */
const LEAD = 20;

export interface Window extends Sentence {
  offset: number;
  /** Each start belongs to one window, which has context on both its sides. */
  starts: TokenSpan;
}

export function windowsOf({ language, tokens }: Sentence): Window[] {
  const windows: Window[] = [];
  for (let offset = 0; ; offset += STEP) {
    const isLast = offset + WINDOW >= tokens.length;
    const starts = { start: offset && LEAD, end: isLast ? WINDOW : STEP + LEAD };
    windows.push({ language, tokens: tokens.slice(offset, offset + WINDOW), offset, starts });
    if (isLast) return windows;
  }
}

export const shifted = (span: TokenSpan, by: number): TokenSpan => ({ start: span.start + by, end: span.end + by });

/** The candidates that a window answers for, in the whole sentence's positions. */
export function fromWindow({ offset, starts }: Window, candidates: Candidate[]): Candidate[] {
  return candidates
    .filter(({ start }) => start >= starts.start && start < starts.end)
    .map((candidate) => ({
      ...candidate,
      ...shifted(candidate, offset),
      consequent: candidate.consequent && shifted(candidate.consequent, offset),
    }));
}
