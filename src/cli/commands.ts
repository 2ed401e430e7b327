import { annotate } from './annotate.js';
import type { CommandSpec } from './command.js';
import { playground } from './playground.js';
import { replay } from './replay.js';
import { serve } from './serve.js';

export const COMMANDS: CommandSpec[] = [serve, annotate, replay, playground];
