// Section 5.3's rule baselines. Both were published for English; the other languages' words are our translations.
import type { Candidate, LoadMiner, TokenSpan } from '../../mining/miner.js';
import { perLanguage, type Language } from '../../text/language.js';
import type { Sentence } from '../../text/sentence.js';
import { withoutAccents } from '../../text/word.js';
import { loadParser, type Parse } from '../parser/parser.js';
import { scored, trimmed } from './candidates.js';

/** For each language, the length of the listed phrase that starts at a token, or 0. */
function phraseFinder(lists: Record<Language, string>): (sentence: Sentence, at: number) => number {
  const phrases = perLanguage((language) => lists[language].split(', ').map((phrase) => phrase.split(' ')));
  // Accents are often left out, but one that is typed counts: "sí" is not "si".
  const isTyped = (word: string, form: string | undefined) => form === word || form === withoutAccents(word);
  return ({ language, tokens }, at) =>
    phrases[language].find((words) => words.every((word, by) => isTyped(word, tokens[at + by]?.word.form)))?.length ??
    0;
}

const opening = phraseFinder({
  en: 'if, unless, until, in case',
  es: 'si, a menos que, a no ser que, hasta que, en caso',
  fr: "si, s' il, s' ils, à moins, jusqu' à ce, en cas, au cas où",
  it: 'se, a meno che, finché, in caso, nel caso',
});
const closing = phraseFinder({ en: 'then', es: 'entonces', fr: 'alors', it: 'allora' });

const subordinator = phraseFinder({
  en: 'if, unless, until, when, whenever, while, once, after, before, since, because, although, though, whether, where, as',
  es: 'si, salvo, hasta, cuando, siempre, mientras, tras, después, antes, desde, porque, aunque, donde, como, según, al',
  fr: "si, s', sauf, jusqu', quand, lorsque, lorsqu', tant, dès, après, avant, depuis, parce, puisque, quoique, comme",
  it: 'se, qualora, purché, finché, quando, mentre, appena, dopo, prima, poiché, perché, siccome, sebbene, benché, nonostante, dove',
});

const certain = (spans: TokenSpan[]): Candidate[] =>
  spans.filter(({ start, end }) => end - start > 1).map((span) => scored(span, 1));

/** From a connective up to the first "then" or comma, or else the end of the sentence. */
export function chikersal(sentence: Sentence): Candidate[] {
  const { tokens } = sentence;
  const spans: TokenSpan[] = [];
  for (let start = 0; start < tokens.length; start++) {
    let end = start + opening(sentence, start);
    if (end === start) continue;
    while (end < tokens.length && tokens[end]!.word.form !== ',' && !closing(sentence, end)) end++;
    spans.push(trimmed({ start, end }, tokens));
    start = end;
  }
  return certain(spans);
}

/** Each adverbial clause whose first word is one of sixteen connectives. */
export function mausam(sentence: Sentence, { heads, relations }: Parse): Candidate[] {
  const subtrees = heads.map((_, at) => ({ start: at, end: at + 1 }));
  heads.forEach((first, at) => {
    for (let head = first; head >= 0; head = heads[head]!) {
      subtrees[head] = { start: Math.min(subtrees[head]!.start, at), end: Math.max(subtrees[head]!.end, at + 1) };
    }
  });
  const clauses = subtrees.filter((_, at) => relations[at] === 'advcl').map((span) => trimmed(span, sentence.tokens));
  return certain(clauses.filter(({ start }) => subordinator(sentence, start)));
}

export const RULES = {
  chikersal: () => Promise.resolve({ mine: (sentences) => Promise.resolve(sentences.map(chikersal)) }),
  mausam: async (_model, open) => {
    const parse = await loadParser(open);
    return { mine: async (sentences) => (await parse(sentences)).map((own, at) => mausam(sentences[at]!, own)) };
  },
} satisfies Record<string, LoadMiner>;
