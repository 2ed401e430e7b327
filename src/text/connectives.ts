import { perLanguage, type Language } from './language.js';
import type { Token } from './tokens.js';
import { withoutAccents } from './word.js';

/** Words that sharpen a condition and belong to its span, but are not its connective. */
const FOCUS_WORDS: Record<Language, string> = {
  en: 'only, even, especially, particularly, just, mainly, mostly, at least, right, shortly, soon, immediately, not',
  es: 'solo, solamente, únicamente, incluso, sobre todo, sobretodo, especialmente, al menos, justo, poco, ni, aun, más',
  fr: 'seulement, uniquement, même, surtout, notamment, particulièrement, en particulier, juste, du moins, peu, que',
  it: 'solo, soltanto, anche, soprattutto, sopratutto, specialmente, specie, almeno, persino, perfino, proprio, subito, già',
};

const CONNECTIVES: Record<Language, string> = {
  en: `if, even if, unless, as long as, so long as, provided, provided that, providing, in case, in case of, in the event of,
    depending on, assuming, should, had, whether, whether or not, except when, except if, when, even when, whenever, while, whilst, after,
    before, once, until, till, during, since, ever since, as soon as, every time, each time, by the time, now that, upon,
    prior to, within, for, to, anyone, anybody, those who, with, without, in, on, at, under, near, where, even though, although,
    though, despite, in spite of, regardless of, no matter, as, because, because of, due to, owing to, thanks to, given,
    given that, considering, being, having, by`,
  es: `si, incluso si, a menos que, a no ser que, salvo que, salvo si, siempre que, siempre y cuando, con tal de, en caso de,
    en caso de que, en el caso de, en el caso de que, dependiendo de, dependiendo del, según, cuando, aun cuando, mientras, al,
    después de, después del, después de que, tras, antes de, antes del, antes de que, una vez, una vez que, hasta, hasta que, desde,
    desde que, durante, en cuanto, cada vez que, nada más, a la hora de, a medida que, para, a, quien, quienes, con, sin, en,
    aunque, a pesar de, a pesar del, a pesar de que, pese a, pese al, pese a que, por mucho que, por más que, si bien, como, por,
    debido a, debido al, gracias a, gracias al, dado, dada, dado que, ya que, puesto que, teniendo en cuenta, siendo`,
  fr: `si, s', même si, même s', sauf si, sauf s', à condition de, à condition d', à condition que, à condition qu', à moins de,
    à moins d', à moins que, à moins qu', pourvu que, pour peu que, en cas de, en cas d', au cas où, selon, suivant, en fonction de,
    tant que, tant qu', quand, même quand, lorsque, lorsqu', lors de, lors du, lors des, lors d', après, après que, avant, avant de,
    avant d', avant que, avant qu', dès, dès que, dès qu', une fois, une fois que, une fois qu', pendant, pendant que, durant,
    depuis, depuis que, depuis qu', jusqu'à, jusqu'à ce que, au bout de, au bout d', à chaque fois que, pour, à, au, aux, avec,
    sans, en, dans, sur, sous, malgré, bien que, bien qu', quoique, alors que, alors qu', en dépit de, que ce soit, comme,
    puisque, puisqu', grâce à, grâce au, grâce aux, à cause de, à cause du, à cause des, en raison de, vu, vu que, vu qu',
    étant donné, étant, ayant, compte tenu, du fait, par`,
  it: `se, anche se, qualora, purché, a patto che, a patto di, a meno che, a condizione che, in caso di, nel caso, nel caso in cui,
    a seconda, quando, anche quando, mentre, dopo, dopo che, prima di, prima che, appena, non appena, una volta, una volta che,
    finché, fino a, fino a quando, durante, da quando, ogni volta che, nel momento in cui, per, chi, a, al, da, con, senza, in,
    nel, su, nonostante, sebbene, benché, malgrado, pur, seppur, per quanto, siccome, poiché, dato che, visto, vista, visto che,
    grazie a, grazie al, grazie alla, grazie all', grazie ai, grazie alle, a causa di, a causa del, a causa della,
    considerando, considerato, essendo, avendo`,
};

const LONGEST_PHRASE = 6;
const keyOf = (tokens: Token[]) => withoutAccents(tokens.map(({ word }) => word.form).join(' '));

function phraseTables(lists: Record<Language, string>) {
  return perLanguage((language) => {
    const phrases = lists[language].split(/,\s+/);
    return new Map(phrases.map((phrase) => [withoutAccents(phrase).replaceAll("'", "' ").trim(), phrase]));
  });
}
const focusWords = phraseTables(FOCUS_WORDS);
const connectives = phraseTables(CONNECTIVES);

function longestOpening(tokens: Token[], phrases: Map<string, string>) {
  const words = keyOf(tokens.slice(0, LONGEST_PHRASE)).split(' ');
  for (let length = words.length; length > 0; length--) {
    const phrase = phrases.get(words.slice(0, length).join(' '));
    if (phrase) return { phrase, length };
  }
  return null;
}

/** The longest listed connective that opens a condition, after any focus word, in its dictionary spelling. */
export function connectiveOf(condition: Token[], language: Language): string | null {
  const opening = longestOpening(condition, connectives[language]);
  if (opening) return opening.phrase;
  const focus = longestOpening(condition, focusWords[language]);
  return (focus && longestOpening(condition.slice(focus.length), connectives[language])?.phrase) ?? null;
}
