import { annotate } from './annotate.js';
import type { CommandSpec } from './command.js';
import { compare } from './compare.js';
import { corpus } from './corpus.js';
import { feed } from './feed.js';
import { evaluate } from './evaluate.js';
import { parser } from './parser.js';
import { playground } from './playground.js';
import { replay } from './replay.js';
import { serve } from './serve.js';
import { train } from './train.js';
import { tail } from './tail.js';

export const COMMANDS: CommandSpec[] = [
  serve,
  annotate,
  feed,
  tail,
  replay,
  playground,
  train,
  evaluate,
  compare,
  corpus,
  parser,
];
