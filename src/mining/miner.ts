import type { OpenNetwork } from '../network/runner.js';
import type { Sentence } from '../text/sentence.js';
import type { Kind } from './annotation.js';
import type { ModelParts } from './model-folder.js';

/** Token positions in one sentence, end exclusive. */
export interface TokenSpan {
  start: number;
  end: number;
}

export interface Candidate extends TokenSpan {
  score: number;
  kind: Kind | null;
  consequent: TokenSpan | null;
}

/** A system that finds conditions in sentences. Text handling, windows, thresholds and overlaps are the caller's. */
export interface Miner {
  /**
   * Proposes and scores spans for each sentence, in the order given. No sentence is empty or longer than a window.
   * Candidates may overlap, and those under `threshold` may be left out. A sentence's result does not depend on the
   * others. Calls may overlap in time.
   */
  mine(sentences: readonly Sentence[], threshold: number): Promise<Candidate[][]>;
}

/** Builds a system's miner from its model folder. `open` decides the runtime and the device. */
export type LoadMiner = (model: ModelParts, open: OpenNetwork) => Promise<Miner>;
