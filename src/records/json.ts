import { isObject, valueAt, type Lookup } from './fields.js';
import { UnreadableRecord } from './unreadable.js';

const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]{15,}/g;

/** Valid JSON, with every number too long for a double turned into a string of its digits. */
const quoteLongNumbers = (json: string) =>
  json.replace(STRING_OR_LONG_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));

const mayHaveLostDigits = (value: unknown) =>
  typeof value === 'number' ? Math.abs(value) >= 1e15 || String(value).length > 15 : isObject(value);

function parseObject(json: string): unknown {
  let record: unknown;
  try {
    record = JSON.parse(json);
  } catch {
    // The parser's own message quotes the text.
    throw new UnreadableRecord('INVALID_JSON', 'The record is not valid JSON. Check --input-format.');
  }
  if (isObject(record) && !Array.isArray(record)) return record;
  throw new UnreadableRecord('INVALID_JSON', 'The record is JSON, but not an object. Check --input-format.');
}

/** Reads one JSON object. Numbers keep every digit, by a second parse for the few records that need one. */
export function jsonLookup(json: string): Lookup {
  const record = parseObject(json);
  let exact: unknown;
  return (path) => {
    const value = valueAt(record, path);
    return mayHaveLostDigits(value) ? valueAt((exact ??= JSON.parse(quoteLongNumbers(json))), path) : value;
  };
}
