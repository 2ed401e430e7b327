// `npm run check:image`: the Dockerfile's `cpu` target without a Docker engine. Its stages' own steps run in clean
// folders, on this machine's Node in place of the base image's. The result must then annotate a review from a real
// Kafka as the image's user, who can write to none of its files, and exit 0 on SIGTERM. Changing user needs root.
import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { AnnotatedReview } from '../src/records/review.js';
import { startBroker } from './broker/broker.js';
import { freePorts, startDaemon } from './broker/processes.js';
import { createTopics } from './broker/topics.js';

interface Stage {
  root: string;
  workdir: string;
  env: Record<string, string>;
  /** USER, ENTRYPOINT and the like, as written. */
  settings: Record<string, string>;
}

const CONTEXT = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'proviso-image-'));
const copy = (from: string, to: string) => cpSync(from, to, { recursive: true, verbatimSymlinks: true });
// `npm run` passes on settings of this checkout, which a build would not have.
const hostEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|PROVISO_)/.test(name)));

const sections = readFileSync(join(CONTEXT, 'Dockerfile'), 'utf8')
  .replace(/^#.*\n|\\\n/gm, '')
  .split(/^FROM /m)
  .map((section) => section.split('\n').filter(Boolean));

function build(name: string): Stage {
  const [from, ...steps] = sections.find(([first]) => first?.endsWith(` AS ${name}`)) ?? [];
  // No CPU stage is used twice, so a stage may go on in its parent's folder.
  const base = from!.split(' ')[0]!;
  const stage = base.includes(':') ? { root: join(scratch, name), workdir: '/', env: {}, settings: {} } : build(base);
  for (const step of steps) {
    console.log(`[${name}] ${step.replace(/ +/g, ' ')}`);
    apply(stage, step);
  }
  return stage;
}

function apply(stage: Stage, step: string): void {
  const [instruction = '', ...words] = step.split(/ +/);
  const within = (path: string) => join(stage.root, path.startsWith('/') ? '' : stage.workdir, path);
  if (instruction === 'WORKDIR') mkdirSync(within((stage.workdir = words[0]!)), { recursive: true });
  else if (instruction === 'ENV') Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split('='))));
  else if (instruction === 'RUN') execSync(words.join(' '), { cwd: within('.'), env: { ...hostEnv, ...stage.env } });
  else if (instruction === 'COPY') {
    const context = words[0]!.startsWith('--from=') ? build(words.shift()!.split('=')[1]!).root : CONTEXT;
    const target = within(words.pop()!);
    for (const source of words.map((word) => join(context, word))) {
      copy(source, statSync(source).isDirectory() ? target : join(target, basename(source)));
    }
  } else stage.settings[instruction] = words.join(' ');
}

/** Copies this Node and its own libraries, as they may be in a home folder that the image's user cannot enter. */
function installNode(prefix: string): string {
  const own = dirname(dirname(process.execPath));
  const linked = execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).split(/\s/);
  for (const file of [process.execPath, ...linked.filter((word) => word.startsWith(`${own}/`))]) {
    const target = join(prefix, relative(own, file));
    mkdirSync(dirname(target), { recursive: true });
    copyFileSync(file, target);
  }
  return join(prefix, 'bin');
}

async function run({ root, env, settings }: Stage, brokers: string[]): Promise<void> {
  const bin = installNode(join(root, 'usr/local'));
  chmodSync(scratch, 0o755);
  const [uid, gid] = settings.USER!.split(':');
  assert.notEqual(Number(uid), 0);
  const [port] = await freePorts(1);
  const variables = {
    ...env,
    PATH: `${bin}:/usr/bin:/bin`,
    // The copy of Node would look for this where it came from.
    OPENSSL_CONF: '/dev/null',
    PROVISO_BROKERS: brokers.join(),
    PROVISO_INPUT_TOPIC: 'reviews',
    PROVISO_OUTPUT_TOPIC: 'conditions',
    PROVISO_HTTP_PORT: String(port),
  };
  const asUser = [`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--no-new-privs'];
  const exec = (...command: string[]) =>
    execFileSync('setpriv', [...asUser, ...command], { cwd: root, env: variables, encoding: 'utf8', timeout: 120_000 });
  assert.equal(exec('find', root, '-writable'), '');

  cpSync(join(CONTEXT, 'samples/reviews.jsonl'), join(scratch, 'reviews.jsonl'));
  await createTopics(brokers, ['reviews', 'conditions', 'conditions-dead-letters']);
  exec('proviso', 'feed', join(scratch, 'reviews.jsonl'), '--topic', 'reviews');

  const command = [settings.ENTRYPOINT!, settings.CMD!].flatMap((list) => JSON.parse(list) as string[]);
  const rooted = command.map((word) => (word.startsWith('/') ? join(root, word) : word));
  const service = startDaemon('setpriv', [...asUser, ...rooted], join(scratch, 'service.log'), variables);
  const metrics = () => fetch(`http://127.0.0.1:${port}/metrics`).then((response) => response.text(), String);
  await service.until(async () => /^proviso_conditions_total/m.test(await metrics()));
  assert.equal(await service.stop('SIGTERM'), 0, service.log());

  const models = ['fast', 'accurate'].filter((name) => existsSync(join(CONTEXT, 'models', name)));
  const jsonl = ['--output-format', 'jsonl'];
  const outputs = [
    exec('proviso', 'tail', '--topic', 'conditions', '--from', 'earliest', '--until-end', ...jsonl),
    ...models.map((model) => exec('proviso', 'annotate', join(scratch, 'reviews.jsonl'), '--model', model, ...jsonl)),
  ];
  for (const output of outputs) {
    assert.equal((JSON.parse(output.split('\n')[0]!) as AnnotatedReview).conditions[0]?.text, 'when used indoors');
  }
  const size = execFileSync('du', ['-sm', join(root, 'app')], { encoding: 'utf8' }).split('\t')[0];
  console.log(`The cpu target (${size} MB in /app) served a review as user ${uid} and exited 0 on SIGTERM.`);
}

try {
  assert.equal(process.getuid?.(), 0, "Run this as root, so that it can become the image's user.");
  const image = build('cpu');
  const broker = await startBroker();
  await run(image, broker.brokers).finally(() => broker.stop());
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
