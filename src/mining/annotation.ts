/** The longest text that is annotated, in code points. */
export const MAX_TEXT_LENGTH = 200_000;

export const KINDS = ['HYPOTHETICAL', 'TEMPORAL', 'AUDIENCE', 'PURPOSE', 'SITUATION', 'CONCESSIVE', 'CAUSAL'] as const;
export type Kind = (typeof KINDS)[number];

/** A sentence or a whole review. Without a `language` (`fr`, `FR`, `fr-FR`), it is detected. */
export interface Text {
  text: string | null;
  language?: string | null;
}

/** Unicode code points of the text as it came in, end exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface Excerpt extends Span {
  text: string;
}

export interface Condition extends Excerpt {
  kind: Kind | null;
  connective: string | null;
  /** The estimated probability that this is a condition. */
  score: number;
  /** The statement that the condition limits. */
  consequent: Excerpt | null;
  /** Index into `sentences`. */
  sentence: number;
}

export interface Annotation {
  language: string | null;
  status: 'OK' | 'UNSUPPORTED_LANGUAGE' | 'NO_TEXT';
  sentences: Span[];
  /** In text order, never overlapping. */
  conditions: Condition[];
}

export interface ModelInfo {
  name: string;
  version: string;
  checksum: string;
  /** The threshold in force. */
  threshold: number;
}
