import type { Encoder } from '../../mining/encoder.js';
import type { WordEncoderConfig } from '../../mining/word-encoder.js';
import type { Network } from '../../network/network.js';

/** The parts of speech of Universal Dependencies. */
export const TAGS = 'ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X'.split(' ');

/** Its relations, without their subtypes. */
export const RELATIONS = `acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
  dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root
  vocative xcomp`.split(/\s+/);

export interface ParserConfig {
  encoder: WordEncoderConfig;
  /** The width of the two vectors whose product scores an arc. */
  arcs: number;
}

/** Each class of distances starts at one of these. */
const STEPS = [1, 2, 3, 4, 5, 7, 10, 15, 25];
export const DISTANCES = 2 * STEPS.length + 1;

/** The class of an arc by its length and direction. The root is its own head, so it has a class to itself. */
export function distanceClass(dependent: number, head: number): number {
  const steps = STEPS.findLastIndex((step) => step <= Math.abs(head - dependent)) + 1;
  return STEPS.length + Math.sign(head - dependent) * steps;
}

export type ParserOutput = 'tags' | 'seeks' | 'offers' | 'distances' | 'asDependent' | 'asHead';

/**
 * An arc scores the dependent's `seeks` times the head's `offers`, plus the dependent's liking for that distance.
 * Its relation scores the dependent's `asDependent` plus the head's `asHead`.
 */
export function parserNetwork(encoder: Encoder, config: ParserConfig): Network<string, ParserOutput> {
  return {
    name: 'parser',
    inputs: encoder.inputs,
    build(ops, inputs) {
      const states = ops.dropout(encoder.encode(ops, inputs), config.encoder.dropout);
      const logits = (name: string, units: number) => ops.dense(states, name, units, { initial: 'zeros' });
      return {
        tags: logits('tags', TAGS.length),
        seeks: ops.multiply(ops.dense(states, 'seeks', config.arcs), config.arcs ** -0.5),
        offers: ops.dense(states, 'offers', config.arcs),
        distances: logits('distances', DISTANCES),
        asDependent: logits('asDependent', RELATIONS.length),
        asHead: logits('asHead', RELATIONS.length),
      };
    },
  };
}
