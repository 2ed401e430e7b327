import type { ModelParts } from '../mining/model-folder.js';
import type { TensorFlow } from '../network/tensorflow.js';
import type { Checkpoint } from './checkpoint.js';
import type { LabelledText } from './corpus.js';
import type { Scores } from './evaluation.js';

/** What is left undefined takes the system's own default. */
export interface TrainSettings {
  seed: number;
  patience: number;
  epochs?: number | undefined;
  learningRate?: number | undefined;
  batchTokens?: number | undefined;
  /** The share of condition-free sentences that each epoch draws. */
  negatives?: number | undefined;
  /** A model to go on from. */
  from?: ModelParts | undefined;
  /** A teacher's output, and how many of its sentences each epoch draws. */
  softLabels?: LabelledText[] | undefined;
  softPerEpoch?: number | undefined;
  /** A span ranker whose states are learnt on the side. */
  teacher?: ModelParts | undefined;
  encoder?: string | undefined;
  layers?: number | undefined;
  frozenLayers?: number | undefined;
  vocabulary?: number | undefined;
  bits?: number | undefined;
  trials?: number | undefined;
  units?: number | undefined;
  /** Train a published system as its paper did, not as works best. */
  paperSettings?: boolean | undefined;
  checkpoint?: Checkpoint | undefined;
  report: (line: string) => void;
}

export interface Corpus {
  training: LabelledText[];
  /** For early stopping, calibration and the threshold. */
  validation: LabelledText[];
}

export interface Trained extends ModelParts {
  validation: Scores & { threshold: number };
}

/** Trains one system. */
export type Trainer = (tf: TensorFlow, corpus: Corpus, settings: TrainSettings) => Promise<Trained>;
