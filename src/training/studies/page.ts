import { readFileSync } from 'node:fs';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { printable } from '../../records/printable.js';

export interface Table {
  caption?: string;
  columns: string[];
  rows: (string | number)[][];
}

export interface Figure {
  caption: string;
  plot: Plot.PlotOptions;
}

/** A report is a list of these. The terminal gets the tables, and the page everything. */
export interface Section {
  title: string;
  note: string;
  tables: Table[];
  figures?: Figure[];
}

interface Element {
  outerHTML: string;
  append(...children: (Element | string)[]): void;
  setAttribute(name: string, value: string): void;
}

export const fixed = (value: number | null | undefined, digits = 2): string =>
  value === null || value === undefined || Number.isNaN(value) ? '-' : value.toFixed(digits);
export const pValue = (p: number | null): string => (p !== null && p < 0.001 ? '<0.001' : fixed(p, 3));

function tableText({ caption, columns, rows }: Table): string {
  const lines = [columns, ...rows].map((cells) => cells.map((cell) => printable(String(cell)).slice(0, 80)));
  const widths = columns.map((_, at) => lines.reduce((most, cells) => Math.max(most, cells[at]!.length), 0));
  const aligned = lines.map((cells) =>
    cells.map((cell, at) => (at ? cell.padStart(widths[at]!) : cell.padEnd(widths[at]!))).join('  '),
  );
  return [...(caption ? [caption] : []), ...aligned].join('\n');
}

export const toText = (sections: Section[]): string =>
  sections.flatMap(({ title, tables }) => (tables.length ? [`# ${title}`, ...tables.map(tableText)] : [])).join('\n\n');

/** One file with no script and no link. It is built as a document, so users' words stay text. */
export function toPage(title: 'Corpus' | 'Comparison', introduction: string, sections: Section[]): string {
  const { document } = parseHTML('<!doctype html><html></html>') as {
    document: { createElement(tag: string): Element };
  };
  const element = (tag: string, ...children: (Element | string)[]) => {
    const created = document.createElement(tag);
    created.append(...children);
    return created;
  };
  const row = (children: Element[]) => {
    const created = element('div', ...children);
    created.setAttribute('class', 'row');
    return children.length ? [created] : [];
  };
  const line = (tag: string, cells: Table['rows'][number]) =>
    element('tr', ...cells.map((cell) => element(tag, printable(String(cell)))));
  const table = ({ caption = '', columns, rows }: Table) =>
    element('table', element('caption', caption), line('th', columns), ...rows.map((cells) => line('td', cells)));
  const figure = ({ caption, plot }: Figure) =>
    element(
      'figure',
      element('figcaption', caption),
      Plot.plot({ style: { fontSize: '12px' }, ...plot, document }) as Element,
    );

  const parts = sections.flatMap(({ title, note, tables, figures = [] }) => [
    element('h2', title),
    element('p', note),
    ...row(tables.map(table)),
    ...row(figures.map(figure)),
  ]);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Proviso: ${title}</title>
<style>${readFileSync(new URL('page.css', import.meta.url), 'utf8')}</style>
${element('body', element('h1', title), element('p', introduction), ...parts).outerHTML}
</html>
`;
}
