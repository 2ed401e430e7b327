import { parse } from 'csv-parse/sync';
import { rowTooLong, type Line } from './rows.js';

export const DELIMITERS = [',', ';', '\t', '|'];

export interface Dialect {
  /** Null for a file of one column, whose commas a spreadsheet may have left unquoted. */
  delimiter: string | null;
  /** Whether a space follows each delimiter. */
  padded: boolean;
}

/** The text of one record, which may span lines. */
export type CsvRecord = { line: number; text: string } | { line: number; problem: string };

/** Five times the longest text, and well within what the patterns below can match without overflowing. */
const MAX_RECORD_LENGTH = 1_000_000;
/** A record with more cells that span lines has lost a quote. The bound keeps reading again from being quadratic. */
const MAX_QUOTED_BREAKS = 256;
/** A noncharacter, which no text holds. */
const NO_DELIMITER = '\uffff';
const QUOTED = '[^"]*(?:""[^"]*)*';

/** Null if the quotes do not close. */
export function cellsOf(record: string, { delimiter, padded }: Dialect): string[] | null {
  if (!padded && !record.includes('"')) return delimiter === null ? [record] : record.split(delimiter);
  try {
    const options = { delimiter: delimiter ?? NO_DELIMITER, record_delimiter: '\n', relax_quotes: true, ltrim: padded };
    return parse(record, options)[0] ?? [];
  } catch {
    return null;
  }
}

function grammarOf(dialect: Dialect | undefined) {
  const delimiter = dialect ? (dialect.delimiter ?? NO_DELIMITER) : DELIMITERS.join('');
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
    const text = line.text ?? '';
    const continues = held.push(line) > 1;
    heldLength += (line.text?.length ?? Infinity) + (continues ? 1 : 0);
    if (heldLength > MAX_RECORD_LENGTH) {
      return continues ? giveUp() : emit(rowTooLong(release()[0]!.number, MAX_RECORD_LENGTH));
    }
    if (continues && grammar.staysInQuotes.test(text)) return;
    if (continues && (!grammar.closesQuotes.test(text) || ++quotedBreaks > MAX_QUOTED_BREAKS)) return giveUp();
    if (text.includes('"') && grammar.endsInQuotes.test(continues ? `"${text}` : text)) return;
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
