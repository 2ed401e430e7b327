import { UserError } from '../errors.js';
import type { Trainer } from './trainer.js';

const ranker = (recipe: 'FAST' | 'ACCURATE') => async () =>
  (await import('./ranker-training.js')).rankerTrainer((await import('./ranker-recipes.js'))[recipe]);

/** By system. Each is imported when it is asked for. */
const TRAINERS = new Map<string, () => Promise<Trainer>>([
  ['fast', ranker('FAST')],
  ['accurate', ranker('ACCURATE')],
]);

export function trainerOf(system: string): Promise<Trainer> {
  const load = TRAINERS.get(system);
  if (!load)
    throw new UserError(`There is no system "${system}". Give --system one of: ${[...TRAINERS.keys()].join(', ')}.`);
  return load();
}
