// Draws the model card's chart from the output of `proviso evaluate --json`, one file a model, named after it:
//   npx tsx scripts/threshold-chart.ts fast.json accurate.json > docs/images/thresholds.svg
import { readFileSync } from 'node:fs';
import { parse } from 'node:path';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { Report } from '../src/training/report.js';

const points = process.argv.slice(2).flatMap((file) => {
  const { thresholds } = JSON.parse(readFileSync(file, 'utf8')) as Report;
  return Object.entries(thresholds).flatMap(([threshold, scores]) =>
    (['precision', 'recall'] as const).map((measure) => ({
      model: parse(file).name,
      threshold: Number(threshold),
      measure,
      share: scores[measure],
    })),
  );
});

const channels = { fx: 'model', x: 'threshold', y: 'share' };
const chart = Plot.plot({
  document: (parseHTML('<html></html>') as { document: never }).document,
  width: 720,
  height: 320,
  marginBottom: 44,
  style: { background: 'white', color: 'black', fontSize: '12px' },
  fx: { label: null, padding: 0.15 },
  x: { domain: [0, 1] },
  y: { domain: [0.3, 1], grid: true, label: null },
  marks: [
    Plot.line(points, { ...channels, stroke: 'measure', marker: 'circle' }),
    Plot.text(points, {
      ...channels,
      filter: ({ threshold }: { threshold: number }) => threshold === 0.8,
      text: 'measure',
      fill: 'measure',
      dx: 32,
      dy: 6,
    }),
  ],
}) as unknown as { outerHTML: string };
console.log(chart.outerHTML.replace('<svg', '<svg xmlns="http://www.w3.org/2000/svg"'));
