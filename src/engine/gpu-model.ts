import { UserError } from '../errors.js';
import { annotateTexts } from '../mining/annotate.js';
import type { Annotation } from '../mining/annotation.js';
import type { Model } from '../mining/model-folder.js';
import { batchForGpu, type GpuRunner } from '../network/gpu-batching.js';
import { openNetwork } from '../network/open.js';
import type { NetworkRunner, OpenNetwork, Precision, RuntimeChoice } from '../network/runner.js';
import { probeTexts } from './probe-texts.js';
import { loadSystem } from './systems.js';

/** The share of sentences on which a GPU must find the same spans as the CPU. */
export const LEAST_AGREEMENT = 0.995;

export interface GpuModel {
  precision: Precision;
  /** By the network's name. */
  runners: Map<string, NetworkRunner>;
}

/** The share of sentences with exactly the same conditions in both. */
export function agreement(ours: Annotation[], theirs: Annotation[]): number {
  const spans = ({ sentences, conditions }: Annotation) =>
    sentences.map((_, at) =>
      conditions.flatMap(({ sentence, start, end }) => (sentence === at ? [start, end] : [])).join(),
    );
  const expected = theirs.flatMap(spans);
  return ours.flatMap(spans).filter((found, at) => found === expected[at]).length / expected.length;
}

/** Loads a model on the GPU in the lowest precision that agrees with the CPU's float32, and warms it up. */
export async function loadOnGpu(model: Model, choice: RuntimeChoice, openOn = openNetwork): Promise<GpuModel> {
  const probe = async (open: OpenNetwork) =>
    annotateTexts(await loadSystem(model, open), probeTexts(), model.manifest.threshold);
  const opened: NetworkRunner[] = [];
  const release = () => Promise.all(opened.splice(0).map((runner) => runner.release?.() ?? Promise.resolve()));
  const tracked =
    (where: RuntimeChoice, precision: Precision): OpenNetwork =>
    async (network, weights) => {
      opened.push(await openOn(where, precision)(network, weights));
      return opened.at(-1)!;
    };
  let expected: Annotation[] | undefined;

  async function attempt(precision: Precision): Promise<GpuModel> {
    const runners = new Map<string, GpuRunner>();
    const found = await probe(async (network, weights) => {
      runners.set(network.name, batchForGpu(network, await tracked(choice, precision)(network, weights)));
      return runners.get(network.name)!;
    });
    // Not before, so that a missing GPU is reported at once.
    expected ??= await probe(openOn({ runtime: 'onnx', device: 'cpu' }, 'float32'));
    const share = agreement(found, expected);
    if (share < LEAST_AGREEMENT) {
      const percent = (100 * share).toFixed(1);
      throw new UserError(
        `--device ${choice.device} agrees with the CPU on only ${percent}% of test sentences. Update its driver, or use --device cpu.`,
      );
    }
    for (const runner of runners.values()) await runner.warmUp();
    return { precision, runners };
  }

  // TensorFlow.js has no half precision. A device may lack it too, which shows as an error or as wrong spans.
  if (choice.runtime === 'tensorflow') return attempt('float32');
  return attempt('float16').catch(() => release().then(() => attempt('float32')));
}
