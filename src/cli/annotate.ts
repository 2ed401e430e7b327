import { extname } from 'node:path';
import { Readable } from 'node:stream';
import type { Engine } from '../engine/engine.js';
import { UserError } from '../errors.js';
import type { Review } from '../records/review.js';
import { choice, defineCommand, text } from './command.js';
import type { FileRun } from './file-run.js';
import { MINER_OPTIONS } from './miner-options.js';
import { refuseSameFile, wantsColour, writeAll } from './output.js';
import { FILE_OPTIONS } from './record-options.js';

const FORMATS = ['jsonl', 'csv', 'avro', 'pretty'] as const;
type Format = (typeof FORMATS)[number];

interface Writer {
  header?: string | Buffer;
  render(engine: Engine, reviews: Review[]): Promise<string | Buffer>;
  /** What the format could not show. */
  warning?(): string | undefined;
}

const WRITERS: Record<Format, (kept: string[], toFile: boolean) => Writer | Promise<Writer>> = {
  jsonl: () => ({ render: async (engine, reviews) => Buffer.concat((await engine.encode(reviews, 'json')).records) }),

  async avro() {
    const container = (await import('../records/files/avro-container.js')).createAvroContainer();
    return {
      header: container.header,
      render: async (engine, reviews) => container.block((await engine.encode(reviews, 'avro')).records),
    };
  },

  async csv(kept, toFile) {
    const { conditionHeader, conditionRows } = await import('../records/files/condition-table.js');
    let unsupported = 0;
    return {
      // Excel garbles accents without a byte-order mark, while programs in a pipe trip over one.
      header: (toFile ? '\ufeff' : '') + conditionHeader(kept),
      async render(engine, reviews) {
        const records = await engine.annotate(reviews);
        unsupported += records.filter(({ status }) => status === 'UNSUPPORTED_LANGUAGE').length;
        return conditionRows(records, kept);
      },
      warning: () =>
        unsupported > 0 ? `Reviews in an unsupported language have no rows; there were ${unsupported}.` : undefined,
    };
  },

  async pretty(_kept, toFile) {
    const { highlight } = await import('../records/highlight.js');
    const colour = !toFile && wantsColour();
    return {
      render: async (engine, reviews) => (await engine.annotate(reviews)).map((one) => highlight(one, colour)).join(''),
    };
  },
};

function defaultFormat(output: string | undefined): Format {
  if (output === undefined) return process.stdout.isTTY ? 'pretty' : 'jsonl';
  return FORMATS.find((format) => `.${format}` === extname(output).toLowerCase()) ?? 'jsonl';
}

async function* annotated(batches: AsyncIterable<Review[]>, run: FileRun, engine: Engine, writer: Writer) {
  if (writer.header) yield writer.header;
  async function render(reviews: Review[]) {
    const chunk = await writer.render(engine, reviews);
    run.advance(reviews.length);
    return chunk;
  }
  // `map` keeps the order, and passes each result on without waiting for more input.
  yield* Readable.from(batches, { highWaterMark: 1 }).map(render, { concurrency: 2 * engine.workers });
}

export const annotate = defineCommand({
  name: 'annotate',
  summary: 'Find the conditions in a file of reviews, without Kafka',
  example: 'proviso annotate reviews.csv --text-field Body --keep-field Product --output conditions.csv',
  operands: { syntax: '[FILE]', description: 'JSON Lines, JSON, CSV, TSV or text, gzipped or not (default: stdin)' },
  options: {
    ...FILE_OPTIONS,
    output: text('FILE', 'where to write (default: standard output)'),
    outputFormat: choice(FORMATS, "default: from --output's extension; pretty on a terminal; else jsonl"),
    ...MINER_OPTIONS,
  },

  async run(options, [path]) {
    const output = options.output === '-' ? undefined : options.output;
    const format = options.outputFormat ?? defaultFormat(output);
    const toTerminal = output === undefined && process.stdout.isTTY;
    if (format === 'avro' && toTerminal) throw new UserError('Avro is binary. Name a file with --output.');
    if (output !== undefined) await refuseSameFile(path, output);

    const [{ startEngine }, { openInput, peek }] = await Promise.all([
      import('../engine/pool.js'),
      import('../records/files/input.js'),
    ]);
    const input = await openInput(path, options.encoding);
    // The workers load the model while this thread loads the readers.
    const [engine, { startFileRun }, writer] = await Promise.all([
      startEngine(options),
      import('./file-run.js'),
      WRITERS[format](options.keepField, output !== undefined),
    ]);
    const run = startFileRun(input, options, !toTerminal);
    try {
      if (path === undefined && process.stdin.isTTY) process.stderr.write('Type a review a line; Ctrl-D ends.\n');
      // A wrong option shows by the first batch, before an earlier output file is overwritten.
      const [first, batches] = await peek(run.batches, (head) => head.length > 0);
      if (first.length === 0) run.throwFault();
      if (!(await writeAll(annotated(batches, run, engine, writer), output))) return;
      const warning = writer.warning?.();
      if (warning) run.warn(warning);
      run.finish();
    } finally {
      run.close();
      await engine.close();
    }
  },
});
