import { UserError } from '../../errors.js';
import { fieldNames, type FieldOptions } from '../fields.js';
import { listNames } from '../printable.js';
import { cellsOf, createRecordSplitter, DELIMITERS, type CsvRecord, type Dialect } from './csv-records.js';
import { linesOf, type Row, type Rows } from './rows.js';

/** How many rows of titles and notes may stand above the header. */
const MAX_TITLE_ROWS = 50;

interface Header extends Dialect {
  names: string[];
}

const fold = (name: string) => name.trim().normalize().toLowerCase();
const isBlank = (cell: string) => cell.trim() === '';
const width = (header: Header) => header.names.filter((name) => !isBlank(name)).length;
const hasColumn = (header: Header, name: string) => header.names.some((cell) => fold(cell) === fold(name));

/** The record as a header under each delimiter, the one that gives the most columns first. */
function readingsOf(record: string): Header[] {
  const readings = [null, ...DELIMITERS].map((delimiter) => {
    const pieces = delimiter === null ? [] : record.split(delimiter).slice(1);
    const padded = delimiter !== '\t' && pieces.length > 0 && pieces.every((piece) => piece.startsWith(' '));
    return { delimiter, padded, names: cellsOf(record, { delimiter, padded }) ?? [] };
  });
  return readings.sort((a, b) => b.names.length - a.names.length);
}

/** Whether a line is plainly a table's header, and not prose such as "Call, text, email". */
export const isHeader = (line: string, options: FieldOptions): boolean =>
  readingsOf(line).some((header) => width(header) > 1 && !header.padded && hasColumn(header, fieldNames(options).text));

const noColumn = (file: string, name: string, header: Header, flag: string) =>
  new UserError(
    `${file} has no column "${name}" (it has: ${listNames(header.names)}). Name the right one with ${flag}.`,
  );

/** The position of each field that the options name. An exact match wins over one in another case. */
function columnsOf(file: string, header: Header, options: FieldOptions): Map<string, number> {
  const names = fieldNames(options);
  const wanted = [
    { name: names.text, flag: '--text-field', needed: true },
    { name: names.id, flag: '--id-field', needed: options.idField !== undefined },
    { name: names.language, flag: '--language-field', needed: options.languageField !== undefined },
    ...names.kept.map((name) => ({ name, flag: '--keep-field', needed: true })),
  ];
  const columns = new Map<string, number>();
  for (const { name, flag, needed } of wanted) {
    const alike = [...header.names.keys()].filter((column) => fold(header.names[column]!) === fold(name));
    const exact = alike.filter((column) => header.names[column]!.trim() === name);
    const [column, another] = exact.length > 0 ? exact : alike;
    if (another !== undefined) {
      throw new UserError(`${file} has two columns named "${name}". Rename one, or name another with ${flag}.`);
    }
    if (column !== undefined) columns.set(name, column);
    else if (needed) throw noColumn(file, name, header, flag);
  }
  return columns;
}

function createRowReader(file: string, header: Header, options: FieldOptions) {
  const columns = columnsOf(file, header, options);
  const names = fieldNames(options);
  const { length } = header.names;

  return (record: CsvRecord): Row[] => {
    if ('problem' in record) return [record];
    const { line } = record;
    const cells = cellsOf(record.text, header);
    if (!cells) return [{ line, problem: 'A quoted cell is not closed.' }];
    // Joined exports repeat their header.
    const repeatsHeader = length > 1 && header.names.every((name, column) => name.trim() === cells[column]?.trim());
    if (repeatsHeader || cells.every(isBlank)) return [];
    // Spreadsheets add and drop empty cells at the end of a row.
    if (cells.length <= columns.get(names.text)! || !cells.slice(length).every(isBlank)) {
      return [{ line, problem: `The row has ${cells.length} cells and the header ${length}. Check its quotes.` }];
    }
    const lookup = (name: string) => {
      const cell = cells[columns.get(name) ?? -1];
      return name === names.id && name !== names.text ? cell?.trim() : cell;
    };
    return [{ line, read: () => lookup }];
  };
}

/** The header is the first row that names the text column, and its delimiter is the file's. */
export async function* csvRows(pieces: AsyncIterable<string>, file: string, options: FieldOptions): Rows {
  const { text } = fieldNames(options);
  const titles: Header[] = [];
  const rows: Row[] = [];
  let readRow: ((record: CsvRecord) => Row[]) | undefined;

  function noHeader(): UserError {
    const likeliest = titles.find((title) => !title.padded && width(title) > 1 && !isBlank(title.names.at(-1)!));
    return noColumn(file, text, likeliest ?? titles[0]!, '--text-field');
  }

  function seekHeader(record: CsvRecord): void {
    const readings = 'text' in record ? readingsOf(record.text) : [];
    const header = readings.find((reading) => hasColumn(reading, text));
    if (header) {
      readRow = createRowReader(file, header, options);
      splitter.setDialect(header);
    } else if (readings[0] && width(readings[0]) > 0 && titles.push(readings[0]) > MAX_TITLE_ROWS) {
      throw noHeader();
    }
  }

  const splitter = createRecordSplitter((record) => (readRow ? rows.push(...readRow(record)) : seekHeader(record)));
  for await (const lines of linesOf(pieces)) {
    for (const line of lines) splitter.add(line);
    yield rows.splice(0);
  }
  splitter.end();
  if (!readRow && titles.length > 0) throw noHeader();
  yield rows;
}
