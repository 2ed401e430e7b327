import { gzipSync } from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../src/errors.js';
import { openInput } from '../../src/records/files/input.js';
import { readReviews } from '../../src/records/files/read-reviews.js';
import { scratchFolder, SEED } from './fixtures.js';

const file = scratchFolder();

async function readInput(input, options) {
  const result = { reviews: [], bad: [], warnings: [] };
  const listener = { badRow: (line) => result.bad.push(line), warning: (line) => result.warnings.push(line) };
  for await (const reviews of readReviews(input, options, listener)) result.reviews.push(...reviews);
  return { ...result, pairs: result.reviews.map(({ id, text }) => [id, text]) };
}

async function read(name, content, options = {}) {
  const input = await openInput(file(name, content), options.encoding);
  return readInput(input, options).finally(input.close);
}

/** As from a slow pipe, `size` characters at a time. */
function readInPieces(name, content, size, options = {}) {
  async function* pieces() {
    for (let at = 0; at < content.length; at += size) yield content.slice(at, at + size);
  }
  return readInput({ name, text: pieces() }, options);
}

const PAIRS = [
  ['1', 'Good, if it’s dry; "really".'],
  ['2', 'Génial\npour 5 €'],
];
const [ONE, TWO] = ['"Good, if it’s dry; ""really""."', '"Génial\npour 5 €"'];
const CSV = `id,text\n1,${ONE}\n2,${TWO}\n`;
const OBJECTS = PAIRS.map(([id, text]) => ({ id: Number(id), text }));
const JSONL = OBJECTS.map((object) => `${JSON.stringify(object)}\n`).join('');

describe('a file as people save it', () => {
  it.each([
    ['clean.csv', CSV],
    ['excel.CSV', `\ufeffID;Text\r\n1;${ONE}\r\n;\r\n\r\n2;${TWO}\r\n;\r\n`],
    ['title.csv', `Reviews of 27" monitors, March;;\n\nid;text;\n1;${ONE};\n2;${TWO}`],
    ['sep.csv', `sep=|\n id |TEXT \n 1 |${ONE}\n2|${TWO}\n`],
    ['typed.csv', `id, text\n1, ${ONE}\n2, ${TWO}\n`],
    ['mac.csv', `id,text\r1,${ONE}\r2,${TWO}\r`],
    ['wrapped-header.csv', `"Stars\n(1-5)",id,text,note\n4,1,${ONE}\n5,2,${TWO},,,\n`],
    ['joined.csv', `\ufeffid,text\n1,${ONE}\n\ufeffid,text\n2,${TWO}\n`],
    ['tabs.tsv', `id\ttext\n1\t${PAIRS[0][1]}\n2\t${TWO}\n`],
    ['tabs.txt', `id\ttext\n1\t${ONE}\n2\t${TWO}\n`],
    ['zipped.csv.gz', gzipSync(CSV)],
    ['clean.jsonl', JSONL],
    ['windows.ndjson', `\ufeff\r\n${JSONL.replaceAll('\n', '\r\n\r\n')}`],
    ['lines.json', JSONL.trimEnd()],
    ['compact.json', JSON.stringify(OBJECTS)],
    ['indented.json', JSON.stringify(OBJECTS, null, 2)],
    ['array.jsonl', JSON.stringify(OBJECTS)],
    ['from-jq.json', OBJECTS.map((object) => JSON.stringify(object, null, 2)).join('\n')],
    ['unnamed-table', CSV],
    ['unnamed-lines', gzipSync(JSONL)],
    ['unnamed-array', JSON.stringify(OBJECTS)],
  ])('is read like a clean one: %s', async (name, content) => {
    expect(await read(name, content)).toMatchObject({ pairs: PAIRS, bad: [], warnings: [] });
  });

  it.each([
    ['utf-16le', Buffer.from(`\ufeff${CSV}`, 'utf16le')],
    ['utf-16le', Buffer.from(CSV, 'utf16le')],
    ['windows-1252', Buffer.from(CSV.replace('’', '\x92').replace('€', '\x80'), 'latin1')],
  ])('is read in %s when told, and refused when not', async (encoding, content) => {
    expect((await read('a.csv', content, { encoding })).pairs).toEqual(PAIRS);
    await expect(read('a.csv', content)).rejects.toThrow(/^a.csv line [12] is not utf-8 text.*--encoding/);
  });

  it('keeps a character that straddles two reads', async () => {
    const text = '€'.repeat(50_000);
    expect((await read('a.txt', text)).pairs).toEqual([['a.txt:1', text]]);
  });

  it('is a review a line if it is plain text, whatever it opens with', async () => {
    for (const first of ['[Update] Fine.', 'Call, text, email', '{sigh} Fine.']) {
      const { pairs } = await read('notes', `${first}\r\n \r\nSecond`);
      expect(pairs.flat()).toEqual(['notes:1', first, 'notes:3', 'Second']);
    }
  });

  it('keeps a stray zero byte', async () => {
    expect((await read('a.csv', 'id,text\n1,"a\0b"\n')).pairs).toEqual([['1', 'a\0b']]);
  });

  it('keeps the commas of a single column', async () => {
    const { pairs } = await read('a.csv', 'Text\nGood, if dry\n"Bad, if wet"\n');
    expect(pairs.flat()).toEqual(['a.csv:2', 'Good, if dry', 'a.csv:3', 'Bad, if wet']);
  });

  it('keeps quotes that were never meant as CSV', async () => {
    const { pairs } = await read('a.tsv', 'id\ttext\n1\tThe 5" screen\n2\t"Great" if blind\n');
    expect(pairs.flat()).toEqual(['1', 'The 5" screen', '2', '"Great" if blind']);
  });

  it('gives the columns that the options name', async () => {
    const options = { textField: 'body', idField: 'review id', languageField: 'lang', keepField: ['stars'] };
    expect((await read('a.csv', 'Review ID,Body,Lang,Stars\n007,Bien,fr,4\n', options)).reviews).toEqual([
      { id: '007', text: 'Bien', language: 'fr', fields: { stars: '4' }, source: null },
    ]);
  });
});

