import type { Annotation, ModelInfo } from '../mining/annotation.js';

export interface SourcePosition {
  topic: string;
  partition: number;
  offset: number;
  timestamp: number;
}

/** One input record, decoded. */
export interface Review {
  id: string;
  text: string | null;
  language: string | null;
  fields: Record<string, string>;
  /** Null outside Kafka. */
  source: SourcePosition | null;
}

/** One output record; schemas/annotated-review.avsc has the same fields. */
export interface AnnotatedReview extends Omit<Review, 'language'>, Annotation {
  model: ModelInfo;
  /** Milliseconds since the epoch. */
  processedAt: number;
}
