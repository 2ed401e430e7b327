import { connectiveOf } from '../text/connectives.js';
import { declaredLanguage, isSupported } from '../text/language.js';
import { codePointOffsets } from '../text/offsets.js';
import { readSentences, type Sentence } from '../text/sentence.js';
import type { Annotation, Condition, Excerpt, Text } from './annotation.js';
import type { Candidate, Miner, TokenSpan } from './miner.js';
import { selectCandidates } from './selection.js';
import { fromWindow, windowsOf, type Window } from './windows.js';

interface Reading extends Pick<Annotation, 'language' | 'status'> {
  text: string;
  sentences: (Sentence & { windows: Window[] })[];
}

function read({ text, language: tag }: Text, detect: ((text: string) => string) | undefined): Reading {
  const declared = declaredLanguage(tag);
  if (!text?.trim()) return { text: '', language: declared, status: 'NO_TEXT', sentences: [] };
  const language = declared ?? detect!(text);
  if (!isSupported(language)) return { text, language, status: 'UNSUPPORTED_LANGUAGE', sentences: [] };
  const sentences = readSentences(text, language).map((sentence) => ({
    language,
    tokens: sentence.tokens,
    windows: windowsOf(sentence),
  }));
  return { text, language, status: 'OK', sentences };
}

function describe({ text, language, status, sentences }: Reading, chosen: Candidate[][]): Annotation {
  const point = codePointOffsets(text);
  const conditions: Condition[] = [];
  const spans = sentences.map(({ tokens, language }, sentence) => {
    const excerpt = (span: TokenSpan): Excerpt => {
      const [from, to] = [tokens[span.start]!.start, tokens[span.end - 1]!.end];
      return { start: point(from), end: point(to), text: text.slice(from, to) };
    };
    for (const candidate of chosen[sentence]!) {
      conditions.push({
        ...excerpt(candidate),
        kind: candidate.kind,
        connective: connectiveOf(tokens.slice(candidate.start, candidate.end), language),
        score: Math.round(candidate.score * 1e6) / 1e6,
        consequent: candidate.consequent && excerpt(candidate.consequent),
        sentence,
      });
    }
    return { start: point(tokens[0]!.start), end: point(tokens.at(-1)!.end) };
  });
  return { language, status, sentences: spans, conditions };
}

/** Finds the conditions of each text, with all their sentences in one call to the miner. */
export async function annotateTexts(miner: Miner, texts: readonly Text[], threshold: number): Promise<Annotation[]> {
  // The detector's tables take longer to load than the model, and a stream that declares its languages never needs them.
  const undeclared = texts.some(({ language }) => declaredLanguage(language) === null);
  const detect = undeclared ? (await import('../text/detection.js')).detectLanguage : undefined;
  const readings = texts.map((text) => read(text, detect));

  const windows: Window[] = [];
  for (const { sentences } of readings)
    for (const sentence of sentences) for (const window of sentence.windows) windows.push(window);
  const candidates = await miner.mine(windows, threshold);

  let next = 0;
  const choose = (own: Window[]) => {
    const found =
      own.length === 1 ? candidates[next++]! : own.flatMap((window) => fromWindow(window, candidates[next++]!));
    return found.length ? selectCandidates(found, threshold) : found;
  };
  return readings.map((reading) =>
    describe(
      reading,
      reading.sentences.map((sentence) => choose(sentence.windows)),
    ),
  );
}
