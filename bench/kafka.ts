// The parts of the benchmark that run Kafka to Kafka, on a broker of their own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster, type Cluster } from '../scripts/broker/cluster.js';
import { freePorts, startDaemon } from '../scripts/broker/processes.js';
import { createTopics, withAdmin } from '../scripts/broker/topics.js';
import { writeSample, type Item, type Sample } from './corpus.js';
import { inProject, measure, outputOf, proviso, type CommandLine, type Usage } from './processes.js';
import { python } from './python.js';
import { alternate, median, quantile, ratio, sampleOf, spacyModels, type Bench, type Figure } from './trial.js';

const PARTITIONS = 6;
/** The broker's JVM spends half a core on compiling for about this long, and a new worker's caches are cold. */
const WARM_UP_SECONDS = 12;
const COST = 'sentences/CPU-s';
const INPUT_SCHEMA = {
  type: 'record',
  name: 'Review',
  fields: ['id', 'text', 'language'].map((name) => ({ name, type: 'string' })),
};
const schemaFile = (bench: Bench) => join(bench.folder, 'review.avsc');

let cluster: Promise<Cluster> | undefined;
let topics = 0;

const brokers = async () => (await (cluster ??= startCluster({ jvmOptions: ['-Xmx1g'] }))).brokers;
export const stopBroker = async (): Promise<void> => (await cluster)?.stop();

async function newTopic(partitions = PARTITIONS): Promise<string> {
  const name = `bench-${++topics}`;
  await createTopics(await brokers(), [name], { partitions, config: { 'message.timestamp.type': 'LogAppendTime' } });
  return name;
}

interface Backlog extends Sample {
  topic: string;
  partitions: number;
}

async function fill(bench: Bench, sample: Sample, format = 'json', partitions = PARTITIONS): Promise<Backlog> {
  const topic = await newTopic(partitions);
  writeFileSync(schemaFile(bench), JSON.stringify(INPUT_SCHEMA));
  await measure(
    python('load.py', 'fill', (await brokers()).join(), topic, sample.file, sample.records, format, schemaFile(bench)),
  );
  return { ...sample, topic, partitions };
}

type Consumer = (input: Pick<Backlog, 'topic' | 'records'>, output: string) => Promise<CommandLine>;

const service =
  (...options: CommandLine): Consumer =>
  async ({ topic }, output) => [
    ...proviso('serve', '--brokers', (await brokers()).join(), '--input-topic', topic, '--output-topic', output),
    ...['--dead-letter-topic', await newTopic(1), '--group', output, '--workers', 1],
    ...['--http-port', (await freePorts(1))[0]!, ...options],
  ];

const pythonConsumer =
  (bench: Bench): Consumer =>
  async ({ topic, records }, output) =>
    python(
      'consumer.py',
      (await brokers()).join(),
      topic,
      output,
      output,
      await spacyModels(bench),
      inProject('schemas/annotated-review.avsc'),
      records,
    );

/** Works off a backlog under a new group, and checks that the output is there. */
async function drain(consumer: Consumer, backlog: Backlog): Promise<Usage> {
  const output = await newTopic(backlog.partitions);
  const usage = await measure(await consumer(backlog, output));
  const ends = await withAdmin(await brokers(), (admin) => admin.fetchTopicOffsets(output));
  const written = ends.reduce((sum, { high }) => sum + Number(high), 0);
  if (written < backlog.records) throw new Error(`${backlog.records} records went in and ${written} came out.`);
  return usage;
}

interface Throughput {
  perCpuSecond: number;
  recordsPerSecond: number;
  peakMb: number;
}

/** Start-up and shutdown, timed on one record, are taken off. */
async function backlogTrial(
  bench: Bench,
  consumer: Consumer,
  items: Item[],
  sentences: number,
  format?: string,
  partitions?: number,
) {
  const one = await fill(bench, writeSample(bench.folder, items, 1), format, partitions);
  const many = await fill(bench, sampleOf(bench, items, sentences), format, partitions);
  return async (): Promise<Throughput> => {
    const [startUp, whole] = [await drain(consumer, one), await drain(consumer, many)];
    return {
      perCpuSecond: (many.sentences - one.sentences) / (whole.cpuSeconds - startUp.cpuSeconds),
      recordsPerSecond: (many.records - 1) / (whole.seconds - startUp.seconds),
      peakMb: whole.peakMb,
    };
  };
}

const cost = (what: string, rounds: Throughput[]) =>
  median(
    what,
    COST,
    rounds.map((round) => round.perCpuSecond),
  );
const topRate = (what: string, rounds: Throughput[]) =>
  median(
    what,
    'records/s',
    rounds.map((round) => round.recordsPerSecond),
  );

