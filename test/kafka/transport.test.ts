import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startCluster } from '../../scripts/broker/cluster.js';
import { freePorts } from '../../scripts/broker/processes.js';
import { createTopics, withAdmin } from '../../scripts/broker/topics.js';
import { connect } from '../../src/kafka/connect.js';
import { assign } from '../../src/kafka/group.js';
import { readBatches, writeBatch } from '../../src/kafka/record-batch.js';
import { describeWithJars, describeWithKafka, newTopic } from '../support/kafka.js';
import { describeWithPrograms } from '../support/needs.js';
import { eventually, fakeEngine, headersOf, idsOf, kafkaBench, kcat } from '../support/service.js';
import { message, review, reviews } from '../support/service.js';

describe('record batches', () => {
  const producer = { transactionalId: null, producerId: 7n, producerEpoch: 0 };
  async function read(batches, from = 0) {
    const stretches = [];
    for await (const each of readBatches({ topic: 't', partition: 0, aborted: [], batches }, from))
      stretches.push(each);
    return stretches;
  }

  it('reads back what it wrote, at every length of varint', async () => {
    const lengths = fc.oneof(fc.nat(70), fc.constantFrom(8191, 8192, 2 ** 20 - 1, 2 ** 20));
    const bytes = fc.option(lengths.map((length) => Buffer.alloc(length, length)));
    const headers = fc.array(fc.record({ name: fc.string({ unit: 'grapheme' }), value: bytes }), { maxLength: 2 });
    const messages = fc.array(fc.record({ key: bytes, value: bytes, headers }), { minLength: 1, maxLength: 4 });
    const brief = ({ key, value, headers }) =>
      [key, value, ...headers.flatMap(Object.values)].map((part) => part?.toString('latin1'));
    const property = fc.asyncProperty(messages, async (sent) => {
      const records = (await read(writeBatch(sent, producer, 0))).flatMap((stretch) => stretch.records);
      expect(records.map(brief)).toEqual(sent.map(brief));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('starts inside a batch, and leaves a batch that is cut short for the next fetch', async () => {
    const batch = writeBatch(reviews(3), producer, 0);
    const [{ records, next }] = await read(Buffer.concat([batch, batch.subarray(0, 70)]), 1);
    expect([idsOf(records), next.offset]).toEqual([['r1', 'r2'], 3]);
  });

  it('steps over a batch that compaction has emptied', async () => {
    const emptied = writeBatch([], producer, 0);
    emptied.writeInt32BE(9, 23);
    expect(await read(emptied)).toEqual([{ records: [], next: { topic: 't', partition: 0, offset: 10 } }]);
  });
});

it('deals partitions evenly, and only to members that asked for the topic', () => {
  const partitions = ['a', 'constructor'].flatMap((topic) => [0, 1].map((partition) => ({ topic, partition })));
  const members = [
    { memberId: 'new', topics: ['a', 'constructor'] },
    { memberId: 'old', topics: ['a'] },
  ];
  expect(assign(members, partitions).map(({ assignment }) => ({ ...assignment }))).toEqual([
    { a: [0], constructor: [0, 1] },
    { a: [1] },
  ]);
});

describeWithJars('a broker that advertises a wrong address', () => {
  it('is an error at start-up', async () => {
    const [port, controller, outside, closed] = (await freePorts(4)).map((free) => `127.0.0.1:${free}`);
    const properties = {
      listeners: `PLAINTEXT://${port},CONTROLLER://${controller},OUTSIDE://${outside}`,
      'advertised.listeners': `PLAINTEXT://${port},OUTSIDE://${closed}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,OUTSIDE:PLAINTEXT',
      'controller.quorum.voters': `1@${controller}`,
    };
    const cluster = await startCluster({ properties });
    onTestFinished(() => cluster.stop());
    await createTopics([port], ['reviews']);
    const connecting = connect({ brokers: [outside] }, { '--input-topic': ['reviews'] });
    await expect(connecting).rejects.toThrow(new RegExp(`ECONNREFUSED ${closed}.*advertised.listeners`));
  }, 180_000);
});

describeWithKafka('the Kafka transport', () => {
  describeWithPrograms('kcat')('beside librdkafka', () => {
    it("reads its four codecs, and puts each key where Java's partitioner does", async () => {
      const bench = await kafkaBench({ partitions: 5 });
      for (const codec of ['gzip', 'snappy', 'lz4', 'zstd']) {
        const lines = Array.from(
          { length: 100 },
          (_, n) => `${'é'.repeat(n % 9)}${codec}${n}|{"text":"Good if cheap."}\n`,
        );
        const args = ['-P', '-t', bench.inputTopic, '-K|', '-z', codec, '-X', 'partitioner=murmur2', '-H', 'trace=1'];
        await kcat(bench.brokers, args, lines.join(''));
      }
      await bench.serve();
      const list = async (topic) =>
        (await kcat(bench.brokers, ['-C', '-e', '-t', topic, '-X', 'check.crcs=true', '-f', '%p %k %h\n']))
          .split('\n')
          .sort();
      const outputs = await list(bench.outputTopic);
      expect(outputs).toHaveLength(401);
      expect(outputs).toEqual(await list(bench.inputTopic));
    });
  });

  it('reads several topics, and keeps a keyless record in its partition modulo the count', async () => {
    const bench = await kafkaBench({ partitions: 2 });
    const other = await newTopic('other', { partitions: 4 });
    await bench.append([review('keyed')]);
    await bench.append([{ ...message(null, '{"text":"Fine."}'), partition: 3 }], other);
    const began = Date.now();
    await bench.serve({ topics: [bench.inputTopic, other] });
    const outputs = await bench.outputs();
    expect(idsOf(outputs).sort()).toEqual(['keyed', `${other}:3:0`]);
    expect(outputs.find(({ key }) => key === null).partition).toBe(1);
    expect(outputs[0].timestamp).toBeGreaterThanOrEqual(began);
  });

  it('starts a new group at a time, and only a new group', async () => {
    const bench = await kafkaBench({ partitions: 2 });
    await bench.append(reviews(10, 'old'));
    await sleep(5);
    const from = Date.now();
    await bench.append([review('new')]);
    await bench.serve({ from });
    await bench.append(reviews(10, 'later'));
    await bench.serve({ from: 'latest' });
    expect(idsOf(await bench.outputs()).sort()).toEqual([...idsOf(reviews(10, 'later')), 'new']);
  });

  it('remembers where "latest" was, and still checks the input after a restart', async () => {
    const bench = await kafkaBench();
    await bench.append(reviews(3, 'old'));
    await bench.serve({ from: 'latest' });
    await bench.append(reviews(150));
    await expect(bench.serve({ from: 'latest', textField: 'body' })).rejects.toThrow(/first 100/);
    await bench.serve({ from: 'latest' });
    expect(idsOf(await bench.outputs())).toEqual(idsOf(reviews(150)));
  });

  it.each(['at-least-once', 'exactly-once'])('a group is new until it has read a review (%s)', async (delivery) => {
    const bench = await kafkaBench();
    const garbage = Array(100).fill(message('k', '{'));
    await bench.append([message('gone', null), garbage[0]]);
    await bench.serve({ delivery });
    await eventually(async () => expect(await bench.committed()).toEqual([2]));
    await bench.append(garbage);
    await expect(bench.serve({ delivery })).rejects.toThrow(/first 100/);
    await bench.serve({ delivery, inputFormat: 'text' });
    await eventually(async () => expect(await bench.committed()).toEqual([102]));
    await bench.append(garbage);
    await bench.serve({ delivery });
  });

  it('stops at the offsets that were last at the start', async () => {
    const bench = await kafkaBench();
    await bench.append(reviews(5));
    await bench.serve({ engine: fakeEngine(() => bench.append([review('late')])) });
    expect([idsOf(await bench.outputs()), await bench.committed()]).toEqual([idsOf(reviews(5)), [5]]);
  });

  it.each(['at-least-once', 'exactly-once'])('cuts short a letter too large for its topic (%s)', async (delivery) => {
    const bench = await kafkaBench({ deadLetters: { 'max.message.bytes': '2000' } });
    const bulky = Buffer.alloc(50_000, 'x');
    await bench.append([message('a', bulky), message(bulky, '{', [{ name: 'big', value: bulky }]), review('b')]);
    await bench.serve({ delivery });
    const letters = await eventually(async () => {
      const found = await bench.deadLetters();
      expect(found.map(headersOf)).toMatchObject(Array(2).fill({ 'proviso.truncated': 'true' }));
      return found;
    });
    expect(letters.find(({ key }) => key.length === 1).value.toString()).toMatch(/^x{500,}$/);
    expect(idsOf(await bench.outputs())).toEqual(['b']);
  });

  it('sets aside a keyless record that a compacted output refuses, but not a whole keyless topic', async () => {
    const bench = await kafkaBench({ output: { 'cleanup.policy': 'compact' } });
    await bench.append(reviews(120).map((each) => ({ ...each, key: null })));
    await expect(bench.serve()).rejects.toThrow(/first 100.*compacted/);
    await bench.append([review('keyed')]);
    await bench.serve({ skipInputCheck: true });
    expect(idsOf(await bench.outputs())).toEqual(['keyed']);
    expect((await bench.deadLetters()).map(headersOf)).toMatchObject(
      Array(120).fill({ 'proviso.reason': 'MISSING_KEY' }),
    );
  });

  it.each([
    ['at-least-once', 'exactly-once'],
    ['exactly-once', 'at-least-once'],
  ])('repeats nothing as a member (%s) hands over to another (%s)', async (delivery, nextDelivery) => {
    const bench = await kafkaBench({ partitions: 4 });
    const options = { delivery, batchSize: 5, sessionTimeoutMs: 4000 };
    const working = fakeEngine(() => sleep(20));
    let sent = 0;
    const feedUntil = (check) =>
      eventually(async () => {
        await bench.append(reviews(20, `${(sent += 20)}-`));
        await check();
      });
    const hasDelivered = async (member) => expect(await member.metrics()).toMatch(/outcome="annotated"} [1-9]/);
    const first = await bench.start({ ...options, engine: working });
    await feedUntil(() => hasDelivered(first));
    const second = await bench.start({ ...options, delivery: nextDelivery, engine: working });
    await feedUntil(() => hasDelivered(second));
    await first.stop();
    await eventually(async () => expect((await bench.committed()).reduce((a, b) => a + b)).toBe(sent));
    await eventually(async () => expect(await bench.outputs()).toHaveLength(sent));
    expect(new Set(idsOf(await bench.outputs())).size).toBe(sent);
  });

  it('reads a partition that is added while it runs, from its beginning', async () => {
    const bench = await kafkaBench();
    const service = await bench.start({ from: 'latest', sessionTimeoutMs: 4000 });
    await eventually(() => expect(service.stream.state()).toBe('running'));
    const topicPartitions = [{ topic: bench.inputTopic, count: 2 }];
    await withAdmin(bench.brokers, (admin) => admin.createPartitions({ topicPartitions }));
    await bench.append([{ ...review('added'), partition: 1 }]);
    // The map of the cluster is kept for half a minute.
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 30_000);
    onTestFinished(() => clock.mockRestore());
    await eventually(async () => expect(idsOf(await bench.outputs())).toEqual(['added']));
  });
});
