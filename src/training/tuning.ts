import { calibrated, logOdds, sigmoid, UNCALIBRATED, type Calibration } from '../mining/calibration.js';
import type { LabelledText } from './corpus.js';
import { compareAll, scoresOf, type Outcome, type Predicted, type Scores } from './evaluation.js';

const THRESHOLDS = Array.from({ length: 19 }, (_, step) => (step + 1) / 20);
const BINS = 10;

const judged = (outcomes: readonly Outcome[]) =>
  outcomes.flatMap(({ expected, found }) => (found ? { score: found.score, right: expected ? 1 : 0 } : []));

export function thresholdCurve(
  texts: readonly LabelledText[],
  predictions: Predicted[][],
): (Scores & { threshold: number })[] {
  return THRESHOLDS.map((threshold) => ({ threshold, ...scoresOf(compareAll(texts, predictions, threshold)) }));
}

/** The threshold with the best overlap F1. Its neighbours count too, since one step of the curve is mostly noise. */
export function bestThreshold(
  texts: readonly LabelledText[],
  predictions: Predicted[][],
): Scores & { threshold: number } {
  const curve = thresholdCurve(texts, predictions);
  const merit = (at: number) =>
    [-1, 0, 0, 1].reduce(
      (sum, by) => sum + (curve[at + by] ?? curve[at]!).overlap,
      -1e-6 * Math.abs(curve[at]!.threshold - 0.5),
    );
  return curve[[...curve.keys()].reduce((best, at) => (merit(at) > merit(best) ? at : best))]!;
}

/** Logistic regression by Newton's method. A weak pull towards no change keeps it sane on a handful of conditions. */
export function fitCalibration(outcomes: readonly Outcome[]): Calibration {
  const points = judged(outcomes).map(({ score, right }) => ({ x: logOdds(score), right }));
  const PULL = 3;
  let { slope, bias } = UNCALIBRATED;
  for (let step = 0; step < 50; step++) {
    let [bySlope, byBias, xx, x1, ones] = [PULL * (slope - 1), PULL * bias, PULL, 0, PULL];
    for (const { x, right } of points) {
      const p = sigmoid(slope * x + bias);
      const spread = p * (1 - p);
      [bySlope, byBias] = [bySlope + (p - right) * x, byBias + p - right];
      [xx, x1, ones] = [xx + spread * x * x, x1 + spread * x, ones + spread];
    }
    const half = 0.5 / (xx * ones - x1 * x1);
    // A slope that is not positive would turn the ranking round.
    slope = Math.max(0.1, slope - half * (ones * bySlope - x1 * byBias));
    bias -= half * (xx * byBias - x1 * bySlope);
  }
  return { slope, bias };
}

/** Fits a calibration to a miner's raw scores, and chooses the threshold on the calibrated ones. */
export function calibrate(texts: readonly LabelledText[], raw: Predicted[][]) {
  const calibration = fitCalibration(compareAll(texts, raw));
  const scored = raw.map((found) =>
    found.map((condition) => ({ ...condition, score: calibrated(condition.score, calibration) })),
  );
  return { calibration, scores: bestThreshold(texts, scored) };
}

/** The expected calibration error: how far the mean score is from the share that is right, over ten bins of score. */
export function calibrationError(outcomes: readonly Outcome[]): number {
  const points = judged(outcomes);
  const gaps = new Array<number>(BINS).fill(0);
  for (const { score, right } of points) gaps[Math.min(Math.floor(score * BINS), BINS - 1)]! += score - right;
  return gaps.reduce((sum, gap) => sum + Math.abs(gap), 0) / Math.max(points.length, 1);
}
