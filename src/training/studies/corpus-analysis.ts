import { connectiveOf } from '../../text/connectives.js';
import { LANGUAGES, type Language } from '../../text/language.js';
import { codePointOffsets } from '../../text/offsets.js';
import { readSentences } from '../../text/sentence.js';
import type { Token } from '../../text/tokens.js';
import type { LabelledText } from '../corpus.js';
import { seededRandom } from '../random.js';
import { mapConditions, type ConditionMap } from './condition-map.js';
import { testLongTail, type LongTail } from './long-tail.js';
import { sum, tally } from './statistics.js';

export interface TopicCounts {
  topic: string;
  texts: number;
  sentences: number;
  conditions: number;
  /** Sentences with a condition. */
  conditional: number;
  /** Sentences with the language's word for "if", and those of them that have a condition. */
  withIf: number;
  labelledIf: number;
}

export interface LanguageAnalysis {
  language: Language;
  topics: TopicCounts[];
  /** In words. */
  lengths: Record<'sentence' | 'condition', number[]>;
  /** Most frequent first. */
  connectives: [connective: string, count: number][];
  longTail: LongTail | null;
  map: ConditionMap | null;
}

export interface CorpusAnalysis {
  languages: LanguageAnalysis[];
  /** The ids of the texts that show each likely mistake. */
  doubts: Record<string, string[]>;
}

const IF: Record<Language, string> = { en: 'if', es: 'si', fr: 'si', it: 'se' };

const wordsOf = (tokens: Token[]) => tokens.filter(({ word }) => !word.isMark).map(({ word }) => word.form);

/** The text's sentences, each with the tokens of the conditions that start in it, and what looks wrong in its labels. */
function read({ text, language, conditions }: LabelledText) {
  const point = codePointOffsets(text);
  const doubts = new Set<string>();
  const ordered = conditions.toSorted((a, b) => a.start - b.start);
  if (ordered.some(({ start }, at) => start < (ordered[at - 1]?.end ?? 0))) doubts.add('two conditions overlap');
  const sentences = readSentences(text, language).map(({ tokens }) => ({ tokens, conditions: [] as Token[][] }));
  const words = sentences.flatMap((sentence) =>
    sentence.tokens.filter(({ word }) => !word.isMark).map((token) => ({ token, sentence })),
  );
  let first = 0;
  for (const { start, end } of ordered) {
    while (first < words.length && point(words[first]!.token.end) <= start) first++;
    let after = first;
    while (after < words.length && point(words[after]!.token.start) < end) after++;
    const covered = words.slice(first, after);
    const [opening, closing] = [covered[0], covered.at(-1)];
    if (!opening || !closing) {
      doubts.add('a condition has no word');
      continue;
    }
    if (point(opening.token.start) < start || point(closing.token.end) > end + 1)
      doubts.add('a condition starts or ends inside a word');
    if (opening.sentence !== closing.sentence) doubts.add('a condition runs into the next sentence');
    opening.sentence.conditions.push(covered.map(({ token }) => token));
  }
  return { sentences, doubts };
}

type Reading = ReturnType<typeof read> & { text: LabelledText };

function countTopic(topic: string, readings: Reading[], language: Language): TopicCounts {
  const sentences = readings.flatMap((reading) => reading.sentences);
  const withIf = sentences.filter(({ tokens }) => tokens.some(({ word }) => word.form === IF[language]));
  const conditional = (some: typeof sentences) => some.filter(({ conditions }) => conditions.length > 0).length;
  return {
    topic,
    texts: readings.length,
    sentences: sentences.length,
    conditions: sum(sentences.map(({ conditions }) => conditions.length)),
    conditional: conditional(sentences),
    withIf: withIf.length,
    labelledIf: conditional(withIf),
  };
}

function analyseLanguage(language: Language, readings: Reading[], mapSize: number): LanguageAnalysis {
  const topics = new Map<string, Reading[]>();
  for (const reading of readings) {
    const topic = reading.text.topic ?? '(none)';
    topics
      .set(topic, topics.get(topic) ?? [])
      .get(topic)!
      .push(reading);
  }
  const sentences = readings.flatMap((reading) => reading.sentences);
  const conditions = sentences.flatMap((sentence) => sentence.conditions);
  // The list of connectives is closed, and the tail is what it leaves out: there the first word stands in.
  const openings = tally(conditions.map((tokens) => connectiveOf(tokens, language) ?? tokens[0]!.word.form));
  return {
    language,
    topics: [...topics.keys()].sort().map((topic) => countTopic(topic, topics.get(topic)!, language)),
    lengths: {
      sentence: sentences.map(({ tokens }) => wordsOf(tokens).length),
      condition: conditions.map(({ length }) => length),
    },
    connectives: [...openings].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1)),
    longTail: testLongTail([...openings.values()]),
    map: mapConditions(conditions.map(wordsOf), mapSize, seededRandom(1)),
  };
}

export function analyseCorpus(texts: readonly LabelledText[], mapSize: number): CorpusAnalysis {
  const readings = texts.map((text) => ({ text, ...read(text) }));
  const doubts: CorpusAnalysis['doubts'] = {};
  const labelsByText = new Map<string, string>();
  for (const reading of readings) {
    const { id, text, conditions } = reading.text;
    const labels = String(conditions.map(({ start, end }) => [start, end]).sort());
    if ((labelsByText.get(text) ?? labels) !== labels) reading.doubts.add('an earlier copy has other labels');
    labelsByText.set(text, labels);
    for (const doubt of reading.doubts) (doubts[doubt] ??= []).push(id);
  }
  const languages = LANGUAGES.flatMap((language) => {
    const own = readings.filter(({ text }) => text.language === language);
    return own.length ? analyseLanguage(language, own, mapSize) : [];
  });
  return { languages, doubts };
}
