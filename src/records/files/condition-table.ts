import { stringify } from 'csv-stringify/sync';
import type { AnnotatedReview } from '../review.js';

const COLUMNS = [
  'id',
  'language',
  'condition',
  'kind',
  'connective',
  'score',
  'consequent',
  'start',
  'end',
  'sentence',
];

// Every text is quoted, so that a spreadsheet that splits at semicolons cannot start a cell in the middle of one.
const toCsv = (rows: unknown[][]) => stringify(rows, { escape_formulas: true, quoted_string: true });

export function conditionHeader(kept: readonly string[]): string {
  return toCsv([[...COLUMNS, ...kept.map((name) => (COLUMNS.includes(name) ? `fields.${name}` : name))]]);
}

/** CSV with one condition a row. */
export function conditionRows(records: readonly AnnotatedReview[], kept: readonly string[]): string {
  return toCsv(
    records.flatMap(({ id, language, conditions, fields }) =>
      conditions.map(({ text, kind, connective, score, consequent, start, end, sentence }) => [
        ...[id, language, text, kind, connective, score, consequent?.text, start, end, sentence],
        ...kept.map((name) => (Object.hasOwn(fields, name) ? fields[name] : null)),
      ]),
    ),
  );
}
