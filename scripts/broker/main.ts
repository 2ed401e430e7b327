// `npm run broker [-- PORT]`: a local Apache Kafka with Proviso's three topics, until interrupted.
import { messageOf } from '../../src/errors.js';
import { startBroker } from './broker.js';
import { createTopics } from './topics.js';

const TOPICS = ['reviews', 'conditions', 'conditions-dead-letters'];
const interrupted = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

try {
  const broker = await startBroker(Number(process.argv[2] ?? 9092));
  try {
    await createTopics(broker.brokers, TOPICS, { partitions: 4 });
    console.log(`Kafka is ready on ${broker.brokers.join()} with the topics ${TOPICS.join(', ')}.`);
    console.log('Ctrl-C stops it and deletes its data.');
    await interrupted;
  } finally {
    await broker.stop();
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
