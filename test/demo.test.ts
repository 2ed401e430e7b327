import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { describeWithJars } from './support/kafka.js';

async function demo(env = {}) {
  const options = { env: { ...process.env, ...env } };
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/demo.ts'], options);
  expect(stdout).toContain('The flash is horrible [when used indoors]');
  for (const language of ['en', 'es', 'fr', 'it']) expect(stdout).toMatch(new RegExp(` · ${language}\n.*\\[.+\\]`));
  expect(stdout).toContain('12 reviews in, 12 Avro records out');
  return stdout;
}

describeWithJars('the demo', () => {
  it('prints conditions in four languages from a real broker, whatever the environment sets', async () => {
    expect(await demo({ PROVISO_TLS: 'true' })).toContain('$ proviso serve');
  }, 180_000);
});

it('the demo says what to install, and runs in memory, without Docker or Java', async () => {
  expect(await demo({ PATH: '', PROVISO_LOCAL_KAFKA: 'jars' })).toContain('install Docker, or Java 17');
});
