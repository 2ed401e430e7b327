/** Platt scaling: a straight line between log odds. */
export interface Calibration {
  slope: number;
  bias: number;
}

export const UNCALIBRATED: Calibration = { slope: 1, bias: 0 };

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

/** Bounded, so that rounding in a score near 0 or 1 is not magnified. */
export const logOdds = (score: number): number => Math.log((score + 1e-3) / (Math.max(1 - score, 0) + 1e-3));

export const calibrated = (score: number, { slope, bias }: Calibration): number =>
  sigmoid(slope * logOdds(score) + bias);
