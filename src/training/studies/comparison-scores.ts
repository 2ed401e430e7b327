import { macroF1, ratesOf, totalOf, type Rates } from '../protest/entities.js';
import type { Comparison, Run } from './comparison.js';
import type { Domain } from './folds.js';
import { rankSystems, type Ranking } from './ranking.js';
import { mean } from './statistics.js';

export interface SystemScores extends Rates {
  system: string;
  /** By language or entity type. */
  groups: Record<string, Rates>;
  /** F1 by the other measures: `macro` for BIO files; `exact` and fixed thresholds for conditions. */
  others: Record<string, number>;
  /** F1 in each block of the ranking. */
  blocks: number[];
}

export interface DomainScores {
  domain: Domain;
  /** Labelled spans by group, over all folds. */
  expected: Record<string, number>;
  systems: SystemScores[];
  ranking: Ranking | null;
}

type Tallies = (Run['tallies'][number] & Pick<Run, 'system' | 'fold'>)[];

const distinct = <Value>(values: Value[]) => [...new Set(values)];

/**
 * Counts are added up over the folds. Conditions are then averaged over the languages, and each language in each fold is
 * a block of the ranking, as in the paper. Entities are added up over the types, as conlleval does, and a fold is a block.
 */
function scoreDomain(domain: Domain, systems: string[], tallies: Tallies, isBio: boolean): DomainScores {
  const labelled = tallies.filter(({ expected }) => expected > 0);
  const groups = distinct((isBio ? tallies : labelled).map(({ group }) => group)).sort();
  const blockOf = ({ fold, group }: Tallies[number]) => (isBio ? `${fold}` : `${fold} ${group}`);
  const blocks = distinct(labelled.map(blockOf)).sort();
  const select = (system: string, measure: string) =>
    tallies.filter((tally) => tally.system === system && tally.measure === measure);
  const byGroup = (own: Tallies) => groups.map((group) => totalOf(own.filter((tally) => tally.group === group)));

  const scores = systems.map((system): SystemScores => {
    const own = select(system, 'main');
    const rates = byGroup(own).map(ratesOf);
    const averaged = (key: keyof Rates) => mean(rates.map((rate) => rate[key]));
    const others = distinct(tallies.map(({ measure }) => measure)).filter((measure) => measure !== 'main');
    return {
      system,
      ...(isBio
        ? ratesOf(totalOf(own))
        : { precision: averaged('precision'), recall: averaged('recall'), f1: averaged('f1') }),
      groups: Object.fromEntries(groups.map((group, at) => [group, rates[at]!])),
      others: isBio
        ? { macro: macroF1(byGroup(own).filter(({ expected, found }) => expected + found > 0)) }
        : Object.fromEntries(others.map((measure) => [measure, macroF1(byGroup(select(system, measure)))])),
      blocks: blocks.map((block) => ratesOf(totalOf(own.filter((tally) => blockOf(tally) === block))).f1),
    };
  });
  const table = blocks.map((_, at) => scores.map((own) => own.blocks[at]!));
  const expected = byGroup(select(systems[0]!, 'main')).map((counts, at) => [groups[at]!, counts.expected] as const);
  return {
    domain,
    expected: Object.fromEntries(expected),
    systems: scores.sort((a, b) => b.f1 - a.f1),
    ranking: systems.length > 1 && blocks.length > 1 ? rankSystems(systems, table) : null,
  };
}

/** A domain in which nothing is labelled is left out. */
export function scoreComparison({ runs }: Pick<Comparison, 'runs'>, isBio: boolean): DomainScores[] {
  const systems = distinct(runs.map(({ system }) => system));
  const tallies = runs.flatMap(({ system, fold, tallies }) => tallies.map((tally) => ({ ...tally, system, fold })));
  return (['in', 'out'] as const).flatMap((domain) => {
    const own = tallies.filter((tally) => tally.domain === domain);
    return own.some(({ expected }) => expected > 0) ? scoreDomain(domain, systems, own, isBio) : [];
  });
}
