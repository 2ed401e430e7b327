import { readModel, type ModelParts } from '../../mining/model-folder.js';
import { wordEncoder } from '../../mining/word-encoder.js';
import type { OpenNetwork, Values } from '../../network/runner.js';
import type { Sentence } from '../../text/sentence.js';
import { inBatches } from '../batches.js';
import { bestTree } from './eisner.js';
import { distanceClass, parserNetwork, RELATIONS, TAGS, type ParserConfig, type ParserOutput } from './network.js';

/** One entry for each token of a sentence. */
export interface Parse {
  /** A token's position, or -1 for the root. */
  heads: number[];
  /** From `RELATIONS`. */
  relations: string[];
  /** From `TAGS`. */
  tags: string[];
}

/** Takes sentences that are not empty. Its time grows with the cube of a sentence's length, so cut long ones first. */
export type Parser = (sentences: readonly Sentence[]) => Promise<Parse[]>;

function decode(outputs: Record<string, Values<Float32Array>>, row: number, length: number): Parse {
  const vectors = (name: ParserOutput) => {
    const { data, shape } = outputs[name]!;
    const [, time, width] = shape as [number, number, number];
    return Array.from({ length }, (_, at) => data.subarray((row * time + at) * width, (row * time + at + 1) * width));
  };
  const [offers, distances, asHead] = [vectors('offers'), vectors('distances'), vectors('asHead')];
  const scores = new Float32Array(length * length);
  vectors('seeks').forEach((seeks, dependent) =>
    offers.forEach((offered, head) => {
      let score = distances[dependent]![distanceClass(dependent, head)]!;
      for (let at = 0; at < seeks.length; at++) score += seeks[at]! * offered[at]!;
      scores[dependent * length + head] = score;
    }),
  );
  const heads = bestTree(scores, length);
  const relationOf = (logits: Float32Array, head: number) =>
    likeliest(RELATIONS, (at) => (RELATIONS[at] === 'root' ? -Infinity : logits[at]! + asHead[head]![at]!));
  return {
    heads,
    relations: vectors('asDependent').map((logits, at) => (heads[at]! < 0 ? 'root' : relationOf(logits, heads[at]!))),
    tags: vectors('tags').map((logits) => likeliest(TAGS, (at) => logits[at]!)),
  };
}

function likeliest(names: string[], scoreOf: (at: number) => number): string {
  let best = 0;
  for (let at = 1; at < names.length; at++) if (scoreOf(at) > scoreOf(best)) best = at;
  return names[best]!;
}

/** The dependency parser, by default with its shipped weights. */
export async function loadParser(open: OpenNetwork, model?: ModelParts): Promise<Parser> {
  const { config, weights } = (model ?? (await readModel('parser'))) as ModelParts<ParserConfig>;
  const encoder = wordEncoder(config.encoder);
  const runner = await open(parserNetwork(encoder, config), weights);
  return (sentences) =>
    inBatches(sentences, encoder.sizeOf, async (batch) => {
      const outputs = await runner.run(encoder.prepare(batch));
      return batch.map(({ tokens }, row) => decode(outputs, row, tokens.length));
    });
}
