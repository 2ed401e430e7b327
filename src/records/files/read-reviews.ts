import { extname } from 'node:path';
import { UserError } from '../../errors.js';
import { createReviewPicker, fieldNames, KEY_FIELD, type FieldOptions } from '../fields.js';
import { listNames } from '../printable.js';
import type { Review } from '../review.js';
import { UnreadableRecord } from '../unreadable.js';
import { csvRows, isHeader } from './csv-rows.js';
import { peek, type Input } from './input.js';
import { jsonRows } from './json-rows.js';
import { lineRows, type Row, type Rows } from './rows.js';

export type FileFormat = 'jsonl' | 'json' | 'csv' | 'tsv' | 'text';

export interface FileOptions extends FieldOptions {
  inputFormat?: FileFormat | undefined;
}

/** Each message is one line. */
export interface ReadListener {
  badRow(message: string): void;
  warning(message: string): void;
}

const EXTENSIONS: Record<string, FileFormat> = {
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.json': 'json',
  '.csv': 'csv',
  '.tsv': 'tsv',
  '.tab': 'tsv',
};
const WORKBOOK = /\.(xlsx?|ods|numbers)$/i;
/** When this many first rows fail alike, an option is wrong and not the rows. */
const PROBATION_ROWS = 100;
const MAX_PEEK_LENGTH = 64 * 1024;

/** The options that name a field, as given. */
function namedFields(options: FieldOptions): { flag: string; path: string }[] {
  const flags = {
    '--text-field': [options.textField],
    '--id-field': [options.idField],
    '--language-field': [options.languageField],
    '--keep-field': options.keepField ?? [],
  };
  return Object.entries(flags).flatMap(([flag, paths]) => paths.flatMap((path) => (path ? [{ flag, path }] : [])));
}

/** Standard input has no extension, and spreadsheets save tables as `.txt`. */
function formatOf(name: string, firstLine: string, options: FileOptions): FileFormat {
  const named = options.inputFormat ?? EXTENSIONS[extname(name.toLowerCase().replace(/\.gz$/, ''))];
  if (named) return named;
  if (/^(\[\s*)?(\{\s*("|$)|\]?$)/.test(firstLine) && firstLine !== '') return 'json';
  return namedFields(options).length > 0 || isHeader(firstLine, options) ? 'csv' : 'text';
}

async function rowsOf(input: Input, options: FileOptions): Promise<Rows> {
  if (WORKBOOK.test(input.name)) throw new UserError(`${input.name} is a workbook. Save its sheet as CSV (UTF-8).`);
  const [head, pieces] = await peek(input.text, (head) => {
    const text = head.join('');
    return text.length > MAX_PEEK_LENGTH || /[\r\n]/.test(text.trimStart());
  });
  const firstLine = /^[^\r\n]*/.exec(head.join('').trimStart())![0].trimEnd();
  const format = formatOf(input.name, firstLine, options);
  if (format === 'json' || format === 'jsonl') return jsonRows(pieces, firstLine);
  if (format !== 'text') return csvRows(pieces, input.name, options);
  const [named] = namedFields(options);
  if (named) throw new UserError(`Plain text has no fields. Drop ${named.flag}, or change --input-format.`);
  return lineRows(pieces, (text, line) => ({ line, read: () => (path) => (path === 'text' ? text : undefined) }));
}

/**
 * The file's reviews, in the groups in which they arrived. A bad row is reported and passed over; a fault of the whole
 * file or of an option throws `UserError`.
 */
export async function* readReviews(
  input: Input,
  options: FileOptions,
  listener: ReadListener,
): AsyncGenerator<Review[]> {
  let unseen = namedFields(options);
  const keyed = unseen.find(({ path }) => path === KEY_FIELD);
  if (keyed) throw new UserError(`A file's rows have no ${KEY_FIELD}. Give ${keyed.flag} the name of a field.`);
  const pickReview = createReviewPicker(options);
  /** The first rows, for as long as they have all failed alike. */
  let probation: { message: string; cause: string }[] | null = [];

  function endProbation(): void {
    for (const { message } of probation ?? []) listener.badRow(message);
    probation = null;
  }

  function reject(row: Row, cause: string, problem = cause): void {
    const message = `${input.name} line ${row.line}: ${problem}`;
    if (probation && cause !== (probation[0]?.cause ?? cause)) endProbation();
    if (!probation) listener.badRow(message);
    else if (probation.push({ message, cause }) >= PROBATION_ROWS) throw new UserError(probation[0]!.message);
  }

  function toReview(row: Row): Review | void {
    if ('problem' in row) return reject(row, row.problem);
    try {
      const lookup = row.read();
      const review = pickReview(lookup, `${input.name}:${row.line}`, null);
      if (unseen.length > 0) unseen = unseen.filter(({ path }) => lookup(path) === undefined);
      endProbation();
      return review;
    } catch (error) {
      if (!(error instanceof UnreadableRecord)) throw error;
      if (error.reason !== 'MISSING_TEXT_FIELD' || !row.names) return reject(row, error.message);
      const missing = `The record has no field "${fieldNames(options).text}" (it has: ${listNames(row.names())}).`;
      return reject(row, error.message, `${missing} Name the right one with --text-field.`);
    }
  }

  let count = 0;
  try {
    for await (const rows of await rowsOf(input, options)) {
      const reviews = rows.map(toReview).filter((review) => review !== undefined);
      count += reviews.length;
      if (reviews.length > 0) yield reviews;
    }
  } catch (error) {
    if (probation?.length !== PROBATION_ROWS) endProbation();
    throw error;
  }
  if (probation?.[0]) throw new UserError(probation[0].message);
  if (count === 0) return listener.warning(`${input.name} holds no reviews.`);
  for (const { flag, path } of unseen)
    listener.warning(`No row of ${input.name} has a field "${path}". Check ${flag}.`);
}
