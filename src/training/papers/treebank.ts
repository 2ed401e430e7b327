import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { UserError, messageOf } from '../../errors.js';
import { RELATIONS, TAGS } from '../../papers/parser/network.js';
import type { Parse } from '../../papers/parser/parser.js';
import { detectLanguage } from '../../text/detection.js';
import { isSupported, LANGUAGES, type Language } from '../../text/language.js';
import type { Sentence } from '../../text/sentence.js';
import { tokenize } from '../../text/tokens.js';

export interface Tree extends Sentence, Parse {
  text: string;
}

/** A treebank's word, and where it is in the sentence's text. */
interface TreeWord {
  start: number;
  end: number;
  head: number;
  tag: string;
  relation: string;
}

interface Row {
  line: number;
  columns: string[];
}

const LONGEST_SENTENCE = 1000;

function readWords(rows: Row[]): { text: string; words: TreeWord[] } {
  const words: TreeWord[] = [];
  let text = '';
  /** The written token that the next words belong to: several, for a contraction. */
  let written = { start: 0, form: '', lastWord: 0, used: 0 };
  for (const { line, columns } of rows) {
    const [id = '', form = '', , tag = '', , , head = '', fullRelation = '', , misc] = columns;
    const fail = (cause: string) => new Error(`line ${line}: ${cause}`);
    if (misc === undefined) throw fail(`it has ${columns.length} tab-separated columns, and CoNLL-U has 10`);
    if (id.includes('.')) continue;
    if (words.length >= written.lastWord) {
      written = { start: text.length, form, lastWord: Number(id.split('-').at(-1)), used: 0 };
      text += misc.includes('SpaceAfter=No') ? form : `${form} `;
    }
    if (id.includes('-')) continue;
    const relation = fullRelation.split(':')[0]!;
    if (Number(id) !== words.length + 1) throw fail(`word "${id}" should be number ${words.length + 1}`);
    if (words.length >= LONGEST_SENTENCE) throw fail(`the sentence has over ${LONGEST_SENTENCE} words`);
    if (!TAGS.includes(tag)) throw fail(`"${tag}" is not a part of speech of Universal Dependencies`);
    if (!RELATIONS.includes(relation)) throw fail(`"${relation}" is not a relation of Universal Dependencies`);
    // "do" and "n't" are parts of "don't", while "de" and "el" each stand for all of "del".
    const isPart = written.form.startsWith(form, written.used);
    const [from, to] = isPart ? [written.used, (written.used += form.length)] : [0, written.form.length];
    words.push({ start: written.start + from, end: written.start + to, head: Number(head) - 1, tag, relation });
  }
  return { text, words };
}

function depthsOf(words: TreeWord[], line: number): number[] {
  return words.map(({ head }) => {
    let depth = 0;
    for (; head !== -1; head = words[head]!.head) {
      if (!words[head] || ++depth > words.length) throw new Error(`line ${line}: the sentence's heads are not a tree`);
    }
    return depth;
  });
}

/** Moves a tree onto our own tokens, which is what the parser will be given. */
function toTree(text: string, words: TreeWord[], depths: number[], language: Language): Tree {
  const tokens = tokenize(text, language);
  const touches = (word: TreeWord, at: number) => tokens[at]!.start < word.end && tokens[at]!.end > word.start;
  /** A token that holds several words plays the part of the highest. */
  const played: number[] = [];
  const owners = words.map((word, index) => {
    const isMark = (at: number) => Number(tokens[at]!.word.isMark);
    const touching = [...tokens.keys()].filter((at) => touches(word, at)).sort((a, b) => isMark(a) - isMark(b));
    const owner = touching.find((at) => played[at] === undefined) ?? touching[0];
    if (owner !== undefined && depths[index]! < (depths[played[owner] ?? -1] ?? Infinity)) played[owner] = index;
    return owner;
  });
  const ownerOf = (index: number): number => (index < 0 ? -1 : (owners[index] ?? ownerOf(words[index]!.head)));
  const arcs = tokens.map((token, at) => {
    const own = words[played[at] ?? -1];
    if (own) return { ...own, head: ownerOf(own.head) };
    // The rest of a word that we cut up hangs from its first piece.
    const whole = words.findIndex((word) => touches(word, at));
    const piece = token.word.isMark
      ? { tag: 'PUNCT', relation: 'punct' }
      : { tag: words[whole]?.tag ?? 'X', relation: 'flat' };
    return { ...piece, head: ownerOf(whole) };
  });
  return {
    text,
    language,
    tokens,
    heads: arcs.map(({ head }) => head),
    relations: arcs.map(({ relation }) => relation),
    tags: arcs.map(({ tag }) => tag),
  };
}

function parseTreebank(content: string): Tree[] {
  const blocks: Row[][] = [[]];
  content.split(/\r\n?|\n/).forEach((line, index) => {
    if (!line.trim()) blocks.push([]);
    else if (!line.startsWith('#')) blocks.at(-1)!.push({ line: index + 1, columns: line.split('\t') });
  });
  const sentences = blocks.filter((rows) => rows.length).map((rows) => ({ line: rows[0]!.line, ...readWords(rows) }));
  if (sentences.length === 0) throw new Error('it has no sentence');
  const language = detectLanguage(
    sentences
      .map(({ text }) => text)
      .sort((a, b) => b.length - a.length)
      .join(' '),
  );
  if (!isSupported(language)) throw new Error(`its language is "${language}", not one of ${LANGUAGES.join(', ')}`);
  return sentences
    .map(({ text, words, line }) => toTree(text, words, depthsOf(words, line), language))
    .filter(({ tokens }) => tokens.length > 0);
}

/** Reads a CoNLL-U file of one language, gzipped if its name says so. */
export async function readTreebank(file: string): Promise<Tree[]> {
  try {
    const bytes = await readFile(file);
    return parseTreebank(
      new TextDecoder('utf-8', { fatal: true }).decode(file.endsWith('.gz') ? gunzipSync(bytes) : bytes),
    );
  } catch (error) {
    throw new UserError(`${file} cannot be read as a treebank: ${messageOf(error)}.`);
  }
}
