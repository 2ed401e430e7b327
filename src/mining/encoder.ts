import type { InputSpec, Ops } from '../network/network.js';
import type { Values } from '../network/runner.js';
import type { Sentence } from '../text/sentence.js';

/** Turns each token of a sentence into a state that knows its context. */
export interface Encoder {
  /** Among them is `mask`, over the tokens. */
  inputs: Record<string, InputSpec>;
  /** [batch, time, width] */
  encode<T>(ops: Ops<T>, inputs: Record<string, T>): T;
  width: number;
  /** The positions that a sentence takes up in a batch. */
  sizeOf(this: void, sentence: Sentence): number;
  /** The most padding that a batch should have when serving. It is 0 where padding would change a sentence's states. */
  padding: number;
  prepare(sentences: readonly Sentence[]): Record<string, Values>;
}
