import { isObject, valueAt, type Lookup } from './fields.js';
import { UnreadableRecord } from './unreadable.js';

// Not one pattern for a whole string: millions of escapes would overflow the matcher's stack.
const QUOTE_OR_ODD_NUMBER = /\\[^]|"|(-?\d[\d.eE+-]{15}[\d.eE+-]*)|NaN|-?Infinity/g;

/** Turns numbers too long for a double into strings of their digits, and Python's NaN, a missing value, into null. */
function mendNumbers(json: string): string {
  let [mended, copied, inString] = ['', 0, false];
  for (const { 0: token, 1: digits, index } of json.matchAll(QUOTE_OR_ODD_NUMBER)) {
    if (token === '"') inString = !inString;
    if (inString || token === '"' || token.startsWith('\\')) continue;
    mended += json.slice(copied, index) + (digits ? `"${digits}"` : 'null');
    copied = index + token.length;
  }
  return mended + json.slice(copied);
}

const mayHaveLostDigits = (value: unknown) =>
  typeof value === 'number' ? Math.abs(value) >= 1e15 || String(value).length > 15 : isObject(value);

export function parseJsonObject(json: string): object {
  let record: unknown;
  try {
    record = JSON.parse(/NaN|Infinity/.test(json) ? mendNumbers(json) : json);
  } catch {
    // The parser's own message quotes the text.
    throw new UnreadableRecord('INVALID_JSON', 'The record is not valid JSON. Check --input-format.');
  }
  if (isObject(record) && !Array.isArray(record)) return record;
  throw new UnreadableRecord('INVALID_JSON', 'The record is JSON, but not an object. Check --input-format.');
}

/** Reads one JSON object. Numbers keep every digit, by a second parse for the few records that need one. */
export function jsonLookup(json: string): Lookup {
  const record = parseJsonObject(json);
  let exact: unknown;
  return (path) => {
    const value = valueAt(record, path);
    return mayHaveLostDigits(value) ? valueAt((exact ??= JSON.parse(mendNumbers(json))), path) : value;
  };
}
