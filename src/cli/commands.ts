import type { CommandSpec } from './command.js';

export const COMMANDS: CommandSpec[] = [];
