import { format } from 'prettier';
import type { Figure } from './trial.js';

const rounded = (value: number) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

function verdict({ value, goal }: Figure): string {
  if (!goal) return '';
  const [words, met] =
    'under' in goal ? [`under ${goal.under}`, value < goal.under] : [`at least ${goal.atLeast}`, value >= goal.atLeast];
  return `${words}: ${met ? 'met' : 'MISSED'}`;
}

export function tableOf(figures: Figure[]): Promise<string> {
  const row = (figure: Figure) =>
    `| ${figure.what} | ${rounded(figure.value)} ${figure.unit} | ${figure.range?.map(rounded).join(' to ') ?? ''} | ${verdict(figure)} |`;
  return format(['| what | result | range | goal |', '|-|-:|-:|-|', ...figures.map(row)].join('\n'), {
    parser: 'markdown',
  });
}

/** A title, then the label and figure of Proviso and of its peer. */
const PANELS = [
  ['File to JSON on one core', ['Proviso, fast', 'annotate, fast, reviews'], ['spaCy', 'spaCy, reviews']],
  ['Kafka to Kafka', ['Proviso, fast', 'serve, fast, reviews'], ['Python consumer', 'Python consumer, reviews']],
  ['Transformer on one core', ['Proviso, accurate', 'annotate, accurate'], ['PyTorch', 'PyTorch, the encoder alone']],
] as const;

/** Bars for the comparisons that were run, each pair on its own scale. */
export function chartOf(figures: Figure[]): string {
  const panels = PANELS.flatMap(([title, ...sides]) => {
    const bars = sides.flatMap(([label, what]) =>
      figures.filter((figure) => figure.what === what).map((figure) => ({ label, ...figure })),
    );
    return bars.length === 2 ? [{ title, bars }] : [];
  });
  const drawn = panels.map(({ title, bars }, panel) => {
    const longest = Math.max(...bars.map(({ value }) => value));
    const rows = bars.map(({ label, value }, row) => {
      const [y, width] = [12 + 28 * row, Math.round((460 * value) / longest)];
      return `<text y="${y + 16}">${label}</text><rect x="140" y="${y}" width="${width}" height="22" rx="3" fill="${row ? '#b4b9c0' : '#1f6fb5'}"/><text x="${148 + width}" y="${y + 16}">${rounded(value)}</text>`;
    });
    const heading = `<text><tspan font-weight="bold">${title}</tspan><tspan fill="#5c636b">, ${bars[0]!.unit}</tspan></text>`;
    return `<g transform="translate(20 ${32 + 104 * panel})">${heading}${rows.join('')}</g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="700" height="${12 + 104 * panels.length}" font-family="system-ui, sans-serif" font-size="14" fill="#1f2328">\n<rect width="100%" height="100%" rx="8" fill="#fff"/>\n${drawn.join('\n')}\n</svg>\n`;
}
