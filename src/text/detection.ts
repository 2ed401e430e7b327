import type * as Detector from 'eld/extrasmall';
import { isSupported, LANGUAGES, type Language } from './language.js';
import { plainText } from './markup.js';

/** The build's copy of eld, whose table is packed. */
const { eld } = (await import(new URL('../../dist/vendor/eld.js', import.meta.url).href)) as typeof Detector;

/** Most reviews are plain from their first words; only the others pay for a longer look. */
const GLANCE = 100;
const LONG_LOOK = 1000;

/** Frequent words that belong to one of our languages and to none of its neighbours, such as Portuguese or Catalan. */
const TELLTALES: Record<Language, string> = {
  en: 'the and with this that you are have but not it my very they when would to be as if there which from were has',
  es: 'y muy los las cuando pero hay sin bueno buena tiene ya yo más sus también puede aunque mucho hace fue hasta',
  fr: "et est je très pour avec une dans vous nous j' qu' sont au aux sur été ai suis cette être fait tout sans ça",
  it: 'che è di molto sono della anche più gli questo questa ottimo ottima nel nella delle dei hanno tutto perché',
};
const OWNERS = new Map(LANGUAGES.flatMap((language) => TELLTALES[language].split(' ').map((word) => [word, language])));
const TELLTALE_LOOK = 300;
/** A quoted title in another language has telltales too, but they are sparse in the whole. */
const CHARACTERS_PER_TELLTALE = 45;

/** Far cheaper than the detector, and enough for most reviews. */
function plainlyOurs(text: string): Language | null {
  let found: Language | null = null;
  let count = 0;
  for (const word of text.toLowerCase().match(/[a-zà-ÿ]+'?/g) ?? []) {
    const owner = OWNERS.get(word);
    if (owner && owner !== (found ??= owner)) return null;
    if (owner) count++;
  }
  return count >= Math.max(2, text.length / CHARACTERS_PER_TELLTALE) ? found : null;
}

function detect(text: string) {
  return eld.detect(text.normalize('NFC').replaceAll('’', "'"));
}

/**
 * The language of a review. It is one outside ours only when that is clear, since a short review is easily mistaken
 * for a neighbouring language. A text with no clue, such as "10/10", is read as English.
 */
export function detectLanguage(input: string): string {
  const { text } = plainText(input.slice(0, LONG_LOOK));
  const plain = plainlyOurs(text.slice(0, TELLTALE_LOOK));
  if (plain) return plain;
  const glance = detect(text.slice(0, GLANCE));
  if (isSupported(glance.language) && glance.isReliable()) return glance.language;

  const result = text.length > GLANCE ? detect(text) : glance;
  const scores: Partial<Record<string, number>> = result.getScores();
  const ours = LANGUAGES.reduce((best, language) => ((scores[language] ?? 0) > (scores[best] ?? 0) ? language : best));
  if (result.language === '' || isSupported(result.language)) return ours;
  if (!/\p{Script=Latin}/u.test(text)) return result.language;
  const lead = 1 - (scores[ours] ?? 0) / scores[result.language]!;
  const letters = Math.min(text.match(/\p{L}/gu)?.length ?? 0, 300);
  return letters >= 15 && lead * letters >= 3 ? result.language : ours;
}
