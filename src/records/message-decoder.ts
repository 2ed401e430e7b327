import { isUtf8 } from 'node:buffer';
import { UserError } from '../errors.js';
import { createAvroReader, SchemaPending, type AvroInputOptions } from './avro-input.js';
import {
  createReviewPicker,
  fieldNames,
  isObject,
  KEY_FIELD,
  valueAt,
  type FieldOptions,
  type Lookup,
} from './fields.js';
import { jsonLookup } from './json.js';
import type { Review, SourcePosition } from './review.js';
import { textOf, UnreadableRecord, type Reason } from './unreadable.js';

export interface DecoderOptions extends FieldOptions, AvroInputOptions {
  inputFormat?: 'json' | 'avro' | 'text' | undefined;
  keyFormat?: 'text' | 'integer' | 'avro' | undefined;
}

export type Decoded =
  | { outcome: 'review'; review: Review }
  | { outcome: 'tombstone' }
  | { outcome: 'unreadable'; reason: Reason; message: string };

/**
 * Decodes one Kafka message. It returns a promise only when a schema must be fetched, and never throws on account of
 * the message. That promise rejects with `RegistryUnavailable` in an outage: call again later.
 */
export type MessageDecoder = (
  key: Buffer | null,
  value: Buffer | null,
  source: SourcePosition,
) => Decoded | Promise<Decoded>;

/** What Debezium sends in place of a large text that an update left unchanged. */
const DEBEZIUM_PLACEHOLDER = '__debezium_unavailable_value';

function readJson(value: Buffer): Lookup {
  // Confluent's JSON Schema serializer puts a zero byte and a schema id first.
  const json = textOf(value[0] === 0 && value[5] === 0x7b ? value.subarray(5) : value);
  return jsonLookup(json.startsWith('\ufeff') ? json.slice(1) : json);
}

function readText(value: Buffer, textField: string): Lookup {
  if (value.includes(0)) throw new UnreadableRecord('INVALID_UTF8', 'The value is binary. Check --input-format.');
  const text = textOf(value);
  return (path) => (path === textField ? text : undefined);
}

function createValueReader(options: DecoderOptions): (value: Buffer) => Lookup {
  const { text } = fieldNames(options);
  if (options.inputFormat === 'text') return (value) => readText(value, text);
  if (options.inputFormat !== 'avro') return readJson;
  const readAvro = createAvroReader(options);
  return (value) => {
    try {
      const record = readAvro(value);
      return (path) => (typeof record === 'string' && path === text ? record : valueAt(record, path));
    } catch (error) {
      if (!(error instanceof UnreadableRecord) || error.reason !== 'INVALID_AVRO') throw error;
      throw new UnreadableRecord(error.reason, `${error.message} Check --input-format.`);
    }
  };
}

function createKeyReader(options: DecoderOptions): (key: Buffer) => unknown {
  const invalid = (expected: string) =>
    new UnreadableRecord('INVALID_KEY', `The key is not ${expected}. Check --key-format.`);
  if (options.keyFormat === 'avro') {
    const readAvro = createAvroReader(options);
    return (key) => {
      // A table's primary key comes as a record of one field.
      const value = readAvro(key);
      const names = isObject(value) ? Object.keys(value) : [];
      return names.length === 1 ? valueAt(value, names[0]!) : value;
    };
  }
  if (options.keyFormat === 'integer') {
    return (key) => {
      if (key.length !== 4 && key.length !== 8) throw invalid('an integer of 4 or 8 bytes');
      return key.length === 4 ? key.readInt32BE() : key.readBigInt64BE();
    };
  }
  return (key) => {
    if (!isUtf8(key) || key.includes(0)) throw invalid('UTF-8 text');
    return key.toString();
  };
}

/** Throws `UserError` for options that cannot work. Makes no request yet. */
export function createMessageDecoder(options: DecoderOptions): MessageDecoder {
  const names = fieldNames(options);
  if (options.inputSchema?.length && options.inputFormat !== 'avro' && options.keyFormat !== 'avro') {
    throw new UserError('--input-schema needs --input-format avro.');
  }
  const readValue = createValueReader(options);
  const readKey = createKeyReader(options);
  const pickReview = createReviewPicker(options);
  // Debezium holds the row in `after`, which is null once the row is deleted.
  const rowPath = /^(?:.*?\.)??after(?=\.)/.exec(names.text)?.[0];

  function decodeValue(key: Buffer | null, value: Buffer, source: SourcePosition): Decoded {
    if (value.length === 0) throw new UnreadableRecord('EMPTY_VALUE', 'The value is empty.');
    const inValue = readValue(value);
    if (rowPath !== undefined && inValue(names.text) === null && inValue(rowPath) === null)
      return { outcome: 'tombstone' };
    const lookup: Lookup = (path) => (path === KEY_FIELD ? key && readKey(key) : inValue(path));
    const review = pickReview(lookup, `${source.topic}:${source.partition}:${source.offset}`, source);
    if (review.text === DEBEZIUM_PLACEHOLDER) {
      throw new UnreadableRecord(
        'INVALID_FIELD',
        'Debezium left the text out. Set REPLICA IDENTITY FULL on the table.',
      );
    }
    return { outcome: 'review', review };
  }

  return function decode(key, value, source): Decoded | Promise<Decoded> {
    if (value === null) return { outcome: 'tombstone' };
    try {
      return decodeValue(key, value, source);
    } catch (error) {
      if (error instanceof SchemaPending) return error.arrival.then(() => decode(key, value, source));
      if (!(error instanceof UnreadableRecord)) throw error;
      return { outcome: 'unreadable', reason: error.reason, message: error.message };
    }
  };
}
