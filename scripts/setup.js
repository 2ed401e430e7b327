// Makes a fresh clone ready to run: installs the dependencies if they are missing, then builds.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const root = new URL('..', import.meta.url);
if (!existsSync(new URL('node_modules/.package-lock.json', root))) execSync('npm ci', { cwd: root, stdio: 'inherit' });
await import('./build.js');
