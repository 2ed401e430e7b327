/**
 * The scores of every way to tag one sentence, as logarithms. Tag 0 is `O`, and the first token follows an `O`.
 * Entity type t opens with tag 2t + 1 and goes on with tag 2t + 2.
 */
export interface Chain {
  tags: number;
  /** [token, tag] */
  emissions: Float32Array | Float64Array;
  /** [tag, next tag] */
  transitions: Float32Array | Float64Array;
}

export interface Posterior {
  /** The logarithm of the sum over all taggings. */
  logTotal: number;
  /** [token, tag]: the probability that the token has the tag. */
  marginals: Float64Array;
  /** The probability that token `at` has tag `to` and the token before it has tag `from`. */
  pair(at: number, from: number, to: number): number;
}

export const tagCount = (types: readonly string[]): number => 2 * types.length + 1;

/** Transitions that forbid an inside tag with no opening, and have no other preference. */
export function wellFormed(tags: number): Float32Array {
  return new Float32Array(tags * tags).map((_, at) => {
    const [from, to] = [Math.floor(at / tags), at % tags];
    return to > 0 && to % 2 === 0 && from !== to && from !== to - 1 ? -100 : 0;
  });
}

/** The forward-backward algorithm, rescaled at each token so that it needs no logarithm in its inner loops. */
export function posteriorOf({ tags, emissions, transitions }: Chain): Posterior {
  const size = emissions.length;
  const moves = new Float64Array(transitions).map(Math.exp);
  const memory = new Float64Array(4 * size + tags);
  // `forward` has one more row, for the `O` before the sentence.
  const [forward, backward] = [memory.subarray(3 * size), memory.subarray(0, size)];
  const [factors, marginals] = [memory.subarray(size, 2 * size), memory.subarray(2 * size, 3 * size)];
  forward[0] = 1;
  let logTotal = 0;
  for (let row = 0; row < size; row += tags) {
    let [peak, sum] = [-Infinity, 0];
    for (let to = 0; to < tags; to++) peak = Math.max(peak, emissions[row + to]!);
    for (let to = 0; to < tags; to++) {
      let reach = 0;
      for (let from = 0; from < tags; from++) reach += forward[row + from]! * moves[from * tags + to]!;
      factors[row + to] = Math.exp(emissions[row + to]! - peak);
      sum += forward[row + tags + to] = reach * factors[row + to]!;
    }
    for (let to = 0; to < tags; to++) {
      forward[row + tags + to]! /= sum;
      factors[row + to]! /= sum;
    }
    logTotal += peak + Math.log(sum);
  }
  backward.fill(1, size - tags);
  for (let row = size - tags; row > 0; row -= tags) {
    for (let from = 0; from < tags; from++) {
      let onward = 0;
      for (let to = 0; to < tags; to++) onward += moves[from * tags + to]! * factors[row + to]! * backward[row + to]!;
      backward[row - tags + from] = onward;
    }
  }
  for (let at = 0; at < size; at++) marginals[at] = forward[at + tags]! * backward[at]!;
  const pair = (at: number, from: number, to: number) =>
    forward[at * tags + from]! * moves[from * tags + to]! * factors[at * tags + to]! * backward[at * tags + to]!;
  return { logTotal, marginals, pair };
}

/** The most likely tagging, by Viterbi's algorithm. */
export function bestTagging({ tags, emissions, transitions }: Chain): number[] {
  const origins = new Int32Array(emissions.length);
  let scores = Array.from({ length: tags }, (_, tag): number => (tag === 0 ? 0 : -Infinity));
  for (let row = 0; row < emissions.length; row += tags) {
    scores = scores.map((_, to, before) => {
      const by = (from: number) => before[from]! + transitions[from * tags + to]!;
      for (let from = 1; from < tags; from++) if (by(from) > by(origins[row + to]!)) origins[row + to] = from;
      return by(origins[row + to]!) + emissions[row + to]!;
    });
  }
  const path = [scores.indexOf(Math.max(...scores))];
  for (let row = emissions.length - tags; row > 0; row -= tags) path.push(origins[row + path.at(-1)!]!);
  return path.reverse();
}
