import { UserError } from '../errors.js';
import type { LoadMiner, Miner } from '../mining/miner.js';
import type { Model } from '../mining/model-folder.js';
import type { OpenNetwork } from '../network/runner.js';

const ranker = async () => (await import('../mining/ranker.js')).loadRanker;
const regressor = async () => (await import('../papers/conditions/candidate-miner.js')).loadCandidateMiner;
const tagger = async () => (await import('../papers/conditions/taggers.js')).loadTagger;
const rules = async () => (await import('../papers/conditions/rules.js')).RULES;

/** By the `system` of a model's manifest. Each is imported when it is first asked for. */
const SYSTEMS = new Map<string, () => Promise<LoadMiner>>([
  ['fast', ranker],
  ['accurate', ranker],
  ...['mlp1', 'mlp2', 'gru', 'bigru', 'cnn', 'cnn-bigru'].map((name) => [name, regressor] as const),
  ['gru-tagger', tagger],
  ['bigru-tagger', tagger],
  ['chikersal', async () => (await rules()).chikersal],
  ['mausam', async () => (await rules()).mausam],
  ['crf', async () => (await import('../papers/protest/crf.js')).loadCrf],
  ['residual-bilstm', async () => (await import('../papers/protest/residual-bilstm.js')).loadResidualBilstm],
]);

export async function loadSystem(model: Model, open: OpenNetwork): Promise<Miner> {
  const { name, system } = model.manifest;
  if (system === 'parser')
    throw new UserError(`Model "${name}" parses sentences and finds no conditions. Name another with --model.`);
  const importLoader = SYSTEMS.get(system);
  if (!importLoader) {
    const known = [...SYSTEMS.keys()].join(', ');
    throw new UserError(
      `Model "${name}" needs the system "${system}", and this Proviso has: ${known}. Upgrade Proviso.`,
    );
  }
  return (await importLoader())(model, open);
}
