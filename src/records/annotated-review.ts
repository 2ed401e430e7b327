import { readFileSync } from 'node:fs';
import avro from 'avsc';
import { LRUCache } from 'lru-cache';
import { checkBounds } from './avro-bounds.js';
import { fingerprintOf, unframe } from './framing.js';
import type { AnnotatedReview } from './review.js';
import { UnreadableRecord } from './unreadable.js';

/** The schema as published. avsc's own rendering of it would drop the logical types. */
export const OUTPUT_SCHEMA = readFileSync(new URL('../../schemas/annotated-review.avsc', import.meta.url), 'utf8');

const compile = (schema: string) =>
  avro.Type.forSchema(JSON.parse(schema) as avro.Schema, { wrapUnions: 'never', omitRecordMethods: true });

export const OUTPUT_TYPE = compile(OUTPUT_SCHEMA);

const mendStrings = (_key: string, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value);

/** The record's Avro body, without framing. */
export function encodeAnnotatedReview(review: AnnotatedReview): Buffer {
  // avsc writes a lone surrogate as invalid UTF-8. Its replacement is one code point too, so offsets hold.
  const strings = [review.id, review.text, review.language, ...Object.values(review.fields)];
  const wellFormed = strings.every((string) => string?.isWellFormed() ?? true);
  return OUTPUT_TYPE.toBuffer(wellFormed ? review : JSON.parse(JSON.stringify(review, mendStrings)));
}

const writers = new LRUCache({
  max: 16,
  memoMethod(schema: string) {
    const type = compile(schema);
    return { type, fingerprint: fingerprintOf(type), resolver: OUTPUT_TYPE.createResolver(type) };
  },
});

/**
 * Decodes a value of the output topic, in any of the three framings. They cannot be confused, as a bare record opens
 * with the length of an id, which is never zero or negative. For a record from a release of Proviso with another
 * schema, pass that schema's text.
 */
export function decodeAnnotatedReview(value: Uint8Array, writerSchema = OUTPUT_SCHEMA): AnnotatedReview {
  const framed = unframe(Buffer.from(value.buffer, value.byteOffset, value.byteLength));
  const { type, fingerprint, resolver } = writers.memo(writerSchema);
  if (framed.framing === 'single-object' && framed.fingerprint !== fingerprint) {
    throw new UnreadableRecord('UNKNOWN_SCHEMA', `The record's schema (${framed.fingerprint}) is not ${fingerprint}.`);
  }
  checkBounds(type, framed.body);
  return OUTPUT_TYPE.fromBuffer(framed.body, resolver) as AnnotatedReview;
}
