import { UserError } from '../errors.js';
import type { LoadMiner, Miner } from '../mining/miner.js';
import type { Model } from '../mining/model-folder.js';
import type { OpenNetwork } from '../network/runner.js';

const ranker = async () => (await import('../mining/ranker.js')).loadRanker;

/** By the `system` of a model's manifest. Each is imported when it is first asked for. */
const SYSTEMS = new Map<string, () => Promise<LoadMiner>>([
  ['fast', ranker],
  ['accurate', ranker],
]);

export async function loadSystem(model: Model, open: OpenNetwork): Promise<Miner> {
  const { name, system } = model.manifest;
  const importLoader = SYSTEMS.get(system);
  if (!importLoader) {
    const known = [...SYSTEMS.keys()].join(', ');
    throw new UserError(
      `Model "${name}" needs the system "${system}", and this Proviso has: ${known}. Upgrade Proviso.`,
    );
  }
  return (await importLoader())(model, open);
}
