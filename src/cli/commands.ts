import type { CommandSpec } from './command.js';
import { playground } from './playground.js';
import { serve } from './serve.js';

export const COMMANDS: CommandSpec[] = [serve, playground];
