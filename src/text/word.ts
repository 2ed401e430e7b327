import { createRequire } from 'node:module';
import type Snowball from 'snowball-stemmers';
import { perLanguage, type Language } from './language.js';
import { memoize } from './memo.js';

/** The build's faster copy. An import would first scan its 23,000 lines for export names, and take twice as long. */
const snowball = createRequire(import.meta.url)('../../dist/vendor/snowball-stemmers.cjs') as typeof Snowball;

/** What a token is, however it was typed. */
export interface Word {
  /** Lower case, composed, with one spelling for each quote, dash and run of marks. `URL` and `EMAIL` stand for theirs. */
  form: string;
  /** The Snowball stem, or the class: `NUMBER`, `EMAIL` or `URL`. */
  stem: string;
  /** Punctuation, at which no span starts or ends. */
  isMark: boolean;
  /** Unique among the words that `wordOf` gives. The word encoder knows a word by it, so an altered copy needs `wordOf` too. */
  serial: number;
}

export const WORDS_CACHED = 30_000;
/** Longer words are read by their start. */
const LONGEST_WORD = 40;
const STEMMERS = { en: 'english', es: 'spanish', fr: 'french', it: 'italian' };

function markForm(raw: string): string {
  if (/^(\.\.|\.?…)/.test(raw)) return '…';
  if (/^["“”„«»]/.test(raw)) return '"';
  if (/^['‘’´`]/.test(raw)) return "'";
  return /^\p{Pd}/u.test(raw) ? '-' : String.fromCodePoint(raw.codePointAt(0)!);
}

function describe(raw: string, stem: (form: string) => string): Omit<Word, 'serial'> {
  if (!/^[\p{L}\p{N}]/u.test(raw)) {
    const form = markForm(raw);
    return { form, stem: form, isMark: !/[%°\p{Sc}]/u.test(form) };
  }
  if (/^[\d.,:]+$/.test(raw)) return { form: raw, stem: 'NUMBER', isMark: false };
  if (raw.includes('.') || raw.includes('/')) {
    const link = raw.includes('@') && !raw.includes('/') ? 'EMAIL' : 'URL';
    return { form: link, stem: link, isMark: false };
  }
  const form = raw
    .replace(/[‘’´`ʼ]/g, "'")
    .replace(/\p{Cf}|\ufe0f/gu, '')
    .normalize('NFKC')
    .toLowerCase();
  return { form, stem: stem(form), isMark: false };
}

// V8 keeps a whole review alive for as long as a slice of it is, so the cache holds copies.
const detached = (raw: string) => Buffer.from(raw).toString();

let wordsRead = 0;
const readers = perLanguage((language) => {
  const stemmer = snowball.newStemmer(STEMMERS[language]);
  const read = (raw: string): Word => {
    const { form, stem, isMark } = describe(raw, (form) => stemmer.stem(form));
    return { form, stem, isMark, serial: ++wordsRead };
  };
  return memoize(WORDS_CACHED, read, detached);
});

export function wordOf(raw: string, language: Language): Word {
  return readers[language](raw.length > LONGEST_WORD ? raw.slice(0, LONGEST_WORD) : raw);
}

export const withoutAccents = (form: string): string =>
  /[^ -~]/.test(form) ? form.normalize('NFD').replace(/\p{M}/gu, '') : form;
