import { eld } from 'eld/extrasmall';
import { isSupported, LANGUAGES } from './language.js';
import { plainText } from './markup.js';

/** Most reviews are plain from their first words; only the others pay for a longer look. */
const GLANCE = 100;
const LONG_LOOK = 1000;

function detect(text: string) {
  return eld.detect(text.normalize('NFC').replaceAll('’', "'"));
}

/**
 * The language of a review. It is one outside ours only when that is clear, since a short review is easily mistaken
 * for a neighbouring language. A text with no clue, such as "10/10", is read as English.
 */
export function detectLanguage(input: string): string {
  const { text } = plainText(input.slice(0, LONG_LOOK));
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
