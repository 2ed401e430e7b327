import type { Candidate } from './miner.js';

/** Keeps the candidates that reach the threshold and overlap no better one that was kept, in text order. */
export function selectCandidates(candidates: Candidate[], threshold: number): Candidate[] {
  const taken: boolean[] = [];
  const kept: Candidate[] = [];
  for (const candidate of candidates.filter(({ score }) => score >= threshold).sort((a, b) => b.score - a.score)) {
    let position = candidate.start;
    while (position < candidate.end && !taken[position]) position++;
    if (position < candidate.end) continue;
    while (position > candidate.start) taken[--position] = true;
    kept.push(candidate);
  }
  return kept.sort((a, b) => a.start - b.start);
}
