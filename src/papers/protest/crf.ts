import type { ModelParts } from '../../mining/model-folder.js';
import { floatWeight } from '../../network/weights.js';
import { tagCount, type Chain } from './chain.js';
import { forEachGram, loadColumnReader, WINDOW, windowsHolding, type Columns } from './crf-features.js';
import { asLoadMiner, type Labels, type LoadTagger, type Reader, type Tagger } from './tagger.js';

export interface CrfConfig extends Labels {
  /** One for each row of the weight `grams`, which is [gram, place in the window × tag]. */
  grams: string[];
  /** The penalties that the random search chose. */
  c1: number;
  c2: number;
}

/** A sentence's features as triples: where a run of weights starts, the emission it is added to first, its length. */
export type Runs = Int32Array;

/** `offsets` says where each known gram's weights start: one for each tag of each token whose window holds it. */
export function runsOf(columns: Columns, offsets: Map<string, number>, tags: number): Runs {
  const runs: number[] = [];
  forEachGram(columns, (gram, first) => {
    const offset = offsets.get(gram);
    if (offset === undefined) return;
    const [from, to] = [Math.max(first, 0), Math.min(first + windowsHolding(gram), columns[0]!.length)];
    runs.push(offset + (from - first) * tags, from * tags, (to - from) * tags);
  });
  return Int32Array.from(runs);
}

export function addEmissions(emissions: Float64Array, runs: Runs, weights: Float64Array): void {
  for (let run = 0; run < runs.length; run += 3) {
    const end = runs[run]! + runs[run + 2]!;
    for (let from = runs[run]!, to = runs[run + 1]!; from < end; from++, to++) emissions[to]! += weights[from]!;
  }
}

export function crfTagger({ config, weights }: ModelParts<CrfConfig>, read: Reader<Columns>): Tagger {
  const tags = tagCount(config.types);
  const offsets = new Map(config.grams.map((gram, row) => [gram, row * WINDOW * tags]));
  const table = new Float64Array(floatWeight(weights, 'grams').data);
  const transitions = floatWeight(weights, 'transitions').data;
  return async (sentences) =>
    (await read(sentences)).map((columns): Chain => {
      const emissions = new Float64Array(columns[0]!.length * tags);
      addEmissions(emissions, runsOf(columns, offsets, tags), table);
      return { tags, emissions, transitions };
    });
}

export const loadTagger: LoadTagger = async (model, open) =>
  crfTagger(model as ModelParts<CrfConfig>, await loadColumnReader(open));

export const loadCrf = asLoadMiner(loadTagger);
