// The library; see docs/library.md.
export { loadMiner } from './engine/library.js';
export type { AnnotatedText, AnnotateOptions, ConditionMiner, Input, MinerOptions } from './engine/library.js';
export { UserError } from './errors.js';
export { KINDS, MAX_TEXT_LENGTH } from './mining/annotation.js';
export type { Condition, Excerpt, Kind, ModelInfo, Span } from './mining/annotation.js';
export type { AnnotatedReview } from './records/review.js';
export { decodeAnnotatedReview } from './records/annotated-review.js';