describe('a bad row', () => {
  it.each([
    ['a.csv', 'id,text\r\n1,"a\r\nb"\r\nx,too,many\r\nshort\r\n2,c\r\n', [4, 5]],
    ['a.csv', 'id,text\n1,a\nx,"never closed\n2,"c"\n', [3]],
    ['a.csv', 'id,text\n1,a\nx,"never closed\n2,c\n', [3]],
    ['a.jsonl', '{"text": \n{"id":1,"text":"a"}\n[1]\n{"body":"b"}\n{"id":2,"text":"c"}', [1, 3, 4]],
    ['a.json', '[\n{"id":1,"text":"a"},\n7,\n{"text":oops},\n{"id":2,"text":"c"}\n]', [3, 4]],
    ['a.json', '[{"id":1,"text":"a"},{"id":2,"text":"c"},\n{"id":3,"te', [2]],
    ['a.json', '[{"id":1,"text":"a"},\n{"id":2,"text":"c"}', [2]],
  ])('is reported by line and spares the rest: %s %#', async (name, content, lines) => {
    const { reviews, bad } = await read(name, content);
    expect(reviews.map(({ id }) => id)).toEqual(['1', '2']);
    expect(bad.map((message) => message.split(':')[0])).toEqual(lines.map((line) => `${name} line ${line}`));
  });

  it.each([
    ['a.txt', (long) => `${long}\nok`],
    ['a.csv', (long) => `text\n${long}\nok`],
    ['a.json', (long) => `[{"text":"${long}"},{"text":"ok"}]`],
  ])('may be one past the limit: %s', async (name, content) => {
    const { reviews, bad } = await read(name, content('a'.repeat(16_000_001)));
    expect([reviews.length, bad]).toEqual([1, [expect.stringContaining('The row is longer than')]]);
  });

  it.each([
    ['a.csv', `id,text\n1,${','.repeat(999_990)}"a"\n2,ok`],
    ['a.csv', `id,text\n1,"${'""'.repeat(499_990)}\n2,ok`],
    ['a.jsonl', `{"text":"NaN${'\\"'.repeat(2_500_000)}\n{"text":"ok"}`],
  ])('may be all quotes or delimiters, up to the limit: %s %#', async (name, content) => {
    expect(await read(name, content)).toMatchObject({ reviews: [{ text: 'ok' }], bad: [expect.any(String)] });
  });
});

