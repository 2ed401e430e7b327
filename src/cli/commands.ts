import type { CommandSpec } from './command.js';
import { playground } from './playground.js';

export const COMMANDS: CommandSpec[] = [playground];
