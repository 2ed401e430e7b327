import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const run = promisify(execFile);
const POM = fileURLToPath(new URL('pom.xml', import.meta.url));
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'proviso');
const JARS = join(CACHE, `kafka-${createHash('sha256').update(readFileSync(POM)).digest('hex').slice(0, 8)}`);
const OLDEST_JAVA = 17;

/** A short-lived JVM starts in half the time without the optimising compiler and a concurrent collector. */
export const QUICK_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-Xms128m', '-Xmx768m'];

/** Whether Kafka's jars can be run here: Java 17 or later, and Maven unless they have been fetched already. */
export function canRunJars(): boolean {
  const banner = spawnSync('java', ['-version'], { encoding: 'utf8' }).stderr ?? '';
  const major = Number(/version "(\d+)/.exec(banner)?.[1]);
  return major >= OLDEST_JAVA && (existsSync(JARS) || spawnSync('mvn', ['--version']).status === 0);
}

/** The class path of Kafka and its tools, fetched on first use. */
export async function kafkaClassPath(): Promise<string> {
  if (!existsSync(JARS)) await fetchJars();
  return join(JARS, '*');
}

async function fetchJars(): Promise<void> {
  console.error(`Fetching Apache Kafka with Maven into ${JARS} (55 MB, once)`);
  mkdirSync(CACHE, { recursive: true });
  // Renamed when whole, so that neither an interrupted nor a concurrent fetch leaves half a Kafka in the cache.
  const partial = mkdtempSync(`${JARS}.partial-`);
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
  try {
    await run('mvn', ['-B', '-q', '-f', POM, goal, '-DincludeScope=runtime', `-DoutputDirectory=${partial}`]);
    renameSync(partial, JARS);
  } catch (error) {
    const { stdout = '' } = error as { stdout?: string };
    if (!existsSync(JARS)) throw new Error(`Maven could not fetch Apache Kafka.\n${stdout}`, { cause: error });
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

/**
 * Runs a main class of Kafka's (`org.apache.kafka.tools.TopicCommand`) or a single `.java` source file against Kafka's
 * jars. Resolves with what it printed; rejects if it fails.
 */
export async function kafkaTool(main: string, args: string[], input: string | Buffer = ''): Promise<string> {
  const logging = '-Dorg.slf4j.simpleLogger.defaultLogLevel=error';
  const command = [...QUICK_JVM, logging, '-Dfile.encoding=UTF-8', '-cp', await kafkaClassPath(), main, ...args];
  const running = run('java', command, { maxBuffer: 2 ** 28 });
  // A tool that exits without reading its input is judged by its exit status.
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}
