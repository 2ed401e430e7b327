// The outside programs that these tests check Proviso against, each fetched once into the user's cache.
import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { QUICK_JVM } from '../../scripts/broker/jars.js';
import { freePorts, startDaemon } from '../../scripts/broker/processes.js';
import { describeNeeding } from '../support/needs.js';

const run = promisify(execFile);
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'proviso');
const APICURIO = '2.3.1.Final';

/** The folder appears only when whole, so an interrupted or concurrent fetch does no harm. */
async function cached(name, fill) {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const partial = mkdtempSync(`${folder}.partial-`);
  try {
    await fill(partial);
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}

export const describeWithPython = describeNeeding(
  'Python 3 with venv',
  spawnSync('python3', ['-c', 'import ensurepip, venv']).status === 0,
);

/** A Python with Apache's Avro library and what the example consumer needs. */
export async function python() {
  const packages = ['avro==1.12.2', ...readFileSync('examples/python/requirements.txt', 'utf8').trim().split('\n')];
  const name = `python-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 8)}`;
  const folder = await cached(name, async (folder) => {
    await run('python3', ['-m', 'venv', folder]);
    await run(join(folder, 'bin/python'), ['-m', 'pip', 'install', '--quiet', ...packages]);
  });
  return join(folder, 'bin/python');
}

/** Runs a function of apache_avro.py on JSON arguments. */
export async function apacheAvro(name, ...args) {
  const running = run(await python(), ['test/records/apache_avro.py', name], { maxBuffer: 2 ** 28 });
  running.child.stdin.end(JSON.stringify(args));
  return JSON.parse((await running).stdout);
}

const apicurio = () =>
  cached(`apicurio-${APICURIO}`, async (folder) => {
    const artifact = `-Dartifact=io.apicurio:apicurio-registry-app:${APICURIO}:tar.gz:all`;
    const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy';
    await run('mvn', ['-B', '-q', goal, artifact, `-DoutputDirectory=${folder}`], { cwd: folder });
    const archive = join(folder, `apicurio-registry-app-${APICURIO}-all.tar.gz`);
    await run('tar', ['xzf', archive], { cwd: folder });
    rmSync(archive);
  });

/** Reads single-object values with Apache's Avro library for Java, which comes with Apicurio. Gives JSON Lines. */
export async function readWithJava(schemaFile, values) {
  const program = [
    '-Dfile.encoding=UTF-8',
    '-cp',
    join(await apicurio(), 'lib/*'),
    'test/records/ReadSingleObject.java',
  ];
  const hex = values.map((value) => value.toString('hex'));
  return (await run('java', [...QUICK_JVM, ...program, schemaFile, ...hex])).stdout;
}

/** A real schema registry, in memory, on loopback. `url` is its Confluent-compatible API. */
export async function startApicurio(logFile) {
  const folder = await apicurio();
  const [port] = await freePorts(1);
  const jar = join(folder, `apicurio-registry-app-${APICURIO}-runner.jar`);
  const listening = ['-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`];
  const daemon = startDaemon('java', [...QUICK_JVM, ...listening, '-jar', jar], logFile);
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  await daemon.until(async () => (await fetch(`${url}/subjects`).catch(() => undefined))?.ok);
  return { url, stop: daemon.stop };
}
