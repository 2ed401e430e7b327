import { LANGUAGES } from '../text/language.js';
import { choice, withDefault } from './command.js';

export const LABEL_FORMAT = choice(
  ['jsonl', 'bio'],
  'conditions in JSON Lines, or CoNLL files with any tags (default: bio for .conll, .bio, .iob and .iob2)',
);

export const BIO_LANGUAGE = withDefault(
  choice(LANGUAGES, 'the language of BIO files, for stems and parts of speech'),
  'en',
);

export const isBio = (format: 'jsonl' | 'bio' | undefined, files: readonly string[]): boolean =>
  format ? format === 'bio' : files.some((file) => /\.(conll|bio|iob2?)$/i.test(file));
