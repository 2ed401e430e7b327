// Sets up @tensorflow/tfjs-node-gpu in .cache/tensorflow, where `train` and `--runtime tensorflow` look for it.
// Its own installer downloads TensorFlow 2.9 for CUDA 11.2. With --cpu, or where that download fails, the binding is
// compiled against the libraries in the tensorflow-cpu wheel instead (Linux; needs pip, make and g++).
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE = '@tensorflow/tfjs-node-gpu';
const WHEEL = 'tensorflow-cpu==2.19.1';

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = join(root, '.cache/tensorflow');
const binding = join(folder, 'node_modules', PACKAGE);
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: 'inherit' });
const succeeds = (cwd, command, ...args) => spawnSync(command, args, { cwd }).status === 0;
const loads = () => existsSync(binding) && succeeds(folder, process.execPath, '-e', `require('${PACKAGE}')`);

function buildAgainstWheel() {
  const wheel = join(folder, 'wheel');
  run(
    folder,
    'python3',
    '-m',
    'pip',
    'install',
    '--quiet',
    '--no-deps',
    '--no-compile',
    '--upgrade',
    '--target',
    wheel,
    WHEEL,
  );
  const deps = join(binding, 'deps');
  rmSync(deps, { recursive: true, force: true });
  mkdirSync(join(deps, 'lib'), { recursive: true });
  const link = (from, to) => symlinkSync(join(wheel, 'tensorflow', from), join(deps, to));
  link('include', 'include');
  for (const name of ['libtensorflow.so', 'libtensorflow_cc.so.2']) link('libtensorflow_cc.so.2', `lib/${name}`);
  for (const end of ['so', 'so.2']) link('libtensorflow_framework.so.2', `lib/libtensorflow_framework.${end}`);
  run(binding, 'npm', 'run', 'build-addon-from-source');
}

if (!loads()) {
  const version = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).peerDependencies[PACKAGE];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: { [PACKAGE]: version } }));
  run(folder, 'npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund');
  if (process.argv.includes('--cpu') || !succeeds(binding, 'npm', 'run', 'install')) buildAgainstWheel();
  run(folder, process.execPath, '-e', `require('${PACKAGE}')`);
}
console.log(`${PACKAGE} is ready.`);
