import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, it } from 'vitest';

/** `describe` for tests that need something installed: skipped without it, and a failure under CI=true. */
export function describeNeeding(what: string, present: boolean) {
  return (name: string, suite: () => void) => {
    if (present) return describe(name, suite);
    if (process.env.CI !== 'true') return describe.skip(`${name} (needs ${what})`, suite);
    return it(name, () => {
      throw new Error(`These tests need ${what}, and may not be skipped under CI=true.`);
    });
  };
}

export function onPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export const describeWithPrograms = (...programs: string[]) =>
  describeNeeding(programs.join(', '), programs.every(onPath));