/** Milliseconds from each input's append to its output's, and to a committed read of that, on a new service. */
async function paced(bench: Bench, delivery: string, rate: number) {
  const [topic, output] = [await newTopic(), await newTopic()];
  const [program, ...args] = (await service('--delivery', delivery)({ topic, records: 0 }, output)).map(String);
  const daemon = startDaemon(program!, args, join(bench.folder, `${output}.log`));
  try {
    const probe = `http://127.0.0.1:${args[args.indexOf('--http-port') + 1]}/readyz`;
    await daemon.until(() =>
      fetch(probe).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    const { file } = sampleOf(bench, bench.corpus.reviews, 100_000);
    const seconds = WARM_UP_SECONDS + 10 * bench.scale;
    const load = python('load.py', 'pace', (await brokers()).join(), topic, output, file, rate, seconds);
    const { append, read } = JSON.parse(await outputOf(load)) as Record<'append' | 'read', number[]>;
    const cold = Math.round(rate * WARM_UP_SECONDS);
    return { warmUp: append.slice(0, cold), append: append.slice(cold), read: read.slice(cold) };
  } finally {
    await daemon.stop('SIGTERM');
  }
}

async function latency(bench: Bench, delivery: string, rate: number, goal: number): Promise<Figure[]> {
  const [rounds] = await alternate(bench.rounds, [() => paced(bench, delivery, rate)]);
  const figure = (what: string, times: 'warmUp' | 'append' | 'read', share: number) =>
    median(
      `${delivery} at ${Math.round(rate)} records/s, ${what}`,
      'ms',
      rounds!.map((round) => quantile(round[times], share)),
    );
  return [
    figure('median to append', 'append', 0.5),
    { ...figure('p99 to append', 'append', 0.99), goal: { under: goal } },
    figure('p99 to a committed read', 'read', 0.99),
    figure('p99 to append while warming up', 'warmUp', 0.99),
  ];
}

export async function againstPythonConsumer(bench: Bench): Promise<Figure[]> {
  const [ours, theirs] = await alternate(bench.rounds, [
    await backlogTrial(bench, service('--until-end'), bench.corpus.reviews, 100_000),
    await backlogTrial(bench, pythonConsumer(bench), bench.corpus.reviews, 5000),
  ]);
  const pair = [cost('serve, fast, reviews', ours!), cost('Python consumer, reviews', theirs!)] as const;
  const peaks = median(
    'serve, peak memory',
    'MB',
    ours!.map((round) => round.peakMb),
  );
  return [
    ...pair,
    ratio('serve against the Python consumer', ...pair, { atLeast: 5 }),
    { ...peaks, goal: { under: 400 } },
  ];
}

export async function deliveries(bench: Bench): Promise<Figure[]> {
  const modes = ['at-least-once', 'exactly-once'];
  const trials = [];
  for (const mode of modes) {
    trials.push(await backlogTrial(bench, service('--until-end', '--delivery', mode), bench.corpus.reviews, 100_000));
  }
  const results = await alternate(bench.rounds, trials);
  const rates = modes.map((mode, position) => topRate(`${mode}, top rate`, results[position]!));
  const figures = [...rates, ratio('exactly-once against at-least-once', rates[1]!, rates[0]!)];
  for (const [position, mode] of modes.entries()) {
    figures.push(
      ...(await latency(bench, mode, 100, 25)),
      ...(await latency(bench, mode, rates[position]!.value / 2, 150)),
    );
  }
  return figures;
}

export async function serviceInputs(bench: Bench): Promise<Figure[]> {
  const { reviews, sentences } = bench.corpus;
  const once = async (what: string, items: Item[], format: string, partitions: number, ...options: CommandLine) => {
    const consumer = service('--until-end', '--input-format', format, ...options);
    const trial = await backlogTrial(bench, consumer, items, 50_000, format, partitions);
    return cost(`serve, ${what}`, [await trial()]);
  };
  const few = await once('json input', reviews, 'json', PARTITIONS);
  const many = await once(`json input, ${10 * PARTITIONS} partitions`, reviews, 'json', 10 * PARTITIONS);
  return [
    few,
    await once('avro input', reviews, 'avro', PARTITIONS, '--input-schema', schemaFile(bench)),
    await once('text input', reviews, 'text', PARTITIONS),
    await once('json input, a sentence a record', sentences, 'json', PARTITIONS),
    many,
    ratio('ten times the partitions', few, many, { under: 12 }),
  ];
}

export async function memory(bench: Bench): Promise<Figure[]> {
  const records = Math.round(5_000_000 * bench.scale);
  const short = bench.corpus.sentences.filter(({ text }) => text.length <= 60);
  const backlog = await fill(bench, { ...writeSample(bench.folder, short, short.length), records });
  const { peakMb, residentMb } = await drain(service('--until-end'), backlog);
  const fifth = (nth: number) => residentMb.slice(((nth - 1) * residentMb.length) / 5, (nth * residentMb.length) / 5);
  const sample = sampleOf(bench, bench.corpus.reviews, 300_000);
  const reviews = await drain(service('--until-end'), await fill(bench, sample));
  const undeclared = await drain(
    service('--until-end', '--input-format', 'text', '--workers', 2),
    await fill(bench, sample, 'text'),
  );
  const file = sampleOf(bench, bench.corpus.reviews, 200_000).file;
  const annotate = await measure(proviso('annotate', file, '--output-format', 'jsonl', '--workers', 1));
  const goal = { under: 400 };
  return [
    {
      what: `serve, a backlog of ${records.toLocaleString('en')} short sentences, peak`,
      value: peakMb,
      unit: 'MB',
      goal,
    },
    { what: 'the same, median of the second fifth', value: quantile(fifth(2), 0.5), unit: 'MB' },
    { what: 'the same, median of the last fifth', value: quantile(fifth(5), 0.5), unit: 'MB' },
    { what: 'serve, a backlog of whole reviews, peak', value: reviews.peakMb, unit: 'MB', goal },
    { what: 'the same with two workers, detecting the language', value: undeclared.peakMb, unit: 'MB', goal },
    { what: 'annotate, whole reviews, peak', value: annotate.peakMb, unit: 'MB', goal },
  ];
}
