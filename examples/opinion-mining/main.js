// Reads Proviso's output topic to its present end, and reports each product's opinions.
import { randomUUID } from 'node:crypto';
import { Kafka, logLevel } from 'kafkajs';
import { decodeAnnotatedReview } from 'proviso';
import { report } from './opinions.js';

const [brokers = '127.0.0.1:9092', topic = 'conditions', productField = 'product'] = process.argv.slice(2);
const kafka = new Kafka({ brokers: brokers.split(','), logLevel: logLevel.NOTHING });

const admin = kafka.admin();
await admin.connect();
const offsets = await admin.fetchTopicOffsets(topic).finally(() => admin.disconnect());
const ends = new Map(offsets.filter(({ low, high }) => low !== high).map(({ partition, high }) => [partition, +high]));

/** By key, then by id: a redelivery or an edit replaces a review, and a tombstone deletes all under its key. */
const reviews = new Map();
function apply({ key, value }) {
  const name = key?.toString('hex');
  if (value === null) return reviews.delete(name);
  const review = decodeAnnotatedReview(value);
  reviews.set(name, (reviews.get(name) ?? new Map()).set(review.id, review));
}

if (ends.size > 0) {
  const consumer = kafka.consumer({ groupId: `opinions-${randomUUID()}`, maxWaitTimeInMs: 200, retry: { retries: 2 } });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await new Promise((resolve, reject) => {
    consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { partition, lastOffset } }) => {
      if (+lastOffset + 1 >= ends.get(partition)) ends.delete(partition);
      if (ends.size === 0) resolve();
    });
    consumer.run({ autoCommit: false, eachMessage: async ({ message }) => apply(message) }).catch(reject);
  }).finally(() => consumer.disconnect());
}

const latest = [...reviews.values()].flatMap((byId) => [...byId.values()]);
console.log(report(latest, productField));
