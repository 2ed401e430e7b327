// `npm run check:install [-- NODE...]`: installs the package into empty folders, from `npm pack` and from this
// repository's git URL (its last commit), and uses it there. Each NODE is a further Node executable to try.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { AnnotatedReview } from '../src/records/review.js';
import { startBroker } from './broker/broker.js';
import { freePorts } from './broker/processes.js';
import { createTopics } from './broker/topics.js';

const ROOT = new URL('..', import.meta.url);
const REVIEW = { id: 'r1', text: 'The flash is horrible when used indoors.', language: 'en' };
const PROGRAM = `
import { loadMiner, type AnnotatedText } from 'proviso';
const miner = await loadMiner();
const results: AnnotatedText[] = await miner.annotate([${JSON.stringify(REVIEW.text)}]);
// @ts-expect-error The declarations are real ones: a single text gives no array.
void (await miner.annotate('Fine.')).length;
console.log(JSON.stringify(results[0]));
`;

const scratch = mkdtempSync(join(tmpdir(), 'proviso-install-'));
// A user's npm knows nothing of this repository's settings, which `npm run` puts in the environment.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_.*(onnx|prefix|allow)|npm_package|ORT_)/i.test(name)),
);
const run = (cwd: string | URL, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', timeout: 600_000, stdio: ['ignore', 'pipe', 'pipe'] });

function install(name: string, source: string): string {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  writeFileSync(join(folder, 'reviews.jsonl'), JSON.stringify(REVIEW) + '\n');
  writeFileSync(join(folder, 'program.ts'), PROGRAM);
  run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source);
  assert(
    !existsSync(join(folder, 'node_modules/onnxruntime-node')),
    'The packaged ONNX Runtime must be the one in use.',
  );
  const tsc = fileURLToPath(new URL('node_modules/typescript/bin/tsc', ROOT));
  run(
    folder,
    process.execPath,
    tsc,
    '--strict',
    '--skipDefaultLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'program.ts',
  );
  return folder;
}

async function use(folder: string, node: string, brokers: string[], prefix: string): Promise<void> {
  const proviso = (...args: string[]) => run(folder, node, 'node_modules/.bin/proviso', ...args);
  const expectCondition = (output: string) =>
    assert.deepEqual(
      (JSON.parse(output) as AnnotatedReview).conditions.map(({ text }) => text),
      ['when used indoors'],
    );

  for (const options of [[], ['--model', 'accurate']]) {
    expectCondition(proviso('annotate', 'reviews.jsonl', '--output-format', 'jsonl', ...options));
  }
  expectCondition(run(folder, node, 'program.js'));

  const [input, output, dead] = [`${prefix}-in`, `${prefix}-out`, `${prefix}-dead`];
  await createTopics(brokers, [input, output, dead]);
  const kafka = ['--brokers', brokers.join()];
  const topics = ['--input-topic', input, '--output-topic', output, '--dead-letter-topic', dead, '--group', prefix];
  proviso('feed', 'reviews.jsonl', ...kafka, '--topic', input);
  proviso('serve', ...kafka, ...topics, '--http-port', String((await freePorts(1))[0]), '--until-end');
  expectCondition(proviso('tail', ...kafka, '--topic', output, '--until-end', '--output-format', 'jsonl'));
}

const broker = await startBroker();
try {
  run(ROOT, 'npm', 'pack', '--pack-destination', scratch);
  const sources = { tarball: join(scratch, readdirSync(scratch)[0]!), git: `git+${ROOT.href.replace(/\/$/, '')}` };
  for (const [name, source] of Object.entries(sources)) {
    const folder = install(name, source);
    const nodes = [process.execPath, ...(name === 'tarball' ? process.argv.slice(2) : [])];
    for (const [position, node] of nodes.entries()) {
      await use(folder, node, broker.brokers, `${name}-${position}`);
      console.log(
        `Installed from ${name}: annotate, the library and serve work on Node ${run(folder, node, '-v').trim()}.`,
      );
    }
  }
} finally {
  await broker.stop();
  rmSync(scratch, { recursive: true });
}
