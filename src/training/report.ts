import { LANGUAGES } from '../text/language.js';
import type { LabelledText } from './corpus.js';
import { compareAll, scoresOf, type Outcome, type Predicted, type Scores } from './evaluation.js';
import { calibrationError, thresholdCurve } from './tuning.js';

export interface Report {
  threshold: number;
  /** The mean over the languages, each counting the same. */
  mean: Scores;
  languages: Record<string, Scores>;
  /** A pair counts under its labelled kind, and a false find under its predicted one. */
  kinds: Record<string, Scores>;
  topics: Record<string, Scores>;
  thresholds: Record<string, Scores>;
  /** Over every candidate, and over those that reach the threshold. */
  calibrationError: { all: number; kept: number };
}

const COLUMNS = ['precision', 'recall', 'overlap', 'exact', 'kind', 'consequent'] as const;

function scoresBy(
  outcomes: Outcome[],
  groupOf: (outcome: Outcome) => string | null | undefined,
): Record<string, Scores> {
  const groups = [...new Set(outcomes.flatMap((outcome) => groupOf(outcome) ?? []))].sort();
  return Object.fromEntries(
    groups.map((group) => [group, scoresOf(outcomes.filter((outcome) => groupOf(outcome) === group))]),
  );
}

function meanOf(rows: Scores[]): Scores {
  const mean = (column: (typeof COLUMNS)[number]) => {
    const values = rows.flatMap((row) => row[column] ?? []);
    return values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
  };
  const conditions = rows.reduce((sum, row) => sum + row.conditions, 0);
  return { conditions, ...Object.fromEntries(COLUMNS.map((column) => [column, mean(column)])) } as Scores;
}

/** `predictions` holds every candidate of each text, whatever its score. */
export function reportOn(texts: LabelledText[], predictions: Predicted[][], threshold: number): Report {
  const outcomes = compareAll(texts, predictions, threshold);
  const languages = scoresBy(outcomes, ({ text }) => text.language);
  const curve = thresholdCurve(texts, predictions).filter((_, step) => step % 2 === 1);
  return {
    threshold,
    mean: meanOf(LANGUAGES.flatMap((language) => languages[language] ?? [])),
    languages,
    kinds: scoresBy(outcomes, ({ expected, found }) => (expected ?? found)?.kind?.toLowerCase()),
    topics: scoresBy(outcomes, ({ text }) => text.topic),
    thresholds: Object.fromEntries(curve.map(({ threshold, ...scores }) => [threshold.toFixed(1), scores])),
    calibrationError: { all: calibrationError(compareAll(texts, predictions)), kept: calibrationError(outcomes) },
  };
}

export function formatReport(report: Report): string {
  const tables = {
    language: { ...report.languages, mean: report.mean },
    kind: report.kinds,
    topic: report.topics,
    threshold: report.thresholds,
  };
  const line = (label: string, cells: string[]) =>
    label.replace(/\p{Cc}/gu, ' ').padEnd(16) + cells.map((cell) => cell.padStart(12)).join('');
  const headings = ['conditions', 'precision', 'recall', 'overlap F1', 'exact F1', 'kind', 'consequent'];
  const sections = Object.entries(tables).flatMap(([title, rows]) => {
    const lines = Object.entries(rows).map(([label, scores]) =>
      line(label, [String(scores.conditions), ...COLUMNS.map((column) => scores[column]?.toFixed(3) ?? '-')]),
    );
    return lines.length ? [line(title, headings), ...lines].join('\n') : [];
  });
  const { all, kept } = report.calibrationError;
  const footer = `At threshold ${report.threshold}. Expected calibration error: ${all.toFixed(3)} over all candidates, ${kept.toFixed(3)} over those kept.`;
  return [...sections, footer].join('\n\n');
}
