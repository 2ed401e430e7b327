import { isUtf8 } from 'node:buffer';
import avro from 'avsc';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { KINDS } from '../../src/mining/annotation.js';
import { decodeAnnotatedReview, encodeAnnotatedReview, OUTPUT_SCHEMA } from '../../src/records/annotated-review.js';
import { createAvroContainer } from '../../src/records/files/avro-container.js';
import { conditionHeader, conditionRows } from '../../src/records/files/condition-table.js';
import { highlight } from '../../src/records/highlight.js';
import { createFramer } from '../../src/records/output-framing.js';
import { describeWithJars } from '../support/kafka.js';
import { FLASH, jsonLines, RECORD, registryFramed, scratchFolder } from './fixtures.js';
import { apacheAvro, describeWithPython, readWithJava } from './tools.js';

const file = scratchFolder();
const [CONDITION] = RECORD.conditions;
const RECORDS = [
  RECORD,
  { ...RECORD, text: null, language: null, status: 'NO_TEXT', sentences: [], conditions: [], fields: {}, source: null },
  { ...RECORD, conditions: [{ ...CONDITION, kind: null, connective: null, consequent: null }] },
  { ...RECORD, status: 'UNSUPPORTED_LANGUAGE', conditions: KINDS.map((kind) => ({ ...CONDITION, kind })) },
];
const FRAMERS = {
  confluent: (body) => registryFramed(7, body),
  'single-object': await createFramer({}, 'out'),
  bare: await createFramer({ outputFraming: 'bare' }, 'out'),
};
const valuesIn = (framing) => RECORDS.map((record) => FRAMERS[framing](encodeAnnotatedReview(record)));

describe('the output record', () => {
  it.each(Object.keys(FRAMERS))('is decoded from %s framing without being told which', (framing) => {
    expect(valuesIn(framing).map((value) => decodeAnnotatedReview(new Uint8Array(value)))).toEqual(RECORDS);
  });

  it('needs a registry for confluent framing', async () => {
    await expect(createFramer({ outputFraming: 'confluent' }, 'out')).rejects.toThrow('needs --schema-registry');
  });

  it('holds valid UTF-8 and the same offsets when the text has a lone surrogate', () => {
    expect(isUtf8(avro.Type.forSchema('string').toBuffer('\ud83d'))).toBe(false);
    const { text } = decodeAnnotatedReview(encodeAnnotatedReview({ ...RECORD, text: `\ud83d ${FLASH}` }));
    expect(text).toBe(`\ufffd ${FLASH}`);
    expect([...text].slice(CONDITION.start, CONDITION.end).join('')).toBe(CONDITION.text);
  });

  it('is read from a later release that added a field and a kind', () => {
    const later = JSON.parse(OUTPUT_SCHEMA.replace('"CAUSAL"', '"CAUSAL", "MODAL"'));
    later.fields.push({ name: 'extra', type: 'string', default: '' });
    const record = { ...RECORD, conditions: [{ ...CONDITION, kind: 'MODAL' }], extra: 'new' };
    const value = registryFramed(8, avro.Type.forSchema(later, { wrapUnions: 'never' }).toBuffer(record));
    expect(decodeAnnotatedReview(value, JSON.stringify(later))).toEqual({
      ...RECORD,
      conditions: [{ ...CONDITION, kind: 'UNKNOWN' }],
    });
    expect(() => decodeAnnotatedReview(value)).toThrow('The Avro value');
  });

  it('is not guessed at under another fingerprint', () => {
    const [value] = valuesIn('single-object');
    value[2] ^= 1;
    expect(() => decodeAnnotatedReview(value)).toThrow("The record's schema");
  });
});

describeWithPython("Apache's Avro library for Python", () => {
  it.each(Object.keys(FRAMERS))('reads %s framing', { timeout: 180_000 }, async (framing) => {
    const values = valuesIn(framing).map((value) => value.toString('hex'));
    expect(await apacheAvro('read', OUTPUT_SCHEMA, framing, values)).toEqual(RECORDS);
  });

  it('reads a container file of several blocks', async () => {
    const { header, block } = createAvroContainer();
    const blocks = [await block(valuesIn('bare')), await block(valuesIn('bare').slice(0, 1))];
    expect(await apacheAvro('read_file', file('out.avro', Buffer.concat([header, ...blocks])))).toEqual([
      ...RECORDS,
      RECORD,
    ]);
  });
});

describeWithJars("Apache's Avro library for Java", () => {
  it('accepts the fingerprint of single-object framing', { timeout: 180_000 }, async () => {
    const printed = await readWithJava('schemas/annotated-review.avsc', valuesIn('single-object'));
    expect(jsonLines(printed)).toEqual(RECORDS);
  });
});

describe('CSV output', () => {
  it('has a row for each condition, with the kept fields', () => {
    const rows = parse(conditionHeader(['product']) + conditionRows(RECORDS, ['product']), { columns: true });
    expect(rows).toHaveLength(2 + KINDS.length);
    expect(rows[0]).toEqual({
      ...{ id: 'r1', language: 'en', condition: 'when used indoors', kind: 'TEMPORAL', connective: 'when' },
      ...{ score: '0.97', consequent: 'The flash is horrible', start: '24', end: '41', sentence: '0' },
      product: 'Cámara',
    });
  });

  it.each(['=1+1', '+1+1', '-1+1', '@SUM(A1)', '\t=1', '\r=1'])('keeps %j text', (cell) => {
    const record = { ...RECORD, id: cell, fields: { note: cell }, conditions: [{ ...CONDITION, text: cell }] };
    const [row] = parse(conditionRows([record], ['note']));
    expect([row[0], row[2], row.at(-1)]).toEqual(Array(3).fill(`'${cell}`));
  });
});

describe('highlighted output', () => {
  it('marks spans by code point', () => {
    expect(highlight(RECORD, false)).toBe(
      'r1 · en · product=Cámara\n📷 The flash is horrible [when used indoors].\n' +
        '  [when used indoors] (temporal, 0.97) → The flash is horrible\n\n',
    );
    expect(highlight(RECORD, true)).toContain(
      '📷 \x1b[4;36mThe flash is horrible\x1b[0m \x1b[1;33mwhen used indoors\x1b[0m.',
    );
  });

  it("passes none of a review's control characters to the terminal", () => {
    const record = { ...RECORD, id: 'a\x1b[2Jb', text: 'c\x9b2J\u202ed\x07', conditions: [], fields: {} };
    expect(highlight(record, false)).toBe('a [2Jb · en\nc 2J d \n\n');
  });
});
