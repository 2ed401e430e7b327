import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { UserError, messageOf } from '../errors.js';
import { KINDS, MAX_TEXT_LENGTH, type Span } from '../mining/annotation.js';
import type { Candidate, TokenSpan } from '../mining/miner.js';
import { shifted, windowsOf } from '../mining/windows.js';
import { detectLanguage } from '../text/detection.js';
import { declaredLanguage, isSupported, LANGUAGES, type Language } from '../text/language.js';
import { codePointOffsets } from '../text/offsets.js';
import { readSentences, type Sentence } from '../text/sentence.js';
import type { Token } from '../text/tokens.js';

const span = z.object({ start: z.int().min(0), end: z.int() });
const lineSchema = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  text: z.string().max(2 * MAX_TEXT_LENGTH),
  language: z.string().nullish(),
  topic: z.string().nullish(),
  quality: z.string().optional(),
  conditions: z.array(
    span.extend({
      kind: z.string().toUpperCase().pipe(z.enum(KINDS)).nullish(),
      consequent: span.nullish(),
      score: z.number().min(0).max(1).default(1),
    }),
  ),
});

/** A `consequent` of null says that there is none; one left out says nothing. A `score` under 1 is a soft label. */
export type LabelledCondition = z.infer<typeof lineSchema>['conditions'][number];

export interface LabelledText {
  id: string;
  text: string;
  language: Language;
  topic: string | null;
  conditions: LabelledCondition[];
}

export interface LabelledSentence extends Sentence {
  tokens: (Token & { teacherRow?: number })[];
  conditions: (Omit<Candidate, 'consequent'> & { consequent: TokenSpan | null | undefined })[];
}

function parseLine(line: string, fallbackId: string, anyQuality: boolean): LabelledText | null {
  const json = JSON.parse(line) as { status?: unknown } | null;
  // `proviso annotate` did not look at such a text, so its empty list is no label.
  if (json?.status === 'UNSUPPORTED_LANGUAGE' || json?.status === 'NO_TEXT') return null;
  const parsed = lineSchema.safeParse(json);
  if (!parsed.success) throw new Error(`${parsed.error.issues[0]!.path.join('.')}: ${parsed.error.issues[0]!.message}`);
  const { id, text, topic = null, quality = 'complete', conditions } = parsed.data;
  if (quality !== 'complete' && !anyQuality) return null;

  const language = declaredLanguage(parsed.data.language) ?? detectLanguage(text);
  if (!isSupported(language))
    throw new Error(`its language is "${language}"; set "language" to one of ${LANGUAGES.join(', ')}`);
  const length = codePointOffsets(text)(text.length);
  for (const { start, end } of conditions.flatMap((condition) => [condition, condition.consequent ?? []]).flat()) {
    if (start >= end || end > length)
      throw new Error(`${start} to ${end} is not a span of its text, which has ${length} code points`);
  }
  return { id: String(id ?? fallbackId), text, language, topic, conditions };
}

export function readLines(file: string): Promise<string[]> {
  return readFile(file)
    .then((bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes).split(/\r\n?|\n/))
    .catch((error: unknown) =>
      Promise.reject(new UserError(`${file} cannot be read as UTF-8 text: ${messageOf(error)}`)),
    );
}

/** Reads labelled JSON Lines. Lines whose `quality` is not "complete" are left out, as they would teach a model to miss. */
export async function readCorpus(files: readonly string[], { anyQuality = false } = {}): Promise<LabelledText[]> {
  const texts: LabelledText[] = [];
  for (const file of files) {
    (await readLines(file)).forEach((line, index) => {
      try {
        const text = line.trim() && parseLine(line, `${file}:${index + 1}`, anyQuality);
        if (text) texts.push(text);
      } catch (error) {
        const advice = error instanceof SyntaxError ? ' Save the labels as JSON Lines, one object a line.' : '';
        throw new UserError(`${file}, line ${index + 1}: ${messageOf(error)}.${advice}`);
      }
    });
  }
  if (files.length > 0 && texts.length === 0)
    throw new UserError(`There is no usable labelled line in ${files.join(', ')}.`);
  return texts;
}

/** Sets a share aside by the hash of the text, so that a teacher and its student hold out the same texts whatever their seeds. */
export function splitCorpus<Item extends { text: string }>(
  texts: Item[],
  share: number,
): { training: Item[]; validation: Item[] } {
  if (texts.length < 2)
    throw new UserError('Training needs at least two labelled texts, as one is kept for validation.');
  const hashed = texts.map((item) => ({ item, hash: createHash('sha256').update(item.text).digest().readUInt32BE() }));
  const ordered = hashed.sort((a, b) => a.hash - b.hash).map(({ item }) => item);
  const count = Math.ceil(share * texts.length);
  return { validation: ordered.slice(0, count), training: ordered.slice(count) };
}

/** Cuts a labelled text into what a miner will see of it: sentences, and windows of long ones. */
export function toSentences({ text, language, conditions }: LabelledText): LabelledSentence[] {
  const point = codePointOffsets(text);
  return readSentences(text, language).flatMap((sentence) => {
    const { tokens } = sentence;
    const tokensOf = ({ start, end }: Span): TokenSpan | undefined => {
      const covers = (token: (typeof tokens)[number]) =>
        !token.word.isMark && point(token.start) < end && point(token.end) > start;
      const first = tokens.findIndex(covers);
      return first < 0 ? undefined : { start: first, end: tokens.findLastIndex(covers) + 1 };
    };
    const [from, to] = [point(tokens[0]!.start), point(tokens.at(-1)!.end)];
    const own = conditions.filter(({ start }) => start >= from && start < to);
    return windowsOf(sentence).map((window) => {
      const inWindow = (characters: Span) => {
        const whole = tokensOf(characters);
        const moved = whole && shifted(whole, -window.offset);
        const size = window.tokens.length;
        return moved && moved.start >= 0 && moved.end <= size ? moved : undefined;
      };
      const labels = own.flatMap(({ kind = null, score, consequent, ...characters }) => {
        const found = inWindow(characters);
        if (!found) return [];
        const limited = consequent && inWindow(consequent);
        const clashes = limited && limited.start < found.end && limited.end > found.start;
        return { ...found, kind, score, consequent: clashes ? undefined : limited };
      });
      return { language, tokens: window.tokens, conditions: labels };
    });
  });
}
