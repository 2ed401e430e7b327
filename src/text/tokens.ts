import type { Language } from './language.js';
import { wordOf, type Word } from './word.js';

/** `start` and `end` are UTF-16 indices. */
export interface Token {
  start: number;
  end: number;
  word: Word;
}

// Every repeat that can fail is bounded, so that matching takes linear time.
const DOMAIN = String.raw`(?:[a-z\d-]{1,63}\.(?:com|net|org|co\.uk)|(?:amazon|ebay|google|ciao)\.[a-z]{2})(?![\p{L}\p{N}])`;
const URL_TAIL = String.raw`[^\s<>"]{0,2000}[\p{L}\p{N}/]`;
const URL = String.raw`(?:https?://|www\.)${URL_TAIL}|${DOMAIN}(?:/${URL_TAIL})?`;
const EMAIL = String.raw`[a-z\d][\w.+-]{0,63}@(?:[a-z\d-]{1,63}\.){1,4}[a-z]{2,12}`;
const NUMBER = String.raw`\d{1,20}(?:[.,:]\d{1,20}){1,8}`;
// An apostrophe inside a word closes its first part: l'|eau, don'|t.
const WORD = String.raw`[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad\u200b-\u200d]*(?:['‘’´\x60](?=\p{L}))?`;
const EMOTICON = String.raw`(?<!\S)(?:[:;=]-?(?:[)(]{1,9}|[DPdp])|<3|\^_?\^)(?![\p{L}\p{N}])`;
// Emoji and other symbols match nothing, so they are passed over like spaces.
const MARK = String.raw`[.…]+|[!?]+|\p{Pd}+|\*+|,+|[\p{P}\p{Sc}+=<>°´\x60]`;

const PROSE = `${NUMBER}|${WORD}|(${EMOTICON})|${MARK}`;
const WITHOUT_LINKS = new RegExp(PROSE, 'gu');
const WITH_LINKS = new RegExp(`${EMAIL}|${URL}|${PROSE}`, 'giu');
const MAY_HOLD_LINK = /@|:\/\/|\.[a-z]{2}/i;

export function tokenize(text: string, language: Language): Token[] {
  const pattern = MAY_HOLD_LINK.test(text) ? WITH_LINKS : WITHOUT_LINKS;
  const tokens: Token[] = [];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    const isEmoticon = match[1] !== undefined;
    if (!isEmoticon) tokens.push({ start: match.index, end: pattern.lastIndex, word: wordOf(match[0], language) });
  }
  return tokens;
}
