import * as Plot from '@observablehq/plot';
import type { ConditionMap } from './condition-map.js';
import type { CorpusAnalysis, LanguageAnalysis, TopicCounts } from './corpus-analysis.js';
import type { LongTail } from './long-tail.js';
import { fixed, pValue, type Figure, type Section } from './page.js';
import { sum } from './statistics.js';

const SHOWN = 6;
const PLOT = 470;
const percent = (part: number, whole: number) => (whole ? `${fixed((100 * part) / whole, 1)}%` : '-');
const quantile = (sorted: number[], share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? '-';

function topics(languages: LanguageAnalysis[]): Section {
  const row = (name: string, counts: TopicCounts[]) => {
    const total = (key: Exclude<keyof TopicCounts, 'topic'>) => sum(counts.map((own) => own[key]));
    const shares = [percent(total('conditional'), total('sentences')), percent(total('labelledIf'), total('withIf'))];
    return [name, total('texts'), total('sentences'), total('conditions'), ...shares];
  };
  return {
    title: 'Counts by topic',
    note: 'The shares are of the sentences that have a labelled condition: among all, and among those with the word for "if". A topic far below the others in the last column is probably labelled only in part.',
    tables: languages.map(({ language, topics }) => ({
      caption: language,
      columns: ['topic', 'texts', 'sentences', 'conditions', 'of all', 'of "if"'],
      rows: [...topics.map((own) => row(own.topic, [own])), row('all', topics)],
    })),
  };
}

function doubts({ doubts }: CorpusAnalysis): Section {
  const rows = Object.entries(doubts).map(([doubt, ids]) => [doubt, ids.length, ids.slice(0, 3).join(', ')]);
  return {
    title: 'Labels to check',
    note: rows.length
      ? 'The option --json lists every id.'
      : 'No span overlaps another, cuts a word or leaves its sentence.',
    tables: rows.length ? [{ columns: ['what', 'texts', 'first ids'], rows }] : [],
  };
}

function lengths(languages: LanguageAnalysis[]): Section {
  const units = ['condition', 'sentence'] as const;
  const summaries = units.map((unit) =>
    languages.map(({ language, lengths }) => {
      const sorted = lengths[unit].toSorted((a, b) => a - b);
      return [language, ...[0.01, 0.25, 0.5, 0.75, 0.99, 1].map((share) => quantile(sorted, share))];
    }),
  );
  const box = (rows: (string | number)[][]): Plot.PlotOptions => ({
    width: PLOT,
    height: 60 + 32 * rows.length,
    x: { label: 'words', zero: true, grid: true, labelOffset: 34 },
    y: { type: 'band', label: null },
    marginBottom: 40,
    marks: [
      Plot.ruleY(rows, { y: '0', x1: '1', x2: '5' }),
      Plot.barX(rows, { y: '0', x1: '2', x2: '4', fill: '#9cc3e6' }),
      Plot.tickX(rows, { y: '0', x: '3', strokeWidth: 2 }),
    ],
  });
  return {
    title: 'Lengths',
    note: 'In words. A box spans the middle half, and its whiskers the 1st to the 99th percentile.',
    tables: units.map((unit, at) => ({
      caption: `${unit}s`,
      columns: ['language', '1%', '25%', 'median', '75%', '99%', 'longest'],
      rows: summaries[at]!,
    })),
    figures: units.flatMap((unit, at) => {
      const rows = summaries[at]!.filter((row) => row[1] !== '-');
      return rows.length ? { caption: `Words in a ${unit}`, plot: box(rows) } : [];
    }),
  };
}

function connectives(languages: LanguageAnalysis[]): Section {
  return {
    title: 'Connectives',
    note: 'The most frequent, and those at the 75th percentile of frequency. A condition that opens with no listed connective counts under its first word.',
    tables: languages.map(({ language, connectives }) => {
      const from = Math.max(SHOWN, Math.round(connectives.length / 4 - SHOWN / 2));
      return {
        caption: `${language}: ${connectives.length} different`,
        columns: ['most frequent', 'count', '75th percentile', 'count'],
        rows: connectives.slice(0, SHOWN).map((top, at) => [...top, ...(connectives[from + at] ?? ['', ''])]),
      };
    }),
  };
}

function tailPlot({ curves }: LongTail): Plot.PlotOptions {
  const observed = curves.filter(({ name }) => name === 'observed');
  const least = observed.at(-1)!.share / 3;
  const fitted = curves.filter(({ name, share }) => name !== 'observed' && share > 0);
  return {
    width: PLOT,
    height: 290,
    marginBottom: 40,
    marginTop: 28,
    x: { type: 'log', label: 'occurrences' },
    y: { type: 'log', label: 'share of connectives with at least as many', domain: [least, 1], tickFormat: '~g' },
    color: { legend: true },
    marginLeft: 48,
    marks: [
      Plot.line(fitted, { x: 'count', y: 'share', stroke: 'name', clip: true }),
      Plot.dot(observed, { x: 'count', y: 'share', fill: 'currentColor', r: 2.5 }),
    ],
  };
}

function longTail(languages: LanguageAnalysis[]): Section {
  const fitted = languages.flatMap(({ language, longTail }) => (longTail ? { language, ...longTail } : []));
  const rows = fitted.flatMap(({ language, tests }) =>
    tests.map(({ first, second, ratio, p }) => {
      const favoured = p > 0.05 ? 'neither' : ratio > 0 ? first : second;
      return [language, first, second, fixed(ratio), pValue(p), favoured];
    }),
  );
  return {
    title: 'Is the tail long?',
    note: 'R is the log likelihood ratio of two distributions fitted to the counts of the connectives. If a power law or a log-normal beats the exponential, many conditions open in rare ways and a list of patterns will miss them. A language needs ten connectives to be tested.',
    tables: rows.length ? [{ columns: ['language', 'first', 'second', 'R', 'p', 'better at 0.05'], rows }] : [],
    figures: fitted.map((own) => ({ caption: own.language, plot: tailPlot(own) })),
  };
}

function mapFigure(language: string, { points, bandwidth, distinct, words }: ConditionMap): Figure {
  // Both axes have one scale, so that the kernel is round in pixels as it is in the data.
  const ranges = (['x', 'y'] as const).map((axis) => points.map((point) => point[axis]).sort((a, b) => a - b));
  const span = Math.max(...ranges.map((sorted) => sorted.at(-1)! - sorted[0]!)) + 4 * bandwidth;
  const [x, y] = ranges.map((sorted) => ({
    axis: null,
    domain: [-1, 1].map((side) => (sorted[0]! + sorted.at(-1)! + side * span) / 2),
  }));
  const density = { weight: 'count', bandwidth: (bandwidth * PLOT) / span, thresholds: 24, fill: 'density' };
  const landmarks: typeof points = [];
  for (const point of points.toSorted((a, b) => b.density - a.density)) {
    const isClear = landmarks.every(
      (other) => Math.abs(other.x - point.x) > span / 2.5 || Math.abs(other.y - point.y) > span / 7,
    );
    if (isClear && point.text.length <= 28 && landmarks.length < SHOWN) landmarks.push(point);
  }
  const marks = [
    Plot.frame({ fill: '#440154' }),
    Plot.density(points, { x: 'x', y: 'y', ...density, clip: true }),
    Plot.dot(points, { x: 'x', y: 'y', r: 1.6, fill: 'white', fillOpacity: 0.45, title: 'text' }),
    Plot.text(landmarks, { x: 'x', y: 'y', text: 'text', fill: 'white', stroke: '#222', pointerEvents: 'none' }),
  ];
  return {
    caption: `${language}: ${points.length} of ${distinct} different conditions, ${words} words`,
    plot: { width: PLOT, height: PLOT, margin: 0, x, y, color: { scheme: 'viridis', type: 'sqrt' }, marks },
  };
}

function similarity(languages: LanguageAnalysis[]): Section {
  return {
    title: 'Similarity of conditions',
    note: "Each dot is a condition's tf-idf vector, placed by Isomap; point at one to read it. Yellow is where the dots crowd. An arm is a family of like conditions; those that are like few others gather near the middle. A language needs twelve different conditions to be mapped.",
    tables: [],
    figures: languages.flatMap(({ language, map }) => (map ? mapFigure(language, map) : [])),
  };
}

export function corpusSections(analysis: CorpusAnalysis): Section[] {
  const { languages } = analysis;
  return [
    topics(languages),
    doubts(analysis),
    ...[lengths, connectives, longTail, similarity].map((of) => of(languages)),
  ];
}
