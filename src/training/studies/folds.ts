import { UserError } from '../../errors.js';
import { seededRandom, shuffled } from '../random.js';
import { tally } from './statistics.js';

export type Domain = 'in' | 'out';

export interface Example {
  text: string;
  topic?: string | null;
}

export interface Fold<Item> {
  training: Item[];
  tests: Record<Domain, Item[]>;
}

/** Deals the different texts out in turn, so that copies of a text are never on both sides of a split. */
function partOf(items: readonly Example[], count: number, seed: number): (item: Example) => number {
  const texts = shuffled([...new Set(items.map(({ text }) => text))].sort(), seededRandom(seed));
  if (texts.length < 3 * count)
    throw new UserError(
      `${count} folds need ${3 * count} different texts, and there are ${texts.length}. Lower --folds.`,
    );
  const parts = new Map(texts.map((text, at) => [text, at % count]));
  return ({ text }) => parts.get(text)!;
}

/** Each text is tested once, by the fold that did not train on it. Every fold is tested on all of `outOfDomain`. */
export function crossValidation<Item extends Example>(
  items: readonly Item[],
  count: number,
  seed: number,
  outOfDomain: Item[] = [],
): Fold<Item>[] {
  const part = partOf(items, count, seed);
  return Array.from({ length: count }, (_, fold) => ({
    training: items.filter((item) => part(item) !== fold),
    tests: { in: items.filter((item) => part(item) === fold), out: outOfDomain },
  }));
}

/**
 * Each fold leaves some topics out of training, and cross-validates on the rest. Over all folds every topic is tested
 * on both sides, so that a hard topic does not pass for a loss out of domain.
 */
export function topicsHeldOut<Item extends Example>(items: readonly Item[], count: number, seed: number): Fold<Item>[] {
  const sizes = tally(items.map(({ topic }) => topic ?? null));
  if (sizes.has(null))
    throw new UserError(`--hold-out-topics needs a "topic" on every line, and ${sizes.get(null)} have none.`);
  if (sizes.size < count)
    throw new UserError(`${count} folds need as many topics, and there are ${sizes.size}. Lower --folds.`);
  const groups = Array.from({ length: count }, () => ({ topics: new Set<Item['topic']>(), size: 0 }));
  for (const [topic, size] of [...sizes].sort(([a, many], [b, more]) => more - many || (a! < b! ? -1 : 1))) {
    const smallest = groups.reduce((least, group) => (group.size < least.size ? group : least));
    smallest.topics.add(topic);
    smallest.size += size;
  }
  return crossValidation(items, count, seed).map(({ training, tests }, fold) => {
    const isHeld = ({ topic }: Item) => groups[fold]!.topics.has(topic);
    const out = items.filter(isHeld);
    const unseen = new Set(out.map(({ text }) => text));
    return {
      training: training.filter(({ text }) => !unseen.has(text)),
      tests: { in: tests.in.filter((item) => !isHeld(item)), out },
    };
  });
}
