import { calibrated, sigmoid, type Calibration } from '../../mining/calibration.js';
import type { Miner, TokenSpan } from '../../mining/miner.js';
import type { ModelParts } from '../../mining/model-folder.js';
import type { OpenNetwork } from '../../network/runner.js';
import type { Sentence } from '../../text/sentence.js';
import { inBatches } from '../batches.js';
import { RELATIONS } from '../parser/network.js';
import { loadParser, type Parse, type Parser } from '../parser/parser.js';
import { blocksOf, candidatesOf, removeOverlaps, scored } from './candidates.js';
import { regressorOf, type RegressorName, type Vectors } from './regressors.js';
import { stemReader, type StemTable } from './stems.js';

export interface CandidateConfig {
  regressor: RegressorName;
  table: StemTable;
  /** Null leaves the regressor's own scores. */
  calibration: Calibration | null;
  /** Remove overlaps by section 4.5's formula. Otherwise that is left to the caller, which does it greedily. */
  strictOverlaps: boolean;
}

/** A sentence's vectors, and its candidates. */
export interface Proposal extends Vectors {
  spans: TokenSpan[];
}

/** Candidates outweigh their sentences many times over, so only this many sentences' are held at once. */
const SENTENCES_AT_ONCE = 64;

export function proposer(table: StemTable): (sentence: Sentence, parse: Parse) => Proposal {
  const readStems = stemReader(table);
  return (sentence, { heads, relations }) => ({
    stems: readStems(sentence),
    relations: relations.map((name) => RELATIONS.indexOf(name)),
    spans: candidatesOf(blocksOf(heads), sentence.tokens),
  });
}

export const vectorsOf = ({ stems, relations }: Vectors, { start, end }: TokenSpan): Vectors => ({
  stems: stems.slice(start, end),
  relations: relations.slice(start, end),
});

export async function loadRegressor({ config, weights }: ModelParts<CandidateConfig>, open: OpenNetwork) {
  const regressor = regressorOf(config.regressor, config.table);
  const runner = await open(regressor, weights);
  return (candidates: readonly Vectors[]): Promise<number[]> =>
    inBatches(candidates, regressor.sizeOf, async (batch) =>
      Array.from((await runner.run(regressor.prepare(batch))).logit!.data, sigmoid),
    );
}

/** The paper's method `apply`: parse, propose runs of blocks, and score each with the regressor. */
export async function loadCandidateMiner(model: ModelParts, open: OpenNetwork, parser?: Parser): Promise<Miner> {
  const config = model.config as CandidateConfig;
  const { calibration, strictOverlaps } = config;
  const parse = parser ?? (await loadParser(open));
  const regress = await loadRegressor({ ...model, config }, open);
  const propose = proposer(config.table);

  async function mineSome(sentences: readonly Sentence[], threshold: number) {
    const proposals = (await parse(sentences)).map((own, at) => propose(sentences[at]!, own));
    const scores = await regress(
      proposals.flatMap((proposal) => proposal.spans.map((span) => vectorsOf(proposal, span))),
    );
    let next = 0;
    return proposals.map(({ spans }) => {
      const kept = spans
        .map((span) => scored(span, calibration ? calibrated(scores[next++]!, calibration) : scores[next++]!))
        .filter(({ score }) => score >= threshold);
      return strictOverlaps ? removeOverlaps(kept) : kept;
    });
  }

  return {
    async mine(sentences, threshold) {
      const found = [];
      for (let from = 0; from < sentences.length; from += SENTENCES_AT_ONCE) {
        found.push(...(await mineSome(sentences.slice(from, from + SENTENCES_AT_ONCE), threshold)));
      }
      return found;
    },
  };
}
