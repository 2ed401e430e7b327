import type { Lookup } from '../fields.js';

/** The longest row that is read, in UTF-16 units: far past the longest text, but a bound on memory. */
export const MAX_ROW_LENGTH = 16_000_000;
export const rowTooLong = (line: number, limit = MAX_ROW_LENGTH) => ({
  line,
  problem: `The row is longer than ${limit} characters.`,
});

/** A row as a file format sees it, with the line that it starts on. `read` may throw `UnreadableRecord`. */
export type Row = { line: number; read(): Lookup; names?(): string[] } | { line: number; problem: string };

/** Each array is what one piece of input completed, so a row never waits for later input. */
export type Rows = AsyncIterable<Row[]>;

export interface Line {
  number: number;
  /** Null if it is longer than `MAX_ROW_LENGTH`. */
  text: string | null;
  /** The break that ended the line before. Unlike a line's own, it is known in full when the line is passed on. */
  breakBefore: string;
}

/** Splits at LF, CRLF and CR. node:readline would have no bound on a line and would not say which break it met. */
export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<Line[]> {
  let line: Line = { number: 1, text: '', breakBefore: '' };
  for await (let piece of pieces) {
    if (line.breakBefore === '\r' && line.text === '' && piece.startsWith('\n')) {
      line.breakBefore = '\r\n';
      piece = piece.slice(1);
    }
    const lines: Line[] = [];
    const parts = piece.split(/(\r\n?|\n)/);
    for (let index = 0; index < parts.length; index += 2) {
      if (index > 0) {
        lines.push(line);
        line = { number: line.number + 1, text: '', breakBefore: parts[index - 1]! };
      }
      const part = parts[index]!;
      line.text = line.text === null || line.text.length + part.length > MAX_ROW_LENGTH ? null : line.text + part;
    }
    yield lines;
  }
  if (line.text !== '') yield [line];
}

/** One row for each line that is not blank. */
export async function* lineRows(pieces: AsyncIterable<string>, toRow: (text: string, line: number) => Row): Rows {
  for await (const lines of linesOf(pieces)) {
    yield lines
      .filter(({ text }) => text?.trim() !== '')
      .map(({ text, number }) =>
        // Files that were joined have byte-order marks in the middle.
        text === null ? rowTooLong(number) : toRow(text.replace(/^\ufeff/, ''), number),
      );
  }
}
