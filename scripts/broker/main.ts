// `npm run broker [-- PORT]`: a local Apache Kafka with the topics that the examples use, until interrupted.
import { messageOf } from '../../src/errors.js';
import { startBroker } from './broker.js';
import { createTopics } from './topics.js';

const TOPICS = ['reviews', 'conditions', 'dead-letters', 'conditions-dead-letters'];
const interrupted = new Promise<unknown>((resolve) => {
  process.on('SIGINT', resolve).on('SIGTERM', resolve).on('SIGHUP', resolve);
  // A signal sent to npm alone ends its shell, which does not pass it on.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && resolve(undefined), 500);
});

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
  const taken = messageOf(error).includes('EADDRINUSE');
  console.error(messageOf(error) + (taken ? '. Choose another port: npm run broker -- 9192' : ''));
  process.exitCode = 1;
}
process.exit();
