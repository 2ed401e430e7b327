import type { ModelInfo } from '../mining/annotation.js';
import type { Precision, RuntimeChoice } from '../network/runner.js';
import type { AnnotatedReview, Review } from '../records/review.js';

export interface EngineOptions extends RuntimeChoice {
  /** A shipped model's name, or a folder. */
  model: string;
  workers?: number | undefined;
  threshold?: number | undefined;
}

/** Reviews annotated and encoded in a worker, with what metrics need to know of them. */
export interface EncodedBatch {
  /** One for each review, in order: an Avro body without framing, or a line of JSON with its line feed. */
  records: Buffer[];
  /** One for each review, in order. */
  summaries: {
    language: string | null;
    status: AnnotatedReview['status'];
    sentences: number;
    kinds: (string | null)[];
  }[];
  /** Time in the worker, by stage. */
  seconds: { annotate: number; encode: number };
}

/**
 * The miner behind a pool of workers. Calls may overlap, and each is one task for one worker: keep about twice
 * `workers` calls in flight. A call rejects if its worker dies; the worker is replaced and the call may be repeated.
 */
export interface Engine {
  readonly model: ModelInfo;
  readonly workers: number;
  /** What the GPU computes in, if one is used. */
  readonly gpuPrecision?: Precision | undefined;
  /** A `threshold` replaces the engine's own for this call. */
  annotate(reviews: Review[], threshold?: number): Promise<AnnotatedReview[]>;
  encode(reviews: Review[], format: 'avro' | 'json'): Promise<EncodedBatch>;
  close(): Promise<void>;
}
