import { parse } from 'csv-parse/sync';
import { MAX_ROW_LENGTH, ROW_TOO_LONG, type Line } from './rows.js';

export const DELIMITERS = [',', ';', '\t', '|'];

export interface Dialect {
  /** Null for a file of one column, whose commas a spreadsheet may have left unquoted. */
  delimiter: string | null;
  /** Whether a space follows each delimiter. */
  padded: boolean;
}

/** The text of one record, which may span lines. */
export type CsvRecord = { line: number; text: string } | { line: number; problem: string };

/** A record with more cells that span lines has lost a quote. The bound keeps reading again from being quadratic. */
const MAX_QUOTED_BREAKS = 256;
const QUOTED = '[^"]*(?:""[^"]*)*';

/** Null if the quotes do not close. */
export function cellsOf(record: string, { delimiter, padded }: Dialect): string[] | null {
  if (!padded && !record.includes('"')) return delimiter === null ? [record] : record.split(delimiter);
  try {
    // The input holds no NUL, which stands in for "none".
    const options = { delimiter: delimiter ?? '\0', record_delimiter: '\0\0', relax_quotes: true, ltrim: padded };
    return parse(record, options)[0] ?? [];
  } catch {
    return null;
  }
}

function grammarOf(dialect: Dialect | undefined) {
  const delimiter = dialect ? (dialect.delimiter ?? '\0') : DELIMITERS.join('');
  const pad = (dialect?.padded ?? true) ? ' *' : '';
  const cell = `(?:${pad}"${QUOTED}"(?!")|(?!${pad}"))[^${delimiter}]*`;
  return {
    endsInQuotes: new RegExp(`^(?:${cell}[${delimiter}])*${pad}"${QUOTED}$`),
    staysInQuotes: new RegExp(`^${QUOTED}$`),
    closesQuotes: new RegExp(`^${QUOTED}"(?:[${delimiter}]|$)`),
  };
}

/**
 * Groups lines into records. csv-parse's own stream holds a row back until more input comes, and lets one lost quote
 * swallow the rows after it. Here that line alone is bad, and those after it are read again.
 */
export function createRecordSplitter(emit: (record: CsvRecord) => void) {
  let grammar = grammarOf(undefined);
  let held: Line[] = [];
  let [heldLength, quotedBreaks] = [0, 0];
  /** Lines yet to be read, the next one last. */
  const unread: Line[] = [];

  function release(): Line[] {
    const lines = held;
    [held, heldLength, quotedBreaks] = [[], 0, 0];
    return lines;
  }

  function giveUp(): void {
    const lines = release();
    while (lines.length > 1) unread.push(lines.pop()!);
    emit({ line: lines[0]!.number, problem: 'A quoted cell is not closed.' });
  }

  function take(line: Line): void {
    const { text } = line;
    const continues = held.push(line) > 1;
    heldLength += (text?.length ?? Infinity) + 1;
    if (text === null && !continues) return emit({ line: release()[0]!.number, problem: ROW_TOO_LONG });
    if (continues) {
      if (text === null || heldLength > MAX_ROW_LENGTH) return giveUp();
      if (grammar.staysInQuotes.test(text)) return;
      if (!grammar.closesQuotes.test(text) || ++quotedBreaks > MAX_QUOTED_BREAKS) return giveUp();
    }
    if (text!.includes('"') && grammar.endsInQuotes.test(continues ? `"${text}` : text!)) return;
    const lines = release();
    emit({
      line: lines[0]!.number,
      text: lines.map((line, index) => (index > 0 ? line.breakBefore : '') + line.text).join(''),
    });
  }

  function drain(): void {
    for (let line = unread.pop(); line; line = unread.pop()) take(line);
  }

  return {
    /** Until it is called, any of the delimiters counts. */
    setDialect: (dialect: Dialect) => void (grammar = grammarOf(dialect)),
    add(line: Line): void {
      take(line);
      drain();
    },
    end(): void {
      while (held.length > 0) {
        giveUp();
        drain();
      }
    },
  };
}