describe('a fault of the file or of an option', () => {
  const bodies = '{"n":1,"body":"a"}\n';

  it.each([
    ['a.csv', 'Export\nReview ID,Body,Stars\n1,a,5', {}, 'no column "text" (it has: Review ID, Body, Stars). Name the'],
    ['a.csv', CSV, { keepField: ['stars'] }, '--keep-field'],
    ['a.csv', CSV, { idField: '@key' }, 'no @key'],
    ['a.csv', 'Text,TEXT\na,b', {}, 'two columns named "text"'],
    ['a.jsonl', bodies.repeat(2), {}, 'line 1: The record has no field "text" (it has: n, body)'],
    ['a.jsonl', bodies.repeat(100) + JSONL, {}, '--text-field'],
    ['a.jsonl', CSV, {}, '--input-format'],
    ['a.txt', 'a', { inputFormat: 'text', textField: 'body' }, 'Plain text has no fields'],
    ['a.txt', Buffer.from('a\nb\né').subarray(0, -1), {}, 'line 3 is not utf-8'],
    ['a.txt', 'a', { encoding: 'klingon' }, '--encoding klingon'],
    ['a.csv.gz', gzipSync(CSV).subarray(0, -12), {}, 'damaged gzip'],
    ['a.xlsx', 'PK', {}, 'Save its sheet as CSV'],
    ['absent.csv', undefined, {}, 'does not exist'],
    ['.', undefined, {}, 'cannot be read'],
  ])('is one message: %s %#', async (name, content, options, message) => {
    const error = await read(name, content, options).catch((error) => error);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toContain(message);
  });

  it('is a warning if nothing is lost by it', async () => {
    expect((await read('a.jsonl', JSONL, { keepField: ['stars'] })).warnings).toEqual([
      'No row of a.jsonl has a field "stars". Check --keep-field.',
    ]);
    expect((await read('a.csv', '')).warnings).toEqual(['a.csv holds no reviews.']);
  });
});

describe('input cut into pieces anywhere', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'ab ,;\t"\\\n\r[]{}:é', '📷'), maxLength: 12 });
  const pairs = fc.array(awkward, { minLength: 1 }).map((texts) => texts.map((text, index) => [`r${index}`, text]));
  const sizes = fc.integer({ min: 1, max: 40 });

  it('gives back what a CSV writer wrote', async () => {
    const dialects = fc.record({
      delimiter: fc.constantFrom(',', ';', '\t'),
      record_delimiter: fc.constantFrom('\n', '\r\n', '\r'),
      quoted: fc.boolean(),
    });
    const property = fc.asyncProperty(pairs, dialects, sizes, async (pairs, dialect, size) => {
      const csv = stringify([['id', 'text'], ...pairs], { ...dialect, quoted_match: /[\r\n]/ });
      expect(await readInPieces('a.csv', csv, size)).toMatchObject({ pairs, bad: [] });
    });
    await fc.assert(property, { ...SEED, numRuns: 1000 });
  });

  it('gives back what a JSON writer wrote', async () => {
    const property = fc.asyncProperty(pairs, fc.nat(2), sizes, async (pairs, indent, size) => {
      const objects = pairs.map(([id, text]) => ({ id, text, more: [{ text }] }));
      expect(await readInPieces('a.json', JSON.stringify(objects, null, indent), size)).toMatchObject({
        pairs,
        bad: [],
      });
    });
    await fc.assert(property, { ...SEED, numRuns: 500 });
  });

  it('gives noise the same outcome as when whole, and never a crash', async () => {
    const openings = fc.constantFrom(
      ['a.csv', 'id,text\n'],
      ['a.csv', 'id, text\n'],
      ['a.json', '[{"text":"a"},'],
      ['a', ''],
    );
    const property = fc.asyncProperty(openings, fc.array(awkward), sizes, async ([name, opening], noise, size) => {
      const outcome = (size) =>
        readInPieces(name, opening + noise.join(''), size).catch((error) => {
          if (error instanceof UserError) return error.message;
          throw error;
        });
      expect(await outcome(size)).toEqual(await outcome(Infinity));
    });
    await fc.assert(property, { ...SEED, numRuns: 2000 });
  });
});
