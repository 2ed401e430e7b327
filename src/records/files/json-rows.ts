import { jsonLookup, parseJsonObject } from '../json.js';
import { lineRows, MAX_ROW_LENGTH, rowTooLong, type Row, type Rows } from './rows.js';

const jsonRow = (json: string, line: number): Row => ({
  line,
  read: () => jsonLookup(json),
  names: () => Object.keys(parseJsonObject(json)),
});

/**
 * Cuts an array, or indented objects one after another, into the text of each record, without holding the file.
 * It only tracks brackets and strings: `JSON.parse` judges each record, so a broken one spares the others.
 */
async function* documentRows(pieces: AsyncIterable<string>): Rows {
  let [line, startLine, depth] = [1, 0, 0];
  let [inArray, inString, escaped] = [false, false, false];
  let held = '';
  let previous = '';

  for await (const piece of pieces) {
    const rows: Row[] = [];
    let start = 0;
    const finish = (end: number) => {
      const json = held + piece.slice(start, end);
      rows.push(json.length > MAX_ROW_LENGTH ? rowTooLong(startLine) : jsonRow(json, startLine));
      [held, startLine] = ['', 0];
    };

    for (let index = 0; index < piece.length; index++) {
      const char = piece[index]!;
      const isBreak = char === '\n' || char === '\r';
      if (isBreak && !(char === '\n' && previous === '\r')) line++;
      previous = char;
      if (inString) {
        // No string spans lines, so a missing quote spoils only its own.
        inString = !isBreak && (escaped || char !== '"');
        escaped = !escaped && char === '\\';
      } else if (depth === 0 && (char === ',' || char === ']' || (char === '[' && !inArray) || char <= ' ')) {
        if (startLine > 0) finish(index);
        if (char === '[' || char === ']') inArray = char === '[';
      } else {
        if (startLine === 0) [startLine, start] = [line, index];
        if (char === '"') inString = true;
        else if (char === '{' || char === '[') depth++;
        else if ((char === '}' || char === ']') && depth > 0 && --depth === 0) finish(index + 1);
      }
    }
    if (startLine > 0 && held.length <= MAX_ROW_LENGTH) held += piece.slice(start);
    yield rows;
  }
  if (startLine > 0) {
    yield [{ line: startLine, problem: 'The record is never closed, so nothing from here on was read.' }];
  } else if (inArray) {
    yield [{ line, problem: 'The array is never closed. The file may be cut short.' }];
  }
}

/** JSON Lines or a JSON document, whatever the extension: people save either as `.json` and as `.jsonl`. */
export function jsonRows(pieces: AsyncIterable<string>, firstLine: string): Rows {
  const isDocument = /^\[\s*([{\]]|$)|^\{$/.test(firstLine);
  return isDocument ? documentRows(pieces) : lineRows(pieces, jsonRow);
}
