import { MAX_TEXT_LENGTH } from '../mining/annotation.js';
import type { Review, SourcePosition } from './review.js';
import { UnreadableRecord } from './unreadable.js';

/** Where a review's parts are in the user's records: dotted paths, or `@key`. */
export interface FieldOptions {
  textField?: string | undefined;
  idField?: string | undefined;
  languageField?: string | undefined;
  keepField?: readonly string[] | undefined;
}

export const KEY_FIELD = '@key';

/** The options with their defaults filled in. */
export const fieldNames = (options: FieldOptions) => ({
  text: options.textField ?? 'text',
  id: options.idField ?? 'id',
  language: options.languageField ?? 'language',
  kept: options.keepField ?? [],
});

/** One record's value at a path: undefined where it has no such field. */
export type Lookup = (path: string) => unknown;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** The value inside an Avro union's branch; anything else as it is. */
function unwrap(value: unknown): unknown {
  return isObject(value) && typeof value.unwrap === 'function' ? (value as { unwrap(): unknown }).unwrap() : value;
}

/** A name that itself holds dots is tried whole first. A null on the way makes the value null. */
export function valueAt(record: unknown, path: string): unknown {
  const parent = unwrap(record);
  if (parent === null) return null;
  if (!isObject(parent)) return undefined;
  if (Object.hasOwn(parent, path)) return unwrap(parent[path]);
  const dot = path.indexOf('.');
  if (dot < 0 || !Object.hasOwn(parent, path.slice(0, dot))) return undefined;
  return valueAt(parent[path.slice(0, dot)], path.slice(dot + 1));
}

function toJsonValue(_key: string, wrapped: unknown): unknown {
  const value = unwrap(wrapped);
  if (typeof value !== 'bigint') return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** A field as a string: bytes in hex, lists and records as JSON. Null if it is null or absent. */
export function stringOf(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (Buffer.isBuffer(value)) return value.toString('hex');
  try {
    return JSON.stringify(value, toJsonValue);
  } catch {
    throw new UnreadableRecord('INVALID_FIELD', 'A field to be copied is nested too deeply.');
  }
}

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

function checkedText(value: unknown, path: string): string | null {
  if (value === null) return null;
  if (value === undefined) {
    throw new UnreadableRecord(
      'MISSING_TEXT_FIELD',
      `The record has no field "${path}". Name the right one with --text-field.`,
    );
  }
  if (typeof value !== 'string') {
    throw new UnreadableRecord('INVALID_FIELD', `The field "${path}" is not a string. Check --text-field.`);
  }
  const length = value.length > MAX_TEXT_LENGTH ? value.replace(SURROGATE_PAIR, '.').length : value.length;
  if (length > MAX_TEXT_LENGTH) {
    throw new UnreadableRecord('TEXT_TOO_LONG', `The text has ${length} characters; the limit is ${MAX_TEXT_LENGTH}.`);
  }
  return value.toWellFormed();
}

export type ReviewPicker = (lookup: Lookup, fallbackId: string, source: SourcePosition | null) => Review;

/** The picker throws `UnreadableRecord`. */
export function createReviewPicker(options: FieldOptions): ReviewPicker {
  const names = fieldNames(options);
  return (lookup, fallbackId, source) => {
    const text = checkedText(lookup(names.text), names.text);
    const language = lookup(names.language) ?? null;
    if (language !== null && typeof language !== 'string') {
      throw new UnreadableRecord(
        'INVALID_FIELD',
        `The field "${names.language}" is not a string. Check --language-field.`,
      );
    }
    const fields: Record<string, string> = {};
    for (const path of names.kept) {
      const value = stringOf(lookup(path));
      if (value !== null) fields[path] = value;
    }
    return { id: stringOf(lookup(names.id)) || fallbackId, text, language: language?.trim() || null, fields, source };
  };
}
