import { spawnSync } from 'node:child_process';
import avro from 'avsc';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkBounds } from '../../src/records/avro-bounds.js';
import { createMessageDecoder } from '../../src/records/message-decoder.js';
import { FLASH, recordOf, registryFramed, scratchFolder, SEED, SOURCE, toAvro } from './fixtures.js';
import { apacheAvro, describeWithPython } from './tools.js';

const file = scratchFolder();
const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const long = (value) => toAvro('long', value);

function decoderFor(schema, options = {}) {
  const inputSchema = [file('input.avsc', JSON.stringify(schema))];
  const decode = createMessageDecoder({ inputFormat: 'avro', inputSchema, ...options });
  return (value, key = null) => decode(key, value, SOURCE);
}

const THEIRS = {
  ...recordOf('Rating', {
    id: ['null', 'long'],
    review: ['null', recordOf('Body', { text: ['null', { type: 'string', 'avro.java.string': 'String' }] })],
    either: [recordOf('A', { x: 'int' }), recordOf('other.B', { y: 'long' })],
    locale: { type: 'enum', name: 'Locale', symbols: ['en', 'fr'], default: 'en' },
    tags: { type: 'map', values: { type: 'array', items: ['int', 'string'] } },
    stars: 'double',
    again: ['null', 'Body'],
  }),
  namespace: 'shop',
  doc: 'Not part of the fingerprint.',
};

describeWithPython("a record from Apache's Avro library for Python", () => {
  it('is matched to its schema file and read with every digit', { timeout: 180_000 }, async () => {
    const schema = {
      ...THEIRS,
      fields: [...THEIRS.fields, { name: 'n', type: { type: 'long', logicalType: 'other' } }],
    };
    const record = `{"id": 9223372036854775807, "review": {"text": "${FLASH}"}, "either": {"y": -9007199254740993},
      "locale": "fr", "tags": {"a": [1, "b"]}, "stars": 4.5, "again": null, "n": 1798761600000000001}`;
    const value = hex(await apacheAvro('write_single_object', JSON.stringify(schema), record));
    const inputSchema = [file('a.avsc', '"string"'), file('b.avsc', `\ufeff${JSON.stringify(schema)}`)];
    const keepField = ['either.y', 'tags', 'stars', 'again.text', 'n'];
    const options = { inputFormat: 'avro', inputSchema, textField: 'review.text', languageField: 'locale', keepField };
    expect(createMessageDecoder(options)(null, value, SOURCE).review).toEqual({
      ...{ id: '9223372036854775807', text: FLASH, language: 'fr', source: SOURCE },
      fields: { 'either.y': '-9007199254740993', tags: '{"a":[1,"b"]}', stars: '4.5', n: '1798761600000000001' },
    });
    expect(decoderFor('string')(value)).toMatchObject({ reason: 'UNKNOWN_SCHEMA' });
  });
});

describe('avsc alone, whose faults the tests below hold closed,', () => {
  it('aborts the process on five bytes', () => {
    const read = `require('avsc').Type.forSchema({ type: 'array', items: 'string' }).fromBuffer(Buffer.from('8088debe01', 'hex'))`;
    const command = `ulimit -c 0; exec "$0" --max-old-space-size=32 -e "$1"`;
    expect(spawnSync('sh', ['-c', command, process.execPath, read]).signal).toMatch(/SIGABRT|SIGTRAP/);
  });

  it('throws on a 64-bit id', () => {
    expect(() => avro.Type.forSchema('long').fromBuffer(hex('feffffffffffffffff01'))).toThrow('precision');
  });

  it("will not resolve someone else's record to ours", () => {
    const resolve = (theirs) =>
      avro.Type.forSchema(recordOf('R', { text: 'string' })).createResolver(avro.Type.forSchema(theirs));
    expect(() => resolve(recordOf('Theirs', { text: 'string' }))).toThrow();
    expect(() => resolve(recordOf('R', { text: ['null', 'string'] }))).toThrow();
  });

  it('drops logical types from a schema', () => {
    expect(avro.Type.forSchema({ type: 'long', logicalType: 'timestamp-millis' }).schema()).toBe('long');
  });
});

