// The service in this process, with a stand-in for the model: these tests are about delivery.
import { execFile } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';
import { createClient } from '../../src/kafka/client.js';
import { connect, isCompacted } from '../../src/kafka/connect.js';
import { listOffsets } from '../../src/kafka/offsets.js';
import { partitionOf } from '../../src/kafka/partitioner.js';
import { createProducer } from '../../src/kafka/producer.js';
import { readPartitions } from '../../src/kafka/reader.js';
import { openSource } from '../../src/kafka/source.js';
import { createMessageDecoder } from '../../src/records/message-decoder.js';
import { createMetrics } from '../../src/service/metrics.js';
import { createService } from '../../src/service/service.js';
import { withAdmin } from '../../scripts/broker/topics.js';
import { newTopic, sharedBrokers, uniqueName } from './kafka.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 25 });
export const never = () => new AbortController().signal;
const bytes = (value) => (value == null || Buffer.isBuffer(value) ? (value ?? null) : Buffer.from(value));

export const message = (key, value, headers = []) => ({ key: bytes(key), value: bytes(value), headers });
export const review = (id, key = id, text = `Good if ${id}.`) => message(key, JSON.stringify({ id, text }));
export const reviews = (count, prefix = 'r') => Array.from({ length: count }, (_, index) => review(prefix + index));
export const idsOf = (records) => records.map(({ value }) => value && JSON.parse(value).id);
export const headersOf = ({ headers }) =>
  Object.fromEntries(headers.map(({ name, value }) => [name, value?.toString()]));

/** Its output is the decoded review as JSON. `before` may delay or fail a call. */
export function fakeEngine(before = async () => {}) {
  return {
    workers: 2,
    async encode(reviews) {
      await before(reviews);
      return {
        records: reviews.map((review) => Buffer.from(JSON.stringify(review))),
        summaries: reviews.map(() => ({ language: 'en', status: 'OK', sentences: 1, kinds: ['HYPOTHETICAL'] })),
        seconds: { annotate: 0, encode: 0 },
      };
    },
  };
}

export const processing = (options) => ({
  decode: options.decode ?? createMessageDecoder(options),
  engine: options.engine ?? fakeEngine(),
  frame: (body) => body,
});

/** Runs until `stop`, or the end of the test. */
export function runService(source, options = {}) {
  const metrics = createMetrics();
  const stream = createService({ ...processing(options), source, metrics, ...options }, options);
  const stopping = new AbortController();
  const done = stream.run(stopping.signal);
  done.catch(() => {});
  const stop = () => (stopping.abort(), done);
  onTestFinished(() => stop().catch(() => {}));
  return { stream, done, stop, metrics: () => metrics.render(stream) };
}

export function kcat(brokers, args, input = '') {
  return new Promise((resolve, reject) => {
    const options = { maxBuffer: 2 ** 28 };
    const child = execFile('kcat', ['-b', brokers.join(), '-q', ...args], options, (error, output) =>
      error ? reject(error) : resolve(output),
    );
    child.stdin.end(input);
  });
}

/** Three new topics and a group on the shared broker. */
export async function kafkaBench({ partitions = 1, input = {}, output = {}, deadLetters = {} } = {}) {
  const brokers = await sharedBrokers();
  const [inputTopic, outputTopic, deadLetterTopic] = await Promise.all([
    newTopic('in', { partitions, config: input }),
    newTopic('out', { partitions, config: output }),
    newTopic('dead', { config: deadLetters }),
  ]);
  const destination = { group: uniqueName('group'), outputTopic, deadLetterTopic };
  const client = createClient({ brokers });
  const clients = [client];
  // Registered first, so it runs after the services have stopped.
  onTestFinished(() => clients.forEach((each) => each.close()));
  const producer = createProducer(client);

  async function read(topic) {
    const all = await client.partitionsOf(topic);
    const [starts, ends] = [await listOffsets(client, all, 'earliest'), await listOffsets(client, all, 'latest')];
    const found = [];
    await readPartitions(client, starts, { signal: never(), ends }, ({ records }) => void found.push(...records));
    return found;
  }

  return {
    ...{ brokers, client, inputTopic, ...destination, destination, read },
    outputs: () => read(outputTopic),
    deadLetters: () => read(deadLetterTopic),
    append: (messages, topic = inputTopic) =>
      producer.send(
        messages.map((each) => ({ topic, partition: each.key ? partitionOf(each.key, partitions) : 0, ...each })),
      ),
    expireBefore: (offset) =>
      withAdmin(brokers, async (admin) => {
        await admin.fetchTopicOffsets(inputTopic); // loads the metadata that the next call assumes
        await admin.deleteTopicRecords({ topic: inputTopic, partitions: [{ partition: 0, offset: String(offset) }] });
      }),
    async committed() {
      const query = { groupId: destination.group, topics: [inputTopic] };
      const [{ partitions }] = await withAdmin(brokers, (admin) => admin.fetchOffsets(query));
      return partitions.sort((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset));
    },
    async start(options = {}) {
      const own = await connect({ brokers }, {});
      clients.push(own);
      const timeouts = { sessionTimeoutMs: 10_000, rebalanceTimeoutMs: 30_000 };
      const defaults = { from: 'earliest', untilEnd: false, delivery: 'at-least-once', topics: [inputTopic] };
      const source = await openSource(own, { ...defaults, ...timeouts, ...destination, ...options }, never());
      return runService(source, { outputNeedsKey: await isCompacted(own, outputTopic), ...options });
    },
    /** Serves what is there now. */
    async serve(options = {}) {
      return (await this.start({ untilEnd: true, ...options })).done;
    },
  };
}
