import { UserError } from '../errors.js';
import type { Review } from '../records/review.js';
import { defineCommand, required, text } from './command.js';
import { KAFKA_OPTIONS } from './kafka-options.js';
import { FILE_OPTIONS } from './record-options.js';

/** Unlike the service, a one-off load should end when the cluster does not come back. */
const SEND_TIMEOUT_MS = 120_000;

const { brokers, ...CONNECTION_OPTIONS } = KAFKA_OPTIONS;

/** The value that `serve` reads by default, with kept fields beside the review's own. */
const valueOf = ({ id, text, language, fields }: Review) =>
  Buffer.from(JSON.stringify({ ...fields, id, text, language: language ?? undefined }));

export const feed = defineCommand({
  name: 'feed',
  summary: 'Load a file of reviews into an input topic, as JSON keyed by id',
  example: 'proviso feed reviews.csv --brokers 127.0.0.1:9092 --topic reviews --text-field Body --keep-field Product',
  operands: { syntax: '[FILE]', description: 'JSON Lines, JSON, CSV, TSV or text, gzipped or not (default: stdin)' },
  options: { brokers, topic: required(text('TOPIC', 'the topic to load')), ...FILE_OPTIONS, ...CONNECTION_OPTIONS },

  async run(options, [path]) {
    const [{ connect }, { partitionOf }, { createProducer }, { openInput }, { startFileRun }] = await Promise.all([
      import('../kafka/connect.js'),
      import('../kafka/partitioner.js'),
      import('../kafka/producer.js'),
      import('../records/files/input.js'),
      import('./file-run.js'),
    ]);
    const { topic } = options;
    const input = await openInput(path, options.encoding);
    const client = await connect(options, { '--topic': [topic] });
    const run = startFileRun(input, options, true);
    try {
      const { length: partitions } = await client.partitionsOf(topic);
      const producer = createProducer(client);
      let written = 0;
      for await (const reviews of run.batches) {
        const messages = reviews.map((review) => {
          const key = Buffer.from(review.id);
          return { topic, partition: partitionOf(key, partitions), key, value: valueOf(review), headers: [] };
        });
        const signal = AbortSignal.timeout(SEND_TIMEOUT_MS);
        const refusals = await producer.send(messages, signal).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          throw new UserError(`Kafka took no writes for ${SEND_TIMEOUT_MS / 1000} s, after ${written} reviews.`);
        });
        for (const { message } of refusals) {
          run.badRow(`The review ${message.key.toString()} is too large for ${topic}. Raise its max.message.bytes.`);
        }
        written += messages.length - refusals.length;
        run.advance(messages.length - refusals.length);
      }
      if (written > 0) process.stdout.write(`Wrote ${written} ${written === 1 ? 'review' : 'reviews'} to ${topic}.\n`);
      run.finish();
    } finally {
      run.close();
      client.close();
    }
  },
});
