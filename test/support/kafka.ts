import { randomBytes } from 'node:crypto';
import { beforeAll } from 'vitest';
import { brokerRuntime, WHAT_TO_INSTALL } from '../../scripts/broker/broker.js';
import { canRunJars } from '../../scripts/broker/jars.js';
import { createTopics, type TopicOptions } from '../../scripts/broker/topics.js';
import { describeNeeding } from './needs.js';

const hasJars = canRunJars();
const hasBroker = Boolean(process.env.TEST_KAFKA_BROKERS) || hasJars || (await brokerRuntime()) !== undefined;

/** For tests on the shared broker. Its start does not count against the first test's time. */
export const describeWithKafka = (name: string, suite: () => void) =>
  describeNeeding(WHAT_TO_INSTALL, hasBroker)(name, () => {
    beforeAll(async () => void (await sharedBrokers()));
    return suite();
  });
/** For tests that start their own cluster or run Kafka's Java tools. */
export const describeWithJars = describeNeeding('Java 17 or later and Maven', hasJars);

/** The broker that all test files share: the one that TEST_KAFKA_BROKERS names, or one started on first use. */
export async function sharedBrokers(): Promise<string[]> {
  if (process.env.TEST_KAFKA_BROKERS) return process.env.TEST_KAFKA_BROKERS.split(',');
  const response = await fetch(process.env.TEST_KAFKA_STARTER!);
  if (!response.ok) throw new Error(await response.text());
  return (await response.text()).split(',');
}

/** A topic or group name that no other test uses. */
export const uniqueName = (prefix: string): string => `${prefix}-${randomBytes(4).toString('hex')}`;

/** Creates a uniquely named topic on the shared broker. */
export async function newTopic(prefix: string, options?: TopicOptions): Promise<string> {
  const name = uniqueName(prefix);
  await createTopics(await sharedBrokers(), [name], options);
  return name;
}
