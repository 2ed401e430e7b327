import snowball from 'snowball-stemmers';
import { perLanguage, type Language } from './language.js';
import { memoize } from './memo.js';

/** What a token is, however it was typed. */
export interface Word {
  /** Lower case, composed, with one spelling for each quote, dash and run of marks. `URL` and `EMAIL` stand for theirs. */
  form: string;
  /** The Snowball stem, or the class: `NUMBER`, `EMAIL` or `URL`. */
  stem: string;
  /** Punctuation, at which no span starts or ends. */
  isMark: boolean;
}

export const WORDS_CACHED = 40_000;
/** Longer words are read by their start. */
const LONGEST_WORD = 40;
const STEMMERS = { en: 'english', es: 'spanish', fr: 'french', it: 'italian' };

function markForm(raw: string): string {
  if (/^(\.\.|\.?…)/.test(raw)) return '…';
  if (/^["“”„«»]/.test(raw)) return '"';
  if (/^['‘’´`]/.test(raw)) return "'";
  return /^\p{Pd}/u.test(raw) ? '-' : String.fromCodePoint(raw.codePointAt(0)!);
}

function describe(raw: string, stem: (form: string) => string): Word {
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

const readers = perLanguage((language) => {
  const stemmer = snowball.newStemmer(STEMMERS[language]);
  return memoize(WORDS_CACHED, (raw: string) => describe(raw, (form) => stemmer.stem(form)), detached);
});

export function wordOf(raw: string, language: Language): Word {
  return readers[language](raw.length > LONGEST_WORD ? raw.slice(0, LONGEST_WORD) : raw);
}

export const withoutAccents = (form: string): string => form.normalize('NFD').replace(/\p{M}/gu, '');
