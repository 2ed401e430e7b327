import type { Scalar, Tensor } from '@tensorflow/tfjs';
import { UserError } from '../errors.js';
import type { Ops } from '../network/network.js';
import type { TensorFlow } from '../network/tensorflow.js';
import { quantize, type StoredWeights, type Weights } from '../network/weights.js';
import { adamUpdate, sumOfSquares, type Moments } from './adam.js';
import { loadCheckpoint, saveCheckpoint, type Checkpoint } from './checkpoint.js';
import { differentiator, type Update } from './gradients.js';
import { seededRandom, type Random } from './random.js';

/** What a system brings to the training loop. */
export interface Objective<Batch> {
  /** Pretrained weights, if any; the loop adds the others and changes them all in place. */
  weights: Weights;
  /** One epoch's batches, in the order to train on them. It must depend on its arguments alone. */
  batches(epoch: number, random: Random): Batch[];
  loss(ops: Ops<Tensor>, batch: Batch, random: Random): Scalar;
  /** The peak learning rate of a weight. Zero freezes it. */
  rateOf(name: string): number;
  /** Scores the weights, as they would be stored, on held-out data. Higher is better. */
  validate(weights: StoredWeights): Promise<number>;
}

export interface Schedule {
  epochs: number;
  /** Stop after this many epochs without a better validation score. */
  patience: number;
  seed: number;
  /** `sgd` is plain gradient descent at a constant rate, with no clipping or decay. */
  optimizer?: 'adam' | 'sgd';
  /** Round large matrices so coarsely that they compress to this many bits a weight. */
  bits?: number | undefined;
  checkpoint?: Checkpoint | undefined;
  report: (line: string) => void;
}

interface State {
  weights: Weights;
  moments: Map<string, Moments>;
  epoch: number;
  batch: number;
  step: number;
  best: { epoch: number; score: number; weights: StoredWeights } | null;
}

const WEIGHT_DECAY = 0.02;
const LONGEST_GRADIENT = 1;
const REPORT_EVERY_MS = 30_000;
const SAVE_EVERY_MS = 600_000;

/** Rises over the first 5% of training, holds until 30%, then falls to nothing. */
const rateAt = (progress: number) => Math.min(progress / 0.05, 1, (1 - progress) / 0.7);

/** Trains, by default with AdamW, and returns the weights of the best epoch. A resumed run ends as an unbroken one would. */
export async function fit<Batch>(
  tf: TensorFlow,
  objective: Objective<Batch>,
  schedule: Schedule,
): Promise<StoredWeights> {
  const { epochs, seed, checkpoint, report } = schedule;
  const resumed = checkpoint && (await loadCheckpoint<State>(checkpoint));
  const state: State = resumed ?? {
    weights: objective.weights,
    moments: new Map(),
    epoch: 0,
    batch: 0,
    step: 0,
    best: null,
  };
  if (resumed) report(`resuming in epoch ${state.epoch + 1}, after step ${state.step}`);
  const differentiate = differentiator(tf, state.weights, (name) => objective.rateOf(name) === 0, schedule);
  let [reportedAt, savedAt] = [Date.now(), Date.now()];
  const save = async () => {
    if (checkpoint) await saveCheckpoint(checkpoint, state);
    savedAt = Date.now();
  };

  function train(batch: Batch, progress: number): number {
    const random = seededRandom(seed, state.epoch, state.batch);
    const step = ++state.step;
    // Each gradient is clipped and applied as it arrives. Holding them all would set off a full garbage collection.
    const update: Update = (name, parts) => {
      const length = Math.sqrt(parts.reduce((sum, { values }) => sum + sumOfSquares(values), 0));
      if (!Number.isFinite(length)) throw new UserError('Training diverged. Lower --learning-rate.');
      const { data, shape } = state.weights.get(name)!;
      if (schedule.optimizer === 'sgd') {
        const rate = objective.rateOf(name);
        for (const { offset, values } of parts) values.forEach((slope, at) => (data[offset + at]! -= rate * slope));
        return;
      }
      const zeros = () => new Float32Array(data.length);
      if (!state.moments.has(name)) state.moments.set(name, { mean: zeros(), square: zeros() });
      const settings = {
        step,
        scale: Math.min(1, LONGEST_GRADIENT / length),
        rate: objective.rateOf(name) * rateAt(progress),
        decay: shape.length > 1 ? WEIGHT_DECAY : 0,
      };
      for (const { offset, values } of parts) adamUpdate(data, state.moments.get(name)!, values, offset, settings);
    };
    return differentiate((ops) => objective.loss(ops, batch, random), update, random);
  }

  while (state.epoch < epochs && state.epoch - 1 - (state.best?.epoch ?? 0) < schedule.patience) {
    const batches = objective.batches(state.epoch, seededRandom(seed, state.epoch));
    const losses: number[] = [];
    const status = () =>
      `epoch ${state.epoch + 1}/${epochs}  loss ${(losses.reduce((sum, loss) => sum + loss, 0) / losses.length).toFixed(4)}`;
    while (state.batch < batches.length) {
      if (Date.now() - savedAt > SAVE_EVERY_MS) await save();
      losses.push(train(batches[state.batch]!, (state.epoch + (state.batch + 0.5) / batches.length) / epochs));
      state.batch++;
      if (Date.now() - reportedAt < REPORT_EVERY_MS) continue;
      report(`${status()}  batch ${state.batch}/${batches.length}`);
      reportedAt = Date.now();
    }
    const weights = quantize(state.weights, schedule.bits);
    const score = await objective.validate(weights);
    // A tie goes to the later epoch: a small validation set scores the same for a long time while the model learns.
    if (!state.best || score >= state.best.score) state.best = { epoch: state.epoch, score, weights };
    report(`${status()}  validation ${score.toFixed(4)}${state.best.weights === weights ? ' (best)' : ''}`);
    state.epoch++;
    state.batch = 0;
    await save();
  }
  return state.best!.weights;
}
