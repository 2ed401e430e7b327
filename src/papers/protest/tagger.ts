import { UserError } from '../../errors.js';
import type { Candidate, LoadMiner, Miner } from '../../mining/miner.js';
import type { ModelParts } from '../../mining/model-folder.js';
import { windowsOf } from '../../mining/windows.js';
import type { OpenNetwork } from '../../network/runner.js';
import type { Language } from '../../text/language.js';
import type { Sentence } from '../../text/sentence.js';
import { posteriorOf, type Chain } from './chain.js';

export interface TypedSentence extends Sentence {
  /** Each token as it was typed. BIO files have it; a miner is given lower case only. */
  typed?: string[];
}

/** Gives one result for each sentence, in order. A sentence may have any length but none. */
export type Reader<Result> = (sentences: readonly TypedSentence[]) => Promise<Result[]>;
export type Tagger = Reader<Chain>;
export type LoadTagger = (model: ModelParts, open: OpenNetwork) => Promise<Tagger>;

/** What every tagger's config has. */
export interface Labels {
  types: string[];
  /** The language of the BIO files that it was trained on, or null if it was trained on conditions. */
  bio: Language | null;
}

/** Starts less likely than this are not followed up. */
const LEAST_START = 0.02;
const [OPEN, INSIDE] = [1, 2];

/** Lets `read`, which gives one value for each token of a window, take sentences of any length. */
export function byWindows<Value>(read: (windows: Sentence[]) => Promise<Value[][]>): Reader<Value[]> {
  return async (sentences) => {
    const windows = sentences.map(windowsOf);
    const values = await read(windows.flat());
    let next = 0;
    return windows.map((own) => own.flatMap(({ starts }) => values[next++]!.slice(starts.start, starts.end)));
  };
}

/** For each likely start, its likeliest end. The score is the probability that a condition starts there. */
function candidatesOf(chain: Chain, { tokens }: Sentence): Candidate[] {
  const posterior = posteriorOf(chain);
  const chance = (at: number, tag: number) => posterior.marginals[at * chain.tags + tag]!;
  return tokens.flatMap(({ word }, start) => {
    if (word.isMark || chance(start, OPEN) < LEAST_START) return [];
    let [reached, best, end] = [1, -1, start + 1];
    for (let last = start; last < tokens.length && reached > best; last++) {
      const tag = last === start ? OPEN : INSIDE;
      const goesOn = last + 1 < tokens.length ? posterior.pair(last + 1, tag, INSIDE) / chance(last, tag) : 0;
      if (reached * (1 - goesOn) > best && !tokens[last]!.word.isMark) [best, end] = [reached * (1 - goesOn), last + 1];
      reached *= goesOn;
    }
    return { start, end, score: Math.min(chance(start, OPEN), 1), kind: null, consequent: null };
  });
}

export const minerOf = (tagger: Tagger): Miner => ({
  mine: async (sentences) => (await tagger(sentences)).map((chain, at) => candidatesOf(chain, sentences[at]!)),
});

export function asLoadMiner(load: LoadTagger): LoadMiner {
  return async (model, open) => {
    const { types, bio } = model.config as Labels;
    if (bio) {
      throw new UserError(
        `This model tags ${types.join(', ')} in BIO files and finds no conditions. Run it with "proviso evaluate --label-format bio".`,
      );
    }
    return minerOf(await load(model, open));
  };
}
