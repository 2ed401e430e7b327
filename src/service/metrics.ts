import { collectDefaultMetrics, Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import { REASONS } from '../records/unreadable.js';
import type { Batch } from '../stream/batcher.js';
import { unlessAborted } from '../stream/retry.js';
import type { Stream } from '../stream/stream.js';
import type { DeadLetter, Results } from '../stream/transport.js';
import type { Annotated, Stage } from './processor.js';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60];
const OUTCOMES = { OK: 'annotated', UNSUPPORTED_LANGUAGE: 'unsupported_language', NO_TEXT: 'no_text' };
const LAG_TIMEOUT_MS = 2000;

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics() {
  const registry = new Registry();
  // The event loop is sampled on a timer, by default a hundred times a second.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const named = (name: string, help: string, labelNames: string[]) => {
    return { name: `proviso_${name}`, help, labelNames, registers: [registry] };
  };
  const counter = (name: string, help: string, ...labels: string[]) =>
    new Counter(named(`${name}_total`, help, labels));
  const gauge = (name: string, help: string, ...labels: string[]) => new Gauge(named(name, help, labels));
  const histogram = (name: string, help: string, buckets: number[], ...labels: string[]) =>
    new Histogram({ ...named(name, help, labels), buckets });

  const records = counter('records', 'Input records whose result has been stored.', 'outcome');
  const deadLetters = counter('dead_letters', 'Dead letters stored.', 'reason');
  const sentences = counter('sentences', 'Sentences annotated.', 'language');
  const conditional = counter('reviews_with_conditions', 'Reviews with at least one condition.', 'language');
  const conditions = counter('conditions', 'Conditions found.', 'language', 'kind');
  const batches = counter('batches', 'Batches started, by what ended them.', 'cause');
  const retries = counter('retries', 'Failures that were tried again.', 'step');
  const rebalances = counter('rebalances', 'Times this member was given its partitions.');
  const batchRecords = histogram('batch_records', 'Records in a batch.', exponentialBuckets(1, 2, 14));
  const stages = histogram('stage_seconds', 'Time that a batch spends in each stage.', SECONDS, 'stage');
  const latency = histogram('latency_seconds', "From a record's timestamp until its output is stored.", SECONDS);
  const batchLimit = gauge('batch_limit_records', 'The most records in a batch.');
  const pending = gauge('pending_records', 'Records read and not yet delivered.');
  const lag = gauge('consumer_lag', 'Offsets between the last one delivered and the end.', 'topic', 'partition');
  const offsets = gauge('delivered_offset', 'The offset after the last one delivered.', 'topic', 'partition');
  const infoLabels = ['version', 'model', 'model_version', 'checksum', 'runtime', 'device', 'delivery'] as const;
  const info = gauge('info', 'What is running; always 1.', ...infoLabels);

  // `increase` misses a series' first step unless it has been seen at zero.
  for (const outcome of [...Object.values(OUTCOMES), 'tombstone', 'dead_letter']) records.labels(outcome).inc(0);
  for (const reason of REASONS) deadLetters.labels(reason).inc(0);

  function countOutputs(outputs: Annotated[]): void {
    const now = Date.now();
    // Summed first: prom-client checks and hashes the labels at every increment.
    const outcomes = new Map<string, number>();
    const languages = new Map<string, { sentences: number; conditional: number; kinds: Map<string, number> }>();
    const tally = (counts: Map<string, number>, name: string) => counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const { input, summary } of outputs) {
      if (input.timestamp >= 0) latency.observe(Math.max(now - input.timestamp, 0) / 1000);
      tally(outcomes, summary ? OUTCOMES[summary.status] : 'tombstone');
      // Any other language is whatever a record declared, and must not become a label.
      if (summary?.status !== 'OK') continue;
      const language = summary.language ?? 'unknown';
      if (!languages.has(language)) languages.set(language, { sentences: 0, conditional: 0, kinds: new Map() });
      const counts = languages.get(language)!;
      counts.sentences += summary.sentences;
      if (summary.kinds.length > 0) counts.conditional++;
      for (const kind of summary.kinds) tally(counts.kinds, kind ?? 'UNKNOWN');
    }
    for (const [outcome, count] of outcomes) records.inc({ outcome }, count);
    for (const [language, counts] of languages) {
      sentences.inc({ language }, counts.sentences);
      conditional.inc({ language }, counts.conditional);
      for (const [kind, count] of counts.kinds) conditions.inc({ language, kind }, count);
    }
  }

  const stage = (name: Stage, seconds: number) => stages.observe({ stage: name }, seconds);

  return {
    contentType: registry.contentType,
    stage,
    claimed: () => rebalances.inc(),
    retrying: (step: string) => retries.inc({ step }),
    describe(labels: Record<(typeof infoLabels)[number], string>, batchSize: number) {
      info.set(labels, 1);
      batchLimit.set(batchSize);
    },
    started({ records, cause, queuedAt }: Batch) {
      if (records.length === 0) return;
      batches.inc({ cause });
      batchRecords.observe(records.length);
      stage('queue', (performance.now() - queuedAt) / 1000);
    },
    delivered(results: Results<Annotated>, refused: DeadLetter[], seconds: number) {
      const replaced = new Set(refused.map(({ input }) => input));
      countOutputs(replaced.size > 0 ? results.outputs.filter(({ input }) => !replaced.has(input)) : results.outputs);
      for (const { reason } of [...results.deadLetters, ...refused]) {
        records.inc({ outcome: 'dead_letter' });
        deadLetters.inc({ reason });
      }
      stage('deliver', seconds);
    },
    /** Lag is asked of the brokers now, since a blocked stream fetches nothing. If they do not answer, it stays as it was. */
    async render(stream: Stream | undefined): Promise<string> {
      pending.set(stream?.pending() ?? 0);
      const asking = stream && unlessAborted(stream.progress(), AbortSignal.timeout(LAG_TIMEOUT_MS));
      const progress = await asking?.catch(() => undefined);
      if (progress) [lag, offsets].forEach((metric) => metric.reset());
      for (const { topic, partition, offset, end } of progress ?? []) {
        lag.set({ topic, partition }, Math.max(end - offset, 0));
        offsets.set({ topic, partition }, offset);
      }
      return registry.metrics();
    },
  };
}
