import type { Candidate, LoadMiner } from '../../mining/miner.js';
import type { Network } from '../../network/network.js';
import type { Token } from '../../text/tokens.js';
import { inBatches } from '../batches.js';
import { scored, trimmed } from './candidates.js';
import { embedStems, prepareStems, stemInputs, stemReader, type StemTable } from './stems.js';

export const IOB = { outside: 0, begin: 1, inside: 2 };
const CLASSES = 3;
const UNITS = 50;

export interface TaggerConfig {
  directions: 1 | 2;
  table: StemTable;
  /** A token is part of a condition if it is at least this likely to be. */
  leastInside: number;
}

/** Section 5.3's neural baselines: two recurrent layers, the paper's encoder and decoder, and a tag for each token. */
export function taggerNetwork({ directions, table }: TaggerConfig): Network<string, 'logits'> {
  return {
    name: 'tagger',
    inputs: stemInputs('time'),
    build(ops, { stems, mask }) {
      const states = ['encoder', 'decoder'].reduce(
        (x, name) => ops.recurrent(ops.dropout(x, 0.15), mask!, name, 'gru', UNITS, directions),
        embedStems(ops, stems!, table),
      );
      return { logits: ops.dense(ops.dropout(states, 0.2), 'output', CLASSES) };
    },
  };
}

/** Reads spans off the tags' logits. A span scores the mean chance that its tokens are part of a condition. */
export function decodeTags(logits: Float32Array, tokens: readonly Token[], leastInside: number): Candidate[] {
  const runs: { start: number; end: number; sum: number }[] = [];
  tokens.forEach((_, at) => {
    const odds = (tag: number) => Math.exp(logits[at * CLASSES + tag]! - logits[at * CLASSES + IOB.outside]!);
    const chance = 1 - 1 / (1 + odds(IOB.begin) + odds(IOB.inside));
    if (chance < leastInside) return;
    if (runs.at(-1)?.end !== at || odds(IOB.begin) > odds(IOB.inside)) runs.push({ start: at, end: at, sum: 0 });
    runs.at(-1)!.end++;
    runs.at(-1)!.sum += chance;
  });
  return runs
    .map((run) => scored(trimmed(run, tokens), run.sum / (run.end - run.start)))
    .filter(({ start, end }) => start < end);
}

export const loadTagger: LoadMiner = async (model, open) => {
  const config = model.config as TaggerConfig;
  const runner = await open(taggerNetwork(config), model.weights);
  const readStems = stemReader(config.table);
  return {
    mine: (sentences) =>
      inBatches(
        sentences,
        ({ tokens }) => tokens.length,
        async (batch) => {
          const time = batch.at(-1)!.tokens.length;
          const { data } = (await runner.run(prepareStems(batch.map(readStems), time))).logits!;
          return batch.map(({ tokens }, row) =>
            decodeTags(data.subarray(row * time * CLASSES), tokens, config.leastInside),
          );
        },
      ),
  };
};
