// The library; see docs/library.md.
import { decodeAnnotatedReview as decode } from './records/annotated-review.js';
import type { AnnotatedReview } from './records/review.js';

export { loadMiner } from './engine/library.js';
export type { AnnotatedText, AnnotateOptions, ConditionMiner, Input, MinerOptions } from './engine/library.js';
export { UserError } from './errors.js';
export { KINDS, MAX_TEXT_LENGTH } from './mining/annotation.js';
export type { Condition, Excerpt, Kind, ModelInfo, Span } from './mining/annotation.js';
export type { AnnotatedReview };

// Typed here, so that the package's declarations need neither avsc's nor Node's.
/** Decodes a value of the output topic, in any framing. For another release's record, pass its schema's text. */
export const decodeAnnotatedReview: (value: Uint8Array, writerSchema?: string) => AnnotatedReview = decode;
