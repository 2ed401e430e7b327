import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { loadMiner, MAX_TEXT_LENGTH, UserError } from '../../src/index.js';

const FLASH = 'The flash is horrible when used indoors.';
let miner;
beforeAll(async () => (miner = await loadMiner()));
afterAll(() => miner.close());

it('takes one text or many, with or without a language', async () => {
  const one = await miner.annotate(FLASH);
  expect(one).toMatchObject({ text: FLASH, language: 'en', status: 'OK', conditions: [{ text: 'when used indoors' }] });
  const many = await miner.annotate([null, { text: FLASH, language: 'en-GB' }, { text: 'Gut.', language: 'de' }]);
  expect(many.map(({ status }) => status)).toEqual(['NO_TEXT', 'OK', 'UNSUPPORTED_LANGUAGE']);
  expect(many[1]).toEqual(one);
  expect(await miner.annotate([])).toEqual([]);
});

it('keeps the order of a call that is shared out in several tasks', async () => {
  const texts = Array.from({ length: 2500 }, (_, position) => `Room ${position} is fine.`);
  expect((await miner.annotate(texts)).map(({ text }) => text)).toEqual(texts);
});

it('takes a threshold for one call', async () => {
  expect((await miner.annotate(FLASH, { threshold: 1 })).conditions).toEqual([]);
  expect((await miner.annotate(FLASH)).conditions).toHaveLength(1);
});

it('counts its limit in code points', async () => {
  await expect(miner.annotate('😀'.repeat(MAX_TEXT_LENGTH))).resolves.toMatchObject({ conditions: [] });
  await expect(miner.annotate(['', 'a'.repeat(MAX_TEXT_LENGTH + 1)])).rejects.toThrow(/texts\[1\] is longer/);
});

it.each([
  [() => miner.annotate([FLASH, 5]), 'texts[1] must be a string'],
  [() => miner.annotate([{ body: FLASH }]), 'texts[0] must be a string'],
  [() => miner.annotate(FLASH, { threshold: 50 }), 'threshold must be a number from 0 to 1'],
  [() => loadMiner('accurate'), 'The options must be an object'],
  [() => loadMiner({ device: 'gpu' }), 'device must be cpu, cuda or webgpu'],
  [() => loadMiner({ workers: 0 }), 'workers must be a whole number'],
])('names a caller’s mistake: %#', async (call, message) => {
  const error = await call().catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(message);
});

/** Runs a program that imports the built package by its name, in a home folder of its own. */
async function runProgram(source) {
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', source], {
    env: { HOME: home, PATH: process.env.PATH },
  });
  return { stdout, written: readdirSync(home) };
}

it('runs the first example of its page, ends without close, and leaves no telemetry id', async () => {
  const page = readFileSync(new URL('../../docs/library.md', import.meta.url), 'utf8');
  const [, source, printed] = /```js\n(.*?)```.*?```text\n(.*?)```/s.exec(page);
  expect(await runProgram(source)).toEqual({ stdout: printed, written: [] });
});

it('loads neither Kafka nor training code, nor a runtime, when imported', async () => {
  const hook = `import { writeSync } from 'node:fs'; export const load = (url, context, next) => (writeSync(1, url + '\\n'), next(url, context));`;
  const { stdout } = await runProgram(`
    (await import('node:module')).register('data:text/javascript,' + ${JSON.stringify(encodeURIComponent(hook))});
    await import('proviso');`);
  expect(stdout).toContain('dist/engine/pool.js');
  expect(stdout).not.toMatch(/kafkajs|dist\/(kafka|training)\/|@tensorflow|onnxruntime-node/);
});
