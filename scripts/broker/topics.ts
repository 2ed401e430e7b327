import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Admin } from 'kafkajs';
// For its mending of kafkajs's idle timer, about which Node 22 and later print a warning.
import '../../src/kafka/kafkajs.js';

export interface TopicOptions {
  partitions?: number;
  /** Topic settings, such as `cleanup.policy`. */
  config?: Record<string, string>;
}

export async function withAdmin<Result>(brokers: string[], use: (admin: Admin) => Promise<Result>): Promise<Result> {
  const retry = { initialRetryTime: 100, retries: 10 };
  const admin = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, retry }).admin({ retry });
  await admin.connect();
  try {
    return await use(admin);
  } finally {
    await admin.disconnect();
  }
}

/** Resolves once every partition has a leader that answers. Replication is the cluster's default. */
export function createTopics(brokers: string[], names: string[], options: TopicOptions = {}): Promise<void> {
  const configEntries = Object.entries(options.config ?? {}).map(([name, value]) => ({ name, value }));
  const topics = names.map((topic) => ({ topic, numPartitions: options.partitions ?? 1, configEntries }));
  return withAdmin(brokers, async (admin) => {
    // kafkajs's own wait gives up when the broker has not yet heard of the topic from the controller.
    await admin.createTopics({ topics, waitForLeaders: false });
    for (const name of names) await untilLed(admin, name);
  });
}

async function untilLed(admin: Admin, topic: string): Promise<void> {
  const deadline = Date.now() + 60_000;
  for (;;) {
    try {
      await admin.fetchTopicOffsets(topic);
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
