import type { TokenSpan } from '../../mining/miner.js';

export interface Entity extends TokenSpan {
  type: string;
}

/** `matched` entities are both expected and found, with the same type and the same ends. */
export interface Counts {
  expected: number;
  found: number;
  matched: number;
}

export interface Rates {
  precision: number;
  recall: number;
  f1: number;
}

/** Reads tags as conlleval does: an inside tag that continues nothing opens an entity, so IOB1, IOB2 and BIOES all work. */
export function entitiesOf(tags: readonly string[]): Entity[] {
  const entities: Entity[] = [];
  let open: Entity | undefined;
  tags.forEach((tag, at) => {
    if (tag === 'O') return void (open = undefined);
    const type = tag.slice(2);
    if (open?.type === type && 'IEL'.includes(tag[0]!)) open.end++;
    else entities.push((open = { type, start: at, end: at + 1 }));
    if (!'BI'.includes(tag[0]!)) open = undefined;
  });
  return entities;
}

/** In the order of a chain's tags. */
export const tagNames = (types: readonly string[]): string[] => [
  'O',
  ...types.flatMap((type) => [`B-${type}`, `I-${type}`]),
];

/** Each token's tag in a chain. An entity that overlaps an earlier one is left out, as tags cannot say that. */
export function tagsOf(entities: readonly Entity[], length: number, types: readonly string[]): number[] {
  const tags = new Array<number>(length).fill(0);
  for (const { type, start, end } of entities) {
    const opening = 2 * types.indexOf(type) + 1;
    if (tags.slice(start, end).every((tag) => tag === 0)) tags.fill(opening + 1, start, end)[start] = opening;
  }
  return tags;
}

/** By type, in alphabetical order. Both arguments have one list for each sentence. */
export function countEntities(expected: readonly Entity[][], found: readonly Entity[][]): Map<string, Counts> {
  const types = [...new Set([...expected, ...found].flat().map(({ type }) => type))].sort();
  const counts = new Map(types.map((type) => [type, { expected: 0, found: 0, matched: 0 }]));
  expected.forEach((own, sentence) => {
    const byStart = new Map(own.map((entity) => [entity.start, entity]));
    for (const { type } of own) counts.get(type)!.expected++;
    for (const { type, start, end } of found[sentence]!) {
      counts.get(type)!.found++;
      if (byStart.get(start)?.end === end && byStart.get(start)!.type === type) counts.get(type)!.matched++;
    }
  });
  return counts;
}

export function totalOf(counts: Iterable<Counts>): Counts {
  const all = [...counts];
  const sum = (key: keyof Counts) => all.reduce((total, own) => total + own[key], 0);
  return { expected: sum('expected'), found: sum('found'), matched: sum('matched') };
}

export const ratesOf = ({ expected, found, matched }: Counts): Rates => ({
  precision: matched / Math.max(found, 1),
  recall: matched / Math.max(expected, 1),
  f1: (2 * matched) / Math.max(expected + found, 1),
});

/** The mean F1 of the types, each counting the same. */
export function macroF1(counts: Iterable<Counts>): number {
  const scores = [...counts].map((own) => ratesOf(own).f1);
  return scores.reduce((sum, score) => sum + score, 0) / Math.max(scores.length, 1);
}
