import { perLanguage, type Language } from './language.js';
import { plainText } from './markup.js';
import { tokenize, type Token } from './tokens.js';

export interface Sentence {
  language: Language;
  tokens: Token[];
}

const wordSets = (lists: Record<Language, string>) => perLanguage((language) => new Set(lists[language].split(' ')));

/** A full stop after these does not end the sentence. */
const ABBREVIATIONS = wordSets({
  en: 'mr mrs ms dr prof st vs approx incl eg ie vol jr mt',
  es: 'sr sra srta dr dra ud uds vd vs ej aprox pág avda núm vol ee mr',
  fr: 'mr mme mlle dr st ste vs cf env av bd vol réf',
  it: 'sig dott dr prof vs es pag ing avv vol mr',
});
/** These often end a sentence too, so the next word decides. */
const CLOSING_ABBREVIATIONS = new Set('etc ecc ect min max hr hrs oz lb lbs ft inc ltd uu ptas pts'.split(' '));
/** A line that ends in one of these was wrapped, whatever the next one starts with. */
const UNFINISHED = wordSets({
  en: ', ( a an the my your our their his of to in on at by for from with and or but if when than as that is was',
  es: ', ( el la los las un una mi tu su de del a al en con por para sin y o pero si cuando que como es',
  fr: ', ( le la les un une des mon ma mes de du à au aux en dans sur avec pour par chez et ou mais si quand que est',
  it: ', ( il lo la i gli le un una mio mia di del della a al alla da in nel con su per e o ma se quando che è',
});

const isCapitalised = (text: string, token: Token) =>
  /^[¿¡"“«(]?\p{Lu}\p{M}?\p{Ll}/u.test(text.slice(token.start, token.start + 5));
const isStop = (form: string) => form === '.' || form === '!' || form === '?' || form === '…';
const isLetter = (token: Token | undefined) => token !== undefined && /^\p{L}$/u.test(token.word.form);

function closes(token: Token, before: Token, text: string): boolean {
  const { form } = token.word;
  if (form === ')' || form === ']' || text[token.start] === '»') return true;
  return (form === '"' || form === "'") && token.start === before.end && !/[\p{L}\p{N}]/u.test(text[token.end] ?? '');
}

function breaksLine(text: string, { tokens, language }: Sentence, last: number): boolean {
  const token = tokens[last]!;
  const next = tokens[last + 1]!;
  if (next.start - token.end === 1 && text[token.end] === ' ') return false;
  const breaks = text.slice(token.end, next.start).match(/\r\n|[\n\r\u2028\u2029]/g)?.length ?? 0;
  if (breaks !== 1) return breaks > 1;
  if ('-*•+'.includes(next.word.form)) return true;
  return isCapitalised(text, next) && !UNFINISHED[language].has(token.word.form);
}

function endsAtStop(text: string, { tokens, language }: Sentence, stop: number, last: number): boolean {
  const next = tokens[last + 1]!;
  if (next.word.form === ',' || next.word.form === ';' || isStop(next.word.form)) return false;
  // An ellipsis, or a stop inside brackets or quotes, is as often a pause as an end.
  if (tokens[stop]!.word.form === '…' || last > stop) return isCapitalised(text, next);
  const before = tokens[stop - 1];
  if (tokens[stop]!.word.form !== '.' || before?.end !== tokens[stop]!.start) return true;
  if (ABBREVIATIONS[language].has(before.word.form)) return false;
  if (CLOSING_ABBREVIATIONS.has(before.word.form)) return isCapitalised(text, next);
  // Initials and "e.g.", but not the end of "didn't."
  const earlier = tokens[stop - 2];
  const isInitial = isLetter(before) && !earlier?.word.form.endsWith("'") && earlier?.word.stem !== 'NUMBER';
  return !(
    isInitial &&
    (earlier?.word.form === '.' || !earlier || tokens[stop + 2]?.word.form === '.' || !isCapitalised(text, next))
  );
}

/** Splits a review into sentences of tokens, whose offsets point into `input`. Stretches without a word are left out. */
export function readSentences(input: string, language: Language): Sentence[] {
  const { text, source } = plainText(input);
  const whole = { language, tokens: tokenize(text, language) };
  const { tokens } = whole;
  const sentences: Sentence[] = [];
  let first = 0;
  let stop = -1;
  for (let last = 0; last < tokens.length; last++) {
    const token = tokens[last]!;
    const next = tokens[last + 1];
    if (token.word.isMark && isStop(token.word.form)) stop = last;
    if (next && stop >= 0 && closes(next, token, text)) continue;
    if (!next || (stop >= 0 && endsAtStop(text, whole, stop, last)) || breaksLine(text, whole, last)) {
      const own = tokens.slice(first, last + 1);
      if (own.some(({ word }) => !word.isMark)) sentences.push({ language, tokens: own });
      first = last + 1;
    }
    stop = -1;
  }
  if (source) {
    for (const token of tokens) [token.start, token.end] = [source.starts[token.start]!, source.ends[token.end - 1]!];
  }
  return sentences;
}
