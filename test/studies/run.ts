import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { testFolder } from '../support/proviso-process.js';

export function proviso(args, status = 0) {
  const result = spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });
  expect(result.status, result.stderr).toBe(status);
  return result;
}

export function saved(name, content) {
  const file = join(testFolder(), name);
  writeFileSync(file, content);
  return file;
}

/** Made-up news, with the tags of the protest-event task. */
export function protestNews(groups, places) {
  const lines = (words, type) =>
    words.split(' ').map((word, at) => `${word}\t${type ? `${at ? 'I' : 'B'}-${type}` : 'O'}\n`);
  const sentences = groups.flatMap((group) =>
    places.flatMap((place) =>
      ['marched', 'rallied', 'gathered'].map((verb) => [
        lines(group, 'participant'),
        lines(verb, 'trigger'),
        lines('in'),
        lines(place, 'place'),
        lines('.'),
        '\n',
      ]),
    ),
  );
  return sentences.flat(2).join('');
}
