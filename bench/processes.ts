import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export type CommandLine = (string | number)[];

export const inProject = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const proviso = (...args: CommandLine): CommandLine => [
  process.execPath,
  inProject('dist/cli/main.js'),
  ...args,
];

/** The first CPUs among those this process may use. */
const allowedCpus = /Cpus_allowed_list:\s*(\S+)/
  .exec(readFileSync('/proc/self/status', 'utf8'))![1]!
  .split(',')
  .flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => first + step);
  });

/** Confines every thread of the command, the garbage collector's and the compiler's too. */
export const onCores = (cores: number, command: CommandLine): CommandLine => [
  'taskset',
  '--cpu-list',
  allowedCpus.slice(0, cores).join(),
  ...command,
];

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  /** From launch to the first byte of standard output. */
  firstOutputSeconds: number;
  peakMb: number;
  /** Resident memory, ten times a second. */
  residentMb: number[];
  /** Empty unless `keepOutput`. */
  output: string;
}

/** User and system time of the children that have ended. */
function childrenCpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]!.split(' ');
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

function memoryOf(pid: number): { resident: number; peak: number } | undefined {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const [resident, peak] = ['VmRSS', 'VmHWM'].map((name) => new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1]);
  return resident && peak ? { resident: Number(resident) * 1.024e-3, peak: Number(peak) * 1.024e-3 } : undefined;
}

/** Runs a command to its end, and rejects if it fails. Run one at a time. */
export async function measure([program, ...args]: CommandLine, { keepOutput = false } = {}): Promise<Usage> {
  const usage: Usage = { seconds: 0, cpuSeconds: 0, firstOutputSeconds: 0, peakMb: 0, residentMb: [], output: '' };
  const cpuBefore = childrenCpuSeconds();
  const started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  const child = spawn(String(program), args.map(String), { stdio: ['ignore', 'pipe', 'pipe'] });
  child.stdout.once('data', () => (usage.firstOutputSeconds = elapsed()));
  if (keepOutput) child.stdout.setEncoding('utf8').on('data', (chunk: string) => (usage.output += chunk));
  const errors = text(child.stderr);
  const sampler = setInterval(() => {
    const memory = child.exitCode === null && child.signalCode === null && memoryOf(child.pid!);
    if (!memory) return;
    usage.residentMb.push(memory.resident);
    usage.peakMb = memory.peak;
  }, 100);
  const [code] = (await once(child, 'close').finally(() => clearInterval(sampler))) as [number | null];
  if (code !== 0) throw new Error(`${[program, ...args].join(' ')} failed:\n${(await errors).slice(-2000)}`);
  return { ...usage, seconds: elapsed(), cpuSeconds: childrenCpuSeconds() - cpuBefore };
}

export const outputOf = async (command: CommandLine): Promise<string> =>
  (await measure(command, { keepOutput: true })).output;
