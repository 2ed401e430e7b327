import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createMessageDecoder } from '../../src/records/message-decoder.js';
import { REASONS } from '../../src/records/unreadable.js';
import { FLASH, SEED, SOURCE } from './fixtures.js';

const bytes = (value) => (value === null ? null : Buffer.from(value));
const decode = (value, options = {}, key = null) => createMessageDecoder(options)(bytes(key), bytes(value), SOURCE);
const json = (value, ...rest) => decode(JSON.stringify(value), ...rest);

describe('a JSON message', () => {
  it('needs only a text, and takes its id from its position and not its key', () => {
    expect(json({ text: FLASH }, {}, 'product-1')).toEqual({
      outcome: 'review',
      review: { id: 'reviews:3:17', text: FLASH, language: null, fields: {}, source: SOURCE },
    });
  });

  it('is read along dotted paths', () => {
    const value = { review: { body: FLASH, ids: [7] }, 'meta.locale': 'en-GB', stars: 4.5, tags: ['a'], none: null };
    const keepField = ['stars', 'tags', 'none', 'absent', 'constructor', '@key'];
    const options = { textField: 'review.body', idField: 'review.ids.0', languageField: 'meta.locale', keepField };
    const { review } = json(value, options, 'k');
    expect(review).toMatchObject({ id: '7', text: FLASH, language: 'en-GB' });
    expect(review.fields).toEqual({ stars: '4.5', tags: '["a"]', '@key': 'k' });
  });

  it('keeps every digit of a number, and leaves digits in strings alone', () => {
    const check = (id, text) => {
      const value = `{"text": ${JSON.stringify(text)}, "n": {"big": ${id}}, "id":${id}}`;
      const { review } = decode(value, { keepField: ['n.big'] });
      expect(review).toMatchObject({ id: String(id), text, fields: { 'n.big': String(id) } });
    };
    const texts = fc.string({ unit: fc.constantFrom('"', '\\', ' ', '12345678901234567890') });
    fc.assert(fc.property(fc.bigInt(-(10n ** 30n), 10n ** 30n), texts, check), SEED);
    check(2n ** 53n + 1n, '"'.repeat(200_000));
  });

  it('may open with a byte-order mark or the header of a JSON Schema serializer', () => {
    for (const prefix of ['\ufeff', '\0\0\0\0\x07']) expect(decode(`${prefix}{"text":"a"}`).review.text).toBe('a');
  });

  it("may have Python's NaN for a missing value", () => {
    const { review } = decode('{"text": "NaN, Infinity", "language": NaN, "n": -Infinity}', { keepField: ['n'] });
    expect([review.text, review.language, review.fields]).toEqual(['NaN, Infinity', null, {}]);
  });

  it('may have a null text', () => expect(json({ text: null }).review.text).toBeNull());

  it('may have 200,000 characters of any width', () => {
    expect(json({ text: '📷'.repeat(200_000) }).outcome).toBe('review');
  });

  it.each([
    ['EMPTY_VALUE', ''],
    ['INVALID_JSON', '{"text": "a secret'],
    ['INVALID_JSON', 'a secret'],
    ['INVALID_JSON', '["a secret"]'],
    ['INVALID_JSON', 'null'],
    ['INVALID_UTF8', Buffer.from('{"text": "a secret café"}', 'latin1')],
    ['MISSING_TEXT_FIELD', '{"a secret": "a secret"}'],
    ['INVALID_FIELD', '{"text": {"a secret": 1}}'],
    ['INVALID_FIELD', '{"text": "a secret", "language": 7}'],
    ['INVALID_FIELD', `{"text": "a secret", "id": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
    ['TEXT_TOO_LONG', JSON.stringify({ text: 'a secret'.padEnd(200_001) })],
  ])('is unreadable as %s (%#), in words that do not quote it', (reason, value) => {
    expect(decode(value)).toEqual({ outcome: 'unreadable', reason, message: expect.not.stringContaining('secret') });
  });
});

describe('a text message', () => {
  it('is the review as it is', () => {
    const { review } = decode(' Bien\nsi ça marche ', { inputFormat: 'text', idField: '@key' }, 'r1');
    expect(review).toMatchObject({ id: 'r1', text: ' Bien\nsi ça marche ' });
  });

  it('is unreadable if it is Avro', () => {
    expect(decode('\0\0\0\0\x01\x04ok', { inputFormat: 'text' }).message).toContain('--input-format');
  });
});

describe('@key', () => {
  const long = Buffer.from('0020000000000001', 'hex');

  it("reads Java's integers when told to, and does not take them for text", () => {
    expect(json({ text: '' }, { idField: '@key', keyFormat: 'integer' }, long).review.id).toBe('9007199254740993');
    expect(json({ text: '' }, { idField: '@key' }, long)).toMatchObject({ reason: 'INVALID_KEY' });
  });

  it('is not read unless it is asked for', () => expect(json({ text: '' }, {}, long).outcome).toBe('review'));

  it('gives way to the position in a keyless record', () => {
    expect(json({ text: '' }, { idField: '@key' }).review.id).toBe('reviews:3:17');
  });
});

describe('a deletion', () => {
  it('is a null value', () => expect(decode(null)).toEqual({ outcome: 'tombstone' }));

  it("is Debezium's null after, with or without Connect's envelope", () => {
    const change = { before: { body: FLASH }, after: null, op: 'd' };
    expect(json(change, { textField: 'after.body' })).toEqual({ outcome: 'tombstone' });
    expect(json({ schema: {}, payload: change }, { textField: 'payload.after.body' })).toEqual({
      outcome: 'tombstone',
    });
  });

  it('is not any other null', () => {
    expect(json({ after: { body: null } }, { textField: 'after.body' }).review.text).toBeNull();
    expect(json({ hereafter: null }, { textField: 'hereafter.body' }).review.text).toBeNull();
  });

  it("is not Debezium's placeholder, which must not replace the review either", () => {
    const change = { after: { body: '__debezium_unavailable_value' } };
    expect(json(change, { textField: 'after.body' }).message).toContain('REPLICA IDENTITY');
  });
});

it('gives one of the three outcomes for any key and value', () => {
  const options = { idField: '@key', keepField: ['a', 'text.0', '__proto__'] };
  const decoders = ['json', 'text'].map((inputFormat) => createMessageDecoder({ ...options, inputFormat }));
  const field = fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }));
  const shaped = fc.dictionary(fc.constantFrom('text', 'a', 'language', 'unwrap', '__proto__'), field);
  const values = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    shaped.map((value) => JSON.stringify(value)),
  );
  const seen = new Set();
  fc.assert(
    fc.property(fc.constantFrom(...decoders), fc.option(fc.uint8Array()), values, (decoder, key, value) => {
      const { review, reason } = decoder(bytes(key), bytes(value), SOURCE);
      seen.add(reason ?? 'review');
      if (review) expect(review.id !== '' && (review.text ?? '').isWellFormed()).toBe(true);
      else expect(REASONS).toContain(reason);
    }),
    { ...SEED, numRuns: 5000 },
  );
  expect(seen.size).toBeGreaterThanOrEqual(7);
});
