import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { inProject, type CommandLine } from './processes.js';

const ENVIRONMENT = join(homedir(), '.cache/proviso/bench-python');
const PYTHON = join(ENVIRONMENT, 'bin/python');
const REQUIREMENTS = inProject('bench/peers/requirements.txt');

function install(): void {
  const stamp = join(ENVIRONMENT, 'installed.txt');
  const wanted = readFileSync(REQUIREMENTS, 'utf8');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.error(`Installing the Python peers in ${ENVIRONMENT} (once; about 6 GB with PyTorch).`);
  execFileSync('python3', ['-m', 'venv', ENVIRONMENT], { stdio: 'inherit' });
  execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', '-r', REQUIREMENTS], { stdio: 'inherit' });
  writeFileSync(stamp, wanted);
}

/** A script of bench/peers, with one thread for numerics, which is the most work for a CPU-second. */
export function python(script: string, ...args: CommandLine): CommandLine {
  install();
  const threads = ['OMP', 'OPENBLAS', 'MKL', 'BLIS'].map((library) => `${library}_NUM_THREADS=1`);
  return ['env', ...threads, 'TOKENIZERS_PARALLELISM=false', PYTHON, inProject(`bench/peers/${script}`), ...args];
}
