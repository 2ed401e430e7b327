// A short run of `npm run chaos`: the built service and its real model, on three brokers.
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { withAdmin } from '../../scripts/broker/topics.js';
import { FAULTS } from '../../scripts/chaos/faults.js';
import { breaches, runChaos, startChaosCluster } from '../../scripts/chaos/run.js';
import { connect } from '../../src/kafka/connect.js';
import { createProducer } from '../../src/kafka/producer.js';
import { describeWithJars } from '../support/kafka.js';
import { describeWithPrograms } from '../support/needs.js';
import { eventually, kcat, review } from '../support/service.js';

/** Some faults, with the blow of each that is given. */
const some = (choice) =>
  Object.fromEntries(
    Object.entries(choice).map(([name, blow]) => [name, { ...FAULTS[name], blows: [FAULTS[name].blows[blow]] }]),
  );

describeWithJars('on three brokers', () =>
  describeWithPrograms('kcat')('read by librdkafka', () => {
    let cluster;
    beforeAll(async () => void (cluster = await startChaosCluster()));
    afterAll(() => cluster?.stop());

    async function run(delivery, faults) {
      const plan = { delivery, faults, records: 20_000, sessionTimeoutMs: 4000 };
      const outcomes = await runChaos(cluster, plan);
      expect(outcomes.map(({ fault }) => fault)).toEqual(Object.keys(faults));
      expect(breaches(plan, outcomes)).toEqual([]);
      return outcomes;
    }

    it('at-least-once loses nothing, and repeats records after a SIGKILL', { timeout: 600_000 }, async () => {
      const faults = some({ 'SIGKILL mid-batch': 0, SIGTERM: 0, 'worker crash': 0, 'hung pipeline': 0 });
      const [killed] = await run('at-least-once', faults);
      expect(killed.duplicated).toBeGreaterThan(0);
    });

    it('exactly-once loses and repeats nothing', { timeout: 600_000 }, async () => {
      await run('exactly-once', some({ 'SIGKILL mid-batch': 0, zombie: 0, 'rolling restart': 0 }));
    });

    // These two belong with test/kafka/traps.test.ts, but need this cluster.
    it('a write is not lost when its leader moves to a broker that has already answered', async () => {
      const { brokers } = cluster;
      const topic = 'moving';
      const retry = { retries: 20, initialRetryTime: 50 };
      const theirs = new kafkajs.Kafka({ brokers, retry, logLevel: kafkajs.logLevel.NOTHING }).producer();
      const replicaAssignment = [1, 2].map((node, partition) => ({ partition, replicas: [node] }));
      await withAdmin(brokers, (admin) =>
        admin.createTopics({ topics: [{ topic, replicaAssignment }], waitForLeaders: false }),
      );
      const client = await connect({ brokers }, { '--topic': [topic] });
      onTestFinished(() => (client.close(), theirs.disconnect()));
      const ours = createProducer(client);
      const pair = (name) => [0, 1].map((partition) => ({ ...review(name + partition), topic, partition }));
      const sendBoth = async (when) => {
        await ours.send(pair(`ours-${when}`));
        await theirs.send({ topic, messages: pair(`theirs-${when}`).map((each) => ({ ...each, headers: {} })) });
      };
      await theirs.connect();
      await sendBoth('before');

      await withAdmin(brokers, async (admin) => {
        const partitionAssignment = [{ partition: 1, replicas: [1] }];
        await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
      });
      await eventually(async () => {
        for (const address of brokers)
          expect(await kcat([address], ['-L', '-t', topic])).toContain('partition 1, leader 1');
      });
      await sendBoth('after');
      const keys = (await kcat(brokers, ['-C', '-e', '-t', topic, '-f', '%k\n'])).split('\n');
      expect(keys.filter((key) => key.includes('after')).sort()).toEqual([
        'ours-after0',
        'ours-after1',
        'theirs-after0',
      ]);
    });

    it('a misspelt topic is not created', async () => {
      const { brokers } = cluster;
      await expect(connect({ brokers }, { '--input-topic': ['our-typo'] })).rejects.toThrow(/does not exist/);
      const theirs = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING }).consumer({ groupId: 'typist' });
      onTestFinished(() => theirs.disconnect());
      await theirs.subscribe({ topic: 'their-typo' }).catch(() => {});
      await eventually(async () => {
        const topics = await withAdmin(brokers, (admin) => admin.listTopics());
        expect(topics.filter((topic) => topic.endsWith('typo'))).toEqual(['their-typo']);
      });
    });
  }),
);
