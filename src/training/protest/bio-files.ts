import { UserError } from '../../errors.js';
import type { TypedSentence } from '../../papers/protest/tagger.js';
import { printable } from '../../records/printable.js';
import type { Language } from '../../text/language.js';
import { wordOf } from '../../text/word.js';
import { readLines } from '../corpus.js';
import { entitiesOf, type Entity } from './entities.js';

export interface TaggedSentence extends TypedSentence {
  entities: Entity[];
}

export interface BioSentence extends TaggedSentence {
  text: string;
  typed: string[];
  /** As the file has them. */
  tags: string[];
}

const LONGEST_SENTENCE = 2000;
const TAG = /^(O|[BIESLU]-\S+)$/;
/** CoNLL-2003's, and those of the protest-event shared tasks. */
const SEPARATORS = new Set(['-DOCSTART-', 'SAMPLE_START', '[SEP]']);

interface Row {
  line: number;
  cells: string[];
}

function blocksOf(lines: string[]): Row[][] {
  const blocks: Row[][] = [[]];
  lines.forEach((content, index) => {
    const cells = content.split(content.includes('\t') ? '\t' : / +/).map((cell) => cell.trim());
    while (cells.at(-1) === '') cells.pop();
    if (!content.includes('\t') && cells[0] === '') cells.shift();
    // A hashtag is a token, and so is a lone "#" with a tag.
    const isComment = content.startsWith('#') && (/^# [^\t]*=/.test(content) || !cells.some((cell) => TAG.test(cell)));
    if (cells.length === 0 || SEPARATORS.has(cells[0]!)) blocks.push([]);
    else if (!isComment) blocks.at(-1)!.push({ line: index + 1, cells });
  });
  return blocks.filter((block) => block.length > 0);
}

function parseBio(file: string, lines: string[], language: Language): BioSentence[] {
  const blocks = blocksOf(lines);
  const rows = blocks.flat();
  if (rows.length === 0) throw new UserError(`${file} has no tagged token.`);
  const refuse = ({ line }: Row, cause: string) => new UserError(`${file}, line ${line}: ${cause}.`);
  // By majority, so that one bad tag is reported rather than moving the choice to another column.
  const holdsTags = (column: number) =>
    2 * rows.filter(({ cells }) => TAG.test(cells[column] ?? '')).length > rows.length;
  const widths = rows.map(({ cells }) => cells.length).sort((a, b) => a - b);
  const tagColumn = Array.from({ length: widths[widths.length >> 1]! }).findLastIndex(
    (_, column) => column > 0 && holdsTags(column),
  );
  if (tagColumn < 0) {
    throw new UserError(
      `${file} has no column of tags such as O, B-PER and I-PER. Give one token a line, with its tag after a tab or a space.`,
    );
  }
  const isNumbered = tagColumn > 1 && rows.every(({ cells }) => /^\d+$/.test(cells[0]!));

  return blocks.map((block) => {
    if (block.length > LONGEST_SENTENCE) {
      const cause = `its sentence has ${block.length} tokens, and the limit is ${LONGEST_SENTENCE}`;
      throw refuse(block[0]!, `${cause}. Put an empty line after each sentence`);
    }
    const tags = block.map((row) => {
      const tag = row.cells[tagColumn] ?? '';
      if (TAG.test(tag)) return tag;
      throw refuse(row, `column ${tagColumn + 1} is "${printable(tag).slice(0, 40)}", not O, B-TYPE or I-TYPE`);
    });
    // A token that is only a space, as web text has them, is still a token.
    const typed = block.map(({ cells }) => cells[Number(isNumbered)] || '_');
    const tokens = typed.map((token, at) => ({ start: at, end: at + 1, word: wordOf(token, language) }));
    return { language, tokens, typed, tags, text: typed.join(' '), entities: entitiesOf(tags) };
  });
}

/** Reads CoNLL files: a token a line, perhaps after its number, and its tag in the last column that holds tags. */
export async function readBio(files: readonly string[], language: Language): Promise<BioSentence[]> {
  const read = await Promise.all(files.map(async (file) => parseBio(file, await readLines(file), language)));
  return read.flat();
}
