import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { optionsPage, PAGE } from '../../scripts/options-page.js';
import { flagOf } from '../../src/cli/command.js';
import { COMMANDS } from '../../src/cli/commands.js';

const proviso = (...args) => spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });

it('has docs/options.md as `npm run docs` writes it', async () => {
  expect(readFileSync(PAGE, 'utf8')).toBe(await optionsPage());
});

it.each(COMMANDS)('$name has help with an example that uses only its own options', ({ name, example, options }) => {
  const { status, stdout } = proviso(name, '--help');
  expect(status).toBe(0);
  expect(stdout).toContain(`Example:\n  ${example}`);
  expect(example).toContain(`proviso ${name}`);
  expect(Object.keys(options).map(flagOf)).toEqual(expect.arrayContaining(example.match(/--[a-z-]+/g) ?? []));
});

it.each([
  [['annotate', '--workers', 'many'], 'Use a whole number'],
  [['annotate', '--model', 'quick'], 'quick'],
  [['annotate', 'no-such-file.csv'], 'no-such-file.csv'],
  [['serve'], 'required option'],
  [['playground', '--model', 'quick'], 'quick'],
])('answers the mistake %j with one line', (args, words) => {
  const { status, stderr } = proviso(...args);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(words);
});
