import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { loadMiner, MAX_TEXT_LENGTH, type Condition } from '../src/index.js';
import { seededRandom, shuffled } from '../src/training/random.js';

export interface Item {
  text: string;
  language: string;
  /** As Proviso counts them. Every system's rate is in this unit, however it splits text itself. */
  sentences: number;
  conditions: Pick<Condition, 'start' | 'end' | 'kind'>[];
}

export interface Corpus {
  reviews: Item[];
  /** The same text, a sentence to a record. */
  sentences: Item[];
}

function linesOf(file: string): { text: string }[] {
  const bytes = readFileSync(file);
  const lines = (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().split(/\r?\n/).filter(Boolean);
  const records = lines.map((line) =>
    /\.jsonl(\.gz)?$/.test(file) ? (JSON.parse(line) as { text: string }) : { text: line },
  );
  return records.filter(({ text }) => text && text.length <= MAX_TEXT_LENGTH);
}

/** Reads about `characters` of text, in equal shares from each file. Only what Proviso looks at is kept. */
export async function readCorpus(paths: string[], characters: number): Promise<Corpus> {
  const files = paths.flatMap((path) =>
    statSync(path).isDirectory()
      ? readdirSync(path)
          .filter((name) => /\.(txt|jsonl)(\.gz)?$/.test(name))
          .map((name) => join(path, name))
      : [path],
  );
  const random = seededRandom(1);
  const texts = files.flatMap((file) => {
    let left = characters / files.length;
    return shuffled(linesOf(file), random).filter(({ text }) => (left -= text.length) > -text.length);
  });
  const miner = await loadMiner();
  const annotated = await miner.annotate(shuffled(texts, random).map(({ text }) => text));
  await miner.close();

  const corpus: Corpus = { reviews: [], sentences: [] };
  for (const { text, language, status, sentences, conditions } of annotated) {
    if (status !== 'OK' || text === null || language === null) continue;
    corpus.reviews.push({ text, language, sentences: sentences.length, conditions: [] });
    const points = [...text];
    for (const [position, { start, end }] of sentences.entries()) {
      const own = conditions.filter(({ sentence }) => sentence === position);
      corpus.sentences.push({
        text: points.slice(start, end).join(''),
        language,
        sentences: 1,
        conditions: own.map((found) => ({ start: found.start - start, end: found.end - start, kind: found.kind })),
      });
    }
  }
  if (corpus.reviews.length === 0) throw new Error(`No reviews in ${paths.join(', ')}.`);
  return { ...corpus, sentences: shuffled(corpus.sentences, random) };
}

const quoted = (cell: string) => `"${cell.replaceAll('"', '""')}"`;
const recordOf = ({ text, language }: Item, position: number) => ({ id: `r${position}`, text, language });
const table = (separator: string) => (items: Item[]) =>
  [['id', 'text', 'language'], ...items.map(recordOf).map((record) => Object.values(record).map(quoted))]
    .map((cells) => cells.join(separator) + '\n')
    .join('');

const WRITERS = {
  jsonl: (items: Item[]) => items.map((item, position) => JSON.stringify(recordOf(item, position)) + '\n').join(''),
  json: (items: Item[]) => JSON.stringify(items.map(recordOf)),
  csv: table(','),
  tsv: table('\t'),
  txt: (items: Item[]) => items.map(({ text }) => text.replace(/[\r\n]/g, ' ') + '\n').join(''),
};
export type Extension = keyof typeof WRITERS;

export interface Sample {
  file: string;
  records: number;
  sentences: number;
}

let written = 0;

/** Writes the first items that hold `sentences` sentences, starting over if there are too few. */
export function writeSample(folder: string, items: Item[], sentences: number, extension: Extension = 'jsonl'): Sample {
  const taken: Item[] = [];
  let total = 0;
  while (total < sentences) {
    taken.push(items[taken.length % items.length]!);
    total += taken.at(-1)!.sentences;
  }
  const file = join(folder, `sample-${++written}.${extension}`);
  writeFileSync(file, WRITERS[extension](taken));
  return { file, records: taken.length, sentences: total };
}

/** Writes items with their conditions, as training data. */
export function writeLabelled(folder: string, items: Item[]): string {
  const file = join(folder, `labelled-${++written}.jsonl`);
  writeFileSync(file, items.map((item) => JSON.stringify(item) + '\n').join(''));
  return file;
}
