#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { UserError } from '../errors.js';
import { toCommand } from './command.js';
import { COMMANDS } from './commands.js';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;
const program = new Command('proviso').description(description!).version(version!);
for (const spec of COMMANDS) program.addCommand(toCommand(spec));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  program.error(`error: ${error.message}`);
}