describe('an Avro message', () => {
  it('is read under a default that Java accepts and avsc does not', () => {
    const schema = { type: 'record', name: 'R', fields: [{ name: 'text', type: ['null', 'string'], default: '' }] };
    expect(() => avro.Type.forSchema(schema)).toThrow();
    expect(decoderFor(schema)(hex('02 02 61')).review.text).toBe('a');
  });

  it('may be a string alone', () => expect(decoderFor('string')(toAvro('string', FLASH)).review.text).toBe(FLASH));

  it.each([
    ['01c2', 2, '4.50'],
    ['fb', 2, '-0.05'],
    ['00ffffffffffffffffff', 0, '4722366482869645213695'],
    ['01c2', -2, '01c2'],
  ])('gives the decimal %s at scale %i as %s', (bytes, scale, digits) => {
    const schema = recordOf('R', {
      text: 'string',
      id: { type: 'bytes', logicalType: 'decimal', precision: 38, scale },
    });
    expect(decoderFor(schema)(toAvro(schema, { text: '', id: hex(bytes) })).review.id).toBe(digits);
  });

  it('gives a float as it was typed', () => {
    const schema = recordOf('R', { text: 'string', stars: ['null', 'float'] });
    const { review } = decoderFor(schema, { keepField: ['stars'] })(toAvro(schema, { text: '', stars: 4.3 }));
    expect(review.fields).toEqual({ stars: '4.3' });
  });

  it('is a tombstone if it is a Debezium delete', () => {
    const schema = recordOf('Envelope', {
      before: ['null', recordOf('Value', { body: 'string' })],
      after: ['null', 'Value'],
    });
    const decode = decoderFor(schema, { textField: 'after.body' });
    expect(decode(toAvro(schema, { before: { body: FLASH }, after: null }))).toEqual({ outcome: 'tombstone' });
    expect(decode(toAvro(schema, { before: null, after: { body: FLASH } })).review.text).toBe(FLASH);
  });

  it('names the option that it lacks', () => {
    expect(() => createMessageDecoder({ inputFormat: 'avro' })).toThrow('--schema-registry or --input-schema');
    expect(() => decoderFor({ type: 'nothing' })).toThrow('is not a readable Avro schema');
    const schema = recordOf('R', { text: 'string' });
    expect(decoderFor(schema)(registryFramed(1, toAvro(schema, { text: FLASH }))).message).toContain(
      '--schema-registry',
    );
  });
});

describe('a hostile Avro value', () => {
  const array = (items) => ({ type: 'array', items });

  it.each([
    ['200 million strings', array('string'), long(200e6)],
    ['200 million nulls, which take no bytes', array('null'), Buffer.concat([long(200e6), long(0)])],
    ['200 million empty records', array(recordOf('Empty', {})), Buffer.concat([long(200e6), long(0)])],
    ['a block of negative count', array('null'), Buffer.concat([long(-(2 ** 50)), long(0), long(0)])],
    ['200 million map entries', { type: 'map', values: 'null' }, long(200e6)],
    ['a string of 2 GB', 'string', long(2 ** 31)],
    ['a negative length', 'bytes', long(-5)],
    ['a number that never ends', 'long', Buffer.alloc(100, 0xff)],
    ['a union branch that is not there', ['null', 'int'], long(2)],
    ['an enum symbol that is not there', { type: 'enum', name: 'E', symbols: ['A'] }, long(-1)],
    ['a list nested a million deep', recordOf('Node', { next: ['null', 'Node'] }), Buffer.alloc(1e6, 2)],
    ['bytes left over', 'int', hex('02 02')],
    ['nothing where a double belongs', 'double', hex('')],
  ])('is refused for %s in a field that nobody asked for', (_name, type, bytes) => {
    const decode = decoderFor(recordOf('R', { text: 'string', unused: type }));
    expect(decode(Buffer.concat([toAvro('string', FLASH), bytes]))).toMatchObject({ reason: 'INVALID_AVRO' });
  });

  it('is refused, not garbled, for a string that is not UTF-8', () => {
    expect(decoderFor('string')(hex('04 63 e9'))).toMatchObject({ reason: 'INVALID_UTF8' });
  });

  const leaf = fc.oneof(fc.integer(), fc.double({ noNaN: true }), fc.string(), fc.boolean(), fc.constant(null));
  const { value: anyValue } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value')),
      fc.dictionary(fc.constantFrom('a', 'b'), tie('value')),
    ),
  }));

  it('is told from any sound one: whole it passes, and cut short it does not', () => {
    const property = fc.property(anyValue, fc.nat(), (value, cut) => {
      const type = avro.Type.forValue([{ value }]);
      fc.pre(type.isValid([{ value }]));
      const body = type.toBuffer([{ value }]);
      checkBounds(type, body);
      expect(() => checkBounds(type, body.subarray(0, cut % body.length))).toThrow('cut short');
    });
    fc.assert(property, { ...SEED, numRuns: 500 });
  });

  it('never throws, however a sound one is damaged', () => {
    const decode = decoderFor(THEIRS, { textField: 'review.text', keepField: ['either', 'tags', 'again'] });
    const sound = toAvro(THEIRS, {
      ...{ id: 7, review: { text: 'Bien' }, either: { 'other.B': { y: 1 } }, locale: 'fr' },
      ...{ tags: { a: [1, 'b'], c: [] }, stars: 4.5, again: { text: null } },
    });
    const seen = new Set();
    const edits = fc.array(fc.tuple(fc.nat(sound.length), fc.nat(2), fc.uint8Array({ maxLength: 6 })), {
      maxLength: 3,
    });
    const property = fc.property(edits, (edits) => {
      const bytes = [...sound];
      for (const [at, removed, added] of edits) bytes.splice(at, removed, ...added);
      const { outcome, reason } = decode(Buffer.from(bytes));
      seen.add(reason ?? outcome);
    });
    fc.assert(property, { ...SEED, numRuns: 20_000 });
    expect([...seen].sort()).toEqual(['INVALID_AVRO', 'INVALID_UTF8', 'UNKNOWN_SCHEMA', 'review']);
  });
});
