// Runs when the package is made, by `npm pack` or by an install from git: builds, then adds what only a package needs.
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import './build.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const require = createRequire(import.meta.url);

execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', 'tsconfig.types.json'], {
  cwd: root,
  stdio: 'inherit',
});

// onnxruntime-node's install script downloads its CUDA provider, so as a dependency it would fail wherever only a
// registry can be reached. The package carries this platform's CPU and WebGPU build instead.
const source = dirname(require.resolve('onnxruntime-node/package.json'));
const target = join(root, 'dist/vendor/onnxruntime-node');
const filter = (file) => !/\.(map|d\.ts)$|providers_(cuda|tensorrt)/.test(file);
for (const folder of ['dist', `bin/napi-v6/${process.platform}/${process.arch}`]) {
  cpSync(join(source, folder), join(target, folder), { recursive: true, filter });
}
const { name, version, license, main } = require('onnxruntime-node/package.json');
writeFileSync(join(target, 'package.json'), JSON.stringify({ name, version, license, main, type: 'commonjs' }));
cpSync(join(root, 'scripts/onnxruntime-license.txt'), join(target, 'LICENSE'));
