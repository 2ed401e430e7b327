// `npm run bench`: measures Proviso beside its peers. docs/performance.md gives the method.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { decimal, defineCommand, integer, list, text, toCommand, withDefault } from '../src/cli/command.js';
import { MINER_OPTIONS } from '../src/cli/miner-options.js';
import { readCorpus } from './corpus.js';
import { againstPyTorch, againstSpacy, firstResult, growth, interfaces, training, twoWorkers } from './files.js';
import { onGpu } from './gpu.js';
import { againstPythonConsumer, deliveries, memory, serviceInputs, stopBroker } from './kafka.js';
import { inProject } from './processes.js';
import { chartOf, tableOf } from './report.js';
import type { Bench, Figure } from './trial.js';

const PARTS: Record<string, (bench: Bench) => Promise<Figure[]>> = {
  spacy: againstSpacy,
  pytorch: againstPyTorch,
  workers: twoWorkers,
  start: firstResult,
  growth,
  interfaces,
  train: training,
  consumer: againstPythonConsumer,
  delivery: deliveries,
  inputs: serviceInputs,
  memory,
};

const fromCaller = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

const command = toCommand(
  defineCommand({
    name: 'bench',
    summary: 'measure Proviso beside spaCy, a Python consumer and PyTorch (Linux)',
    example: 'npm run bench -- reviews/ --only spacy,consumer',
    operands: {
      syntax: '[PATH...]',
      description: '.txt or .jsonl files of one review a line, gzipped or not, or their folder',
    },
    options: {
      only: list('PART', `some of: ${Object.keys(PARTS).join(', ')}`),
      rounds: withDefault(integer('runs of each comparison', 1, 99), 3),
      scale: withDefault(decimal('multiplies the size of every trial', 0.01, 100), 1),
      runtime: { ...MINER_OPTIONS.runtime, description: 'what drives the GPU' },
      device: { ...MINER_OPTIONS.device, description: 'a GPU is compared with the CPU, in place of the other parts' },
      models: list('NAME', 'what a GPU runs (default: fast,accurate)'),
      chart: text('FILE', 'where to draw the comparisons, as SVG'),
    },
    async run({ only, chart, ...options }, paths) {
      const unknown = only.find((name) => !Object.hasOwn(PARTS, name));
      if (unknown) command.error(`error: there is no part "${unknown}". Use: ${Object.keys(PARTS).join(', ')}.`);
      if (paths.length === 0) console.log('Repeating the few sample reviews flatters caches: name a file of your own.');
      const corpus = await readCorpus(
        paths.length ? paths.map(fromCaller) : [inProject('samples/reviews.jsonl')],
        11e6 * options.scale,
      );
      const bench = { ...options, corpus, folder: mkdtempSync(join(tmpdir(), 'proviso-bench-')) };
      console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}`);
      console.log(`${corpus.reviews.length} reviews, ${corpus.sentences.length} sentences`);

      const all: Figure[] = [];
      try {
        const chosen = Object.entries(PARTS).filter(([name]) => only.length === 0 || only.includes(name));
        for (const [name, part] of options.device === 'cpu' ? chosen : [[options.device, onGpu] as const]) {
          const started = performance.now();
          const figures = await part(bench).catch((error: unknown) => {
            // The other parts' figures are still worth having.
            console.error(error);
            process.exitCode = 1;
            return [];
          });
          console.log(
            `\n## ${name} (${Math.round((performance.now() - started) / 1000)} s)\n\n${await tableOf(figures)}`,
          );
          all.push(...figures);
        }
      } finally {
        await stopBroker();
        rmSync(bench.folder, { recursive: true });
      }
      if (chart) writeFileSync(fromCaller(chart), chartOf(all));
    },
  }),
);
await command.parseAsync();
