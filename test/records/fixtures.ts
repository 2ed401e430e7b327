import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import avro from 'avsc';
import { afterAll, onTestFinished } from 'vitest';
import { confluentHeader } from '../../src/records/framing.js';

export const SEED = { seed: 20_260_301 };
export const SOURCE = { topic: 'reviews', partition: 3, offset: 17, timestamp: 1_798_761_600_000 };
export const FLASH = 'The flash is horrible when used indoors.';

export const RECORD = {
  id: 'r1',
  text: `📷 ${FLASH}`,
  language: 'en',
  status: 'OK',
  sentences: [{ start: 0, end: 42 }],
  conditions: [
    {
      start: 24,
      end: 41,
      text: 'when used indoors',
      kind: 'TEMPORAL',
      connective: 'when',
      score: 0.97,
      consequent: { start: 2, end: 23, text: 'The flash is horrible' },
      sentence: 0,
    },
  ],
  fields: { product: 'Cámara' },
  model: { name: 'fast', version: '1.0.0', checksum: '1a2b3c4d', threshold: 0.4 },
  source: SOURCE,
  processedAt: 1_798_761_600_012,
};

/** A folder for one test file. The function gives a path in it, and writes the content if there is any. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'proviso-records-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name, content?) => {
    if (content !== undefined) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}

export const recordOf = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
export const toAvro = (schema, value) => avro.Type.forSchema(schema).toBuffer(value);
export const registryFramed = (id, body) => Buffer.concat([confluentHeader(id), body]);
export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Starts a program, and stops it at the end of the test. */
export function launch(command, args, env = {}) {
  const child = spawn(command, args, { env: { ...process.env, FORCE_COLOR: undefined, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
  child.stdin.on('error', () => {});
  // On a busy machine even a short run lasts long enough to show its progress.
  const messages = () => printed.stderr.replace(/^.*: \d+ reviews, \d+ a second.*\n/gm, '');
  const done = once(child, 'close').then(([status]) => ({ status, stdout: printed.stdout, stderr: messages() }));
  return { child, printed, done };
}

export const startProviso = (args, env?) => launch(process.execPath, ['dist/cli/main.js', ...args], env);

export function proviso(args, input: string | Buffer = '', env?) {
  const { child, done } = startProviso(args, env);
  child.stdin.end(input);
  return done;
}
