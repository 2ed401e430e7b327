import { maskOf } from '../../mining/batching.js';
import { MASK, type InputSpec, type Ops } from '../../network/network.js';
import type { Values } from '../../network/runner.js';
import type { Sentence } from '../../text/sentence.js';

export interface StemTable {
  /** One for each row, space-separated, as `language:stem`. The first is UNK, which stands for all others. */
  stems: string;
  width: number;
  rows: number;
}

export const STEM_WEIGHTS = 'stems.weight';

export const stemsOf = ({ language, tokens }: Sentence): string[] =>
  tokens.map(({ word }) => `${language}:${word.stem}`);

/** Gives each token's row of the table. */
export function stemReader({ stems }: Pick<StemTable, 'stems'>): (sentence: Sentence) => number[] {
  const rows = new Map(stems.split(' ').map((stem, row) => [stem, row]));
  return (sentence) => stemsOf(sentence).map((stem) => rows.get(stem) ?? 0);
}

export function stemInputs(time: number | 'time'): Record<'stems' | 'mask', InputSpec> {
  return { stems: { type: 'int32', shape: ['batch', time, 1] }, mask: { ...MASK, shape: ['batch', time, 1] } };
}

export function prepareStems(batch: readonly number[][], time: number): Record<'stems' | 'mask', Values> {
  const data = new Int32Array(batch.length * time);
  batch.forEach((rows, at) => data.set(rows, at * time));
  return {
    stems: { data, shape: [batch.length, time, 1] },
    mask: maskOf(
      batch.map(({ length }) => length),
      time,
    ),
  };
}

export const embedStems = <T>(ops: Ops<T>, stems: T, { rows, width }: StemTable): T =>
  ops.embed(stems, 'stems', rows, width);
