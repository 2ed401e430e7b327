/** A weight's two running averages. Those of an embedding table move only when their row is used. */
export interface Moments {
  mean: Float32Array;
  square: Float32Array;
}

export interface AdamStep {
  /** Counted from 1. */
  step: number;
  rate: number;
  decay: number;
  /** What the gradient is multiplied by, to clip it. */
  scale: number;
}

const [BETA1, BETA2, EPSILON] = [0.9, 0.99, 1e-8];

/** AdamW on `gradient.length` values from `offset`, in one pass. */
export function adamUpdate(
  values: Float32Array,
  { mean, square }: Moments,
  gradient: Float32Array,
  offset: number,
  settings: AdamStep,
): void {
  const { step, rate, decay, scale } = settings;
  const size = (rate * Math.sqrt(1 - BETA2 ** step)) / (1 - BETA1 ** step);
  const kept = 1 - rate * decay;
  for (let from = 0, at = offset; from < gradient.length; from++, at++) {
    const slope = gradient[from]! * scale;
    const first = BETA1 * mean[at]! + (1 - BETA1) * slope;
    const second = BETA2 * square[at]! + (1 - BETA2) * slope * slope;
    mean[at] = first;
    square[at] = second;
    values[at] = kept * values[at]! - (size * first) / (Math.sqrt(second) + EPSILON);
  }
}

export function sumOfSquares(values: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at]! * values[at]!;
  return sum;
}
