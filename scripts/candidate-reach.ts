// How many labelled conditions are exactly a run of blocks: the most that the paper's regressors can find exactly.
// Usage: tsx scripts/candidate-reach.ts FILE...
import { readFile } from 'node:fs/promises';
import type { Span } from '../src/mining/annotation.js';
import type { TokenSpan } from '../src/mining/miner.js';
import { blocksOf, candidatesOf } from '../src/papers/conditions/candidates.js';
import { loadParser } from '../src/papers/parser/parser.js';
import { codePointOffsets } from '../src/text/offsets.js';
import { readCorpus, toSentences, type LabelledText } from '../src/training/corpus.js';
import { compare } from '../src/training/evaluation.js';
import { ON_CPU } from '../src/training/papers/setup.js';

/** The corpus's authors published their own tokens, and how many of them are in each block. */
interface Published {
  id: string;
  tokens?: [number, number][];
  blocks?: number[];
}

function publishedRuns({ tokens = [], blocks = [] }: Published): Span[] {
  let next = 0;
  const spans = blocks.map((size) => ({ start: tokens[next]![0], end: tokens[(next += size) - 1]![1] }));
  return spans.flatMap(({ start }, first) => spans.slice(first).map(({ end }) => ({ start, end })));
}

const parse = await loadParser(ON_CPU);
async function ownRuns(text: LabelledText): Promise<Span[]> {
  const point = codePointOffsets(text.text);
  const sentences = toSentences(text);
  return (await parse(sentences)).flatMap(({ heads }, at) => {
    const { tokens } = sentences[at]!;
    const inText = ({ start, end }: TokenSpan) => ({
      start: point(tokens[start]!.start),
      end: point(tokens[end - 1]!.end),
    });
    return candidatesOf(blocksOf(heads), tokens).map(inText);
  });
}

const rows = [];
for (const file of process.argv.slice(2)) {
  const texts = (await readCorpus([file])).filter(({ conditions }) => conditions.length > 0);
  const lines = (await readFile(file, 'utf8'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Published);
  const published = new Map(lines.filter(({ blocks }) => blocks).map((line) => [line.id, publishedRuns(line)]));
  const ours = new Map<string, Span[]>();
  for (const text of texts) ours.set(text.id, await ownRuns(text));

  for (const [blocks, runs] of Object.entries({ ours, published })) {
    if (runs.size === 0) continue;
    const outcomes = texts.flatMap((text) => {
      const candidates = runs.get(text.id)!.map((span) => ({ ...span, score: 1, kind: null, consequent: null }));
      return text.conditions.map((condition) => compare({ ...text, conditions: [condition] }, candidates)[0]!);
    });
    const share = (count: number) => Number((count / outcomes.length).toFixed(3));
    rows.push({
      file,
      blocks,
      conditions: outcomes.length,
      exact: share(outcomes.filter(({ isExact }) => isExact).length),
      overlap: share(outcomes.filter(({ found }) => found).length),
      'candidates a text': Math.round(texts.reduce((sum, { id }) => sum + runs.get(id)!.length, 0) / texts.length),
    });
  }
}
console.table(rows);
