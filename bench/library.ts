// Times the library in a process of its own, and prints one number.
import { readFileSync } from 'node:fs';
import { loadMiner, type AnnotatedText } from '../src/index.js';

const [mode, file, shape] = process.argv.slice(2) as [string, string, string];
const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
const texts = lines.map((line) => JSON.parse(line) as { text: string; language: string });
const miner = await loadMiner();

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function rate(): Promise<number> {
  let results: AnnotatedText[] = [];
  const taken = await seconds(async () => {
    if (mode === 'bulk') results = await miner.annotate(texts);
    else for (const text of texts) results.push(await miner.annotate(text));
  });
  return results.reduce((sum, { sentences }) => sum + sentences.length, 0) / taken;
}

/** What a text of 100,000 characters costs, in texts of 10,000. The same characters are read both ways. */
async function growth(): Promise<number> {
  const prose = texts.map(({ text }) => text).join(' ');
  const source = {
    reviews: prose,
    'exclamation marks': '!',
    'one word': prose.replace(/\P{L}/gu, '').toLowerCase(),
    'one sentence': prose.replace(/\P{L}+/gu, ' ').toLowerCase(),
  }[shape]!;
  const long = ''.padEnd(100_000, source);
  const pieces = Array.from({ length: 10 }, (_, piece) => long.slice(piece * 10_000, (piece + 1) * 10_000));
  const best = [Infinity, Infinity];
  for (let round = 0; round < 8; round++) {
    for (const [position, parts] of [[long], pieces].entries()) {
      const taken = await seconds(async () => {
        for (const text of parts) await miner.annotate({ text, language: 'en' });
      });
      best[position] = Math.min(best[position]!, taken);
    }
  }
  return (10 * best[0]!) / best[1]!;
}

console.log(await (mode === 'growth' ? growth() : rate()));
