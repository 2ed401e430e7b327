#!/usr/bin/env node
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { UserError } from '../errors.js';
import { toCommand } from './command.js';
import { COMMANDS } from './commands.js';

// Seeing a batch's tokens outlive one collection, V8 would make them all in its old space: a tenth more time, and 20 MB
// a worker. The flag holds for the whole process, so the library leaves it to its host.
setFlagsFromString('--no-allocation-site-pretenuring');

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;
const program = new Command('proviso').description(description!).version(version!);
for (const spec of COMMANDS) program.addCommand(toCommand(spec));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  program.error(`error: ${error.message}`);
}
