import { featuresOf } from '../mining/word-encoder.js';
import type { Language } from '../text/language.js';
import type { Sentence } from '../text/sentence.js';
import type { Word } from '../text/word.js';

/** The same word may be there more than once, as it was typed in different ways. */
export function wordCounts(sentences: readonly Sentence[]): Map<Word, { language: Language; count: number }> {
  const counts = new Map<Word, { language: Language; count: number }>();
  for (const { tokens, language } of sentences) {
    for (const { word } of tokens) {
      const seen = counts.get(word);
      if (seen) seen.count++;
      else counts.set(word, { language, count: 1 });
    }
  }
  return counts;
}

export function mostFrequent<Key>(counts: Map<Key, number>, size: number, least = 0): Key[] {
  const frequent = [...counts].filter(([, count]) => count >= least);
  return frequent
    .sort(([, a], [, b]) => Number(b > a) - Number(b < a))
    .slice(0, size)
    .map(([key]) => key);
}

/** The `features` of a word encoder: at most `size` rows, for the features seen at least twice. */
export function chooseFeatures(sentences: readonly Sentence[], size: number): string {
  const counts = new Map<string, number>();
  for (const [word, { language, count }] of wordCounts(sentences)) {
    for (const feature of featuresOf(word, language))
      if (!feature.includes(' ')) counts.set(feature, (counts.get(feature) ?? 0) + count);
  }
  return ['?', ...mostFrequent(counts, size - 1, 2)].join(' ');
}
