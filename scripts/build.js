// Compiles src/ to dist/, file for file. Types are checked apart, by `npm run typecheck`.
import { chmodSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundleDetector } from './bundle-detector.js';
import { bundleStemmers } from './bundle-stemmers.js';

const root = fileURLToPath(new URL('..', import.meta.url));
await bundleDetector(root);
bundleStemmers(root);
await build({
  absWorkingDir: root,
  entryPoints: ['src/**/*.ts', 'src/**/*.html', 'src/**/*.css'],
  loader: { '.html': 'copy', '.css': 'copy' },
  outdir: 'dist',
  outbase: 'src',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
});
chmodSync(new URL('../dist/cli/main.js', import.meta.url), 0o755);
