import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startFileRun } from '../../src/cli/file-run.js';
import { describeNeeding, onPath } from '../support/needs.js';
import { eventually } from '../support/service.js';
import { FLASH, jsonLines, launch, proviso, scratchFolder, startProviso } from './fixtures.js';
import { apacheAvro, describeWithPython } from './tools.js';

const file = scratchFolder();
const ANNOTATE = ['annotate', '--workers', '1'];
const annotate = (args, input?) => proviso([...ANNOTATE, ...args], input);
const GERMAN = 'Das Gerät funktioniert leider überhaupt nicht, wenn es draußen kalt ist.';
const EXPORT = file('export.csv', `Review ID;Body;Product\r\n7;📷 ${FLASH};=Cámara\r\n8;;Lens\r\n9;${GERMAN};Lens\r\n`);
const FIELDS = ['--text-field', 'body', '--id-field', 'Review ID', '--keep-field', 'Product'];

describe('proviso annotate', () => {
  it('gives one JSON line for each review', async () => {
    const { status, stdout, stderr } = await annotate([EXPORT, ...FIELDS]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(jsonLines(stdout)).toMatchObject([
      { id: '7', status: 'OK', fields: { Product: '=Cámara' }, source: null, conditions: [{ start: 24, end: 41 }] },
      { id: '8', status: 'NO_TEXT' },
      { id: '9', status: 'UNSUPPORTED_LANGUAGE' },
    ]);
  });

  it('keeps the order of a long gzipped input across workers', async () => {
    const lines = Array.from({ length: 3000 }, (_, index) => (index % 500 < 100 ? FLASH : 'Fine.'));
    const { stdout } = await proviso(['annotate', '--workers', '2'], gzipSync(lines.join('\n')));
    expect(jsonLines(stdout).map(({ id, text }) => [id, text])).toEqual(
      lines.map((text, index) => [`stdin:${index + 1}`, text]),
    );
  });

  it.each([
    ['text', '', `${FLASH}\n`],
    ['JSON Lines', '', `{"text": "${FLASH}"}\n`],
    ['CSV', 'id,text\r\n', `1,"${FLASH}"\r\n`],
  ])('answers each row of %s before the next one comes', async (_name, header, row) => {
    const { child, printed, done } = startProviso(ANNOTATE);
    child.stdin.write(header);
    for (const count of [1, 2]) {
      child.stdin.write(row);
      await eventually(() => expect(jsonLines(printed.stdout)).toHaveLength(count));
    }
    child.stdin.end();
    expect(await done).toMatchObject({ status: 0 });
  });

  it('ends quietly when its reader leaves, though its input has not ended', async () => {
    const { child, done } = startProviso(ANNOTATE);
    child.stdout.once('data', () => child.stdout.destroy());
    child.stdin.write(`${FLASH}\n`.repeat(3000));
    expect(await done).toMatchObject({ status: 0, stderr: '' });
  });

  it('reports a bad row, processes the rest and exits 2', async () => {
    const { status, stdout, stderr } = await annotate([], '{"text": "a"}\n{"text": \n{"text": "b"}\n');
    expect([status, jsonLines(stdout).length]).toEqual([2, 2]);
    expect(stderr).toMatch(/^stdin line 2: The record is not valid JSON.*\nerror: 1 of 3 rows could not be read.\n$/);
  });

  it('writes all that came before bytes that it cannot decode, and exits 1', async () => {
    const { status, stdout, stderr } = await annotate([], Buffer.from(`${'Fine.\n'.repeat(50)}Café\n`, 'latin1'));
    expect([status, jsonLines(stdout).length]).toEqual([1, 50]);
    expect(stderr).toMatch(/^error: stdin line 51 is not utf-8 text.*\n$/);
  });

  it('writes CSV for a spreadsheet, and says what it left out', async () => {
    const { stderr } = await annotate([EXPORT, ...FIELDS, '--output', file('out.csv')]);
    expect(readFileSync(file('out.csv'), 'utf8')).toMatch(/^\ufeff/);
    expect(parse(readFileSync(file('out.csv')), { bom: true, columns: true })).toMatchObject([
      { id: '7', condition: 'when used indoors', Product: "'=Cámara" },
    ]);
    expect(stderr).toContain('unsupported language');
  });

  it('harms no file on a mistake, and says so in one line', async () => {
    const earlier = file('earlier.jsonl', 'earlier results');
    for (const [args, message] of [
      [['--output', earlier], 'has no column "text"'],
      [[...FIELDS, '--output', EXPORT], 'is the input'],
      [[...FIELDS, '--output', file('absent/out.csv')], 'Cannot write'],
      [[...FIELDS, '--output', earlier, '--model', 'absent'], 'absent'],
    ]) {
      const { status, stderr } = await annotate([EXPORT, ...args]);
      expect([status, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^error: .*${message}.*\n$`))]);
    }
    expect(readFileSync(earlier, 'utf8')).toBe('earlier results');
    expect(readFileSync(EXPORT, 'utf8')).toContain(FLASH);
  });
});

it('a long run shows its progress, and a short one does not', () => {
  onTestFinished(() => void vi.restoreAllMocks());
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const run = startFileRun({ name: 'a.csv', fractionRead: () => 0.25 }, {}, true);
  run.advance(500);
  expect(written).not.toHaveBeenCalled();
  clock.mockReturnValue(20_000);
  run.advance(500);
  expect(written).toHaveBeenCalledWith(expect.stringContaining('a.csv: 1000 reviews, 50 a second, 25% read'));
});

describeNeeding("util-linux's script", process.platform === 'linux' && onPath('script'))('on a terminal', () => {
  it('proviso annotate highlights the text', async () => {
    const command = `'${process.execPath}' dist/cli/main.js ${ANNOTATE.join(' ')} '${file('flash.txt', FLASH)}'`;
    const terminal = { TERM: 'xterm-256color', NO_COLOR: undefined, CI: undefined };
    const { stdout } = await launch('script', ['-qec', command, '/dev/null'], terminal).done;
    expect(stdout).toContain('\x1b[1;33mwhen used indoors\x1b[0m');
  });
});

describeWithPython('in Python', () => {
  it('the Avro file opens, and its offsets slice the text', { timeout: 180_000 }, async () => {
    await annotate([EXPORT, ...FIELDS, '--output', file('out.avro')]);
    const records = await apacheAvro('read_file', file('out.avro'));
    expect(records.map(({ id }) => id)).toEqual(['7', '8', '9']);
    expect(await apacheAvro('slices', records[0].text, records[0].conditions)).toEqual(['when used indoors']);
  });
});
