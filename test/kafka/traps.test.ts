// Each test shows a fault of kafkajs 2.2.4's own consumer or producer on a real broker, then that Proviso is free of it.
// If a first half ever fails, kafkajs has been mended, and src/kafka may be able to lean on more of it.
import { execFile } from 'node:child_process';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import kafkajs from 'kafkajs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { withAdmin } from '../../scripts/broker/topics.js';
import { exactlyOnce } from '../../src/kafka/delivery.js';
import { commit, outsider } from '../../src/kafka/offsets.js';
import { describeWithKafka, uniqueName } from '../support/kafka.js';
import { eventually, fakeEngine, idsOf, kafkaBench, message, never, review, reviews } from '../support/service.js';

const stock = ({ brokers }) => new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING });
const plain = (messages) => messages.map(({ key, value }) => ({ key, value }));
const PATIENT = { retries: 20, initialRetryTime: 20, maxRetryTime: 500 };

async function stockProducer(bench, options = {}) {
  const producer = stock(bench).producer({ retry: PATIENT, ...options });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  return producer;
}

async function stockConsumer(bench, run, { fromBeginning = true, ...options } = {}) {
  const groupId = options.groupId ?? uniqueName('stock');
  const consumer = stock(bench).consumer({ maxWaitTimeInMs: 50, retry: PATIENT, ...options, groupId });
  onTestFinished(() => consumer.disconnect());
  const [seen, events] = [[], []];
  for (const name of ['GROUP_JOIN', 'FETCH', 'CRASH']) consumer.on(consumer.events[name], () => events.push(name));
  await consumer.subscribe({ topic: bench.inputTopic, fromBeginning });
  await consumer.run(run ?? { eachMessage: async ({ message }) => void seen.push(message) });
  const count = (name) => events.filter((event) => event === name).length;
  return {
    ...{ consumer, groupId, seen, count },
    settled: () => eventually(() => expect(count('FETCH')).toBeGreaterThan(3)),
    offset: async () => {
      const [{ partitions }] = await withAdmin(bench.brokers, (admin) =>
        admin.fetchOffsets({ groupId, topics: [bench.inputTopic] }),
      );
      return Number(partitions[0].offset);
    },
  };
}

async function transaction(bench, messages) {
  const open = await (await stockProducer(bench, { transactionalId: uniqueName('writer') })).transaction();
  await open.send({ topic: bench.inputTopic, messages: plain(messages) });
  return open;
}

/** The end that a reader of committed records sees. */
const untilEndIs = (bench, end) =>
  withAdmin(bench.brokers, (admin) =>
    eventually(async () => expect((await admin.fetchTopicOffsets(bench.inputTopic))[0].high).toBe(String(end))),
  );

const commitFor = ({ client, inputTopic: topic }, group, offset) =>
  client.persist('commit', never(), () => commit(client, outsider(group), [{ topic, partition: 0, offset }]));

/** The broker stores the next write, and the connection breaks in the middle of its answer. */
function loseNextAcknowledgement() {
  const write = Socket.prototype.write;
  const spy = vi.spyOn(Socket.prototype, 'write').mockImplementation(function (request, ...rest) {
    if (Buffer.isBuffer(request) && request.readInt16BE(4) === 0) {
      spy.mockRestore();
      const [receive] = this.listeners('data');
      this.removeAllListeners('data').once('data', (answer) => {
        receive(answer.subarray(0, 10));
        this.destroy(new Error('cut'));
      });
    }
    return write.call(this, request, ...rest);
  });
}

describeWithKafka("kafkajs's faults in reading", () => {
  it('an aborted record with a key of four zero bytes does not end its transaction', async () => {
    const bench = await kafkaBench();
    await (await transaction(bench, [review('aborted1', Buffer.alloc(4)), review('aborted2')])).abort();
    await bench.append([review('kept')]);
    await untilEndIs(bench, 4);
    const theirs = await stockConsumer(bench);
    await theirs.settled();
    expect(idsOf(theirs.seen)).toContain('aborted2');

    await bench.serve();
    expect(idsOf(await bench.outputs())).toEqual(['kept']);
  });

  it('a fetch that starts inside two aborted transactions shows neither', async () => {
    const bench = await kafkaBench();
    const [first, second] = [await transaction(bench, [review('a1')]), await transaction(bench, [review('b1')])];
    await second.send({ topic: bench.inputTopic, messages: plain([review('b2')]) });
    await first.abort();
    await untilEndIs(bench, 1);
    await second.abort();
    await bench.append([review('kept')]);
    await untilEndIs(bench, 6);
    const groupId = uniqueName('stock');
    await Promise.all([groupId, bench.group].map((group) => commitFor(bench, group, 2)));
    const theirs = await stockConsumer(bench, undefined, { groupId });
    await theirs.settled();
    expect(idsOf(theirs.seen)).toContain('b2');

    await bench.serve();
    expect(idsOf(await bench.outputs())).toEqual(['kept']);
  });

  it('lag ends at 0 after a stretch of nothing but aborted records and markers', async () => {
    const bench = await kafkaBench();
    await bench.append([review('kept')]);
    const theirs = await stockConsumer(bench);
    await bench.start();
    await eventually(async () => expect([await theirs.offset(), ...(await bench.committed())]).toEqual([1, 1]));
    await (await transaction(bench, [review('aborted')])).abort();
    await eventually(async () => expect(await bench.committed()).toEqual([3]));
    await sleep(300);
    expect(await theirs.offset()).toBe(1);
  });

  it('an offset that has expired resumes at the earliest record, not at the end', async () => {
    const bench = await kafkaBench();
    await bench.append(reviews(5));
    const groupId = uniqueName('stock');
    await Promise.all([groupId, bench.group].map((group) => commitFor(bench, group, 1)));
    await bench.expireBefore(3);
    const theirs = await stockConsumer(bench, undefined, { groupId, fromBeginning: false });
    await theirs.settled();
    expect(theirs.seen).toEqual([]);

    const onReset = vi.fn();
    await bench.serve({ from: 'latest', onReset });
    expect(idsOf(await bench.outputs())).toEqual(['r3', 'r4']);
    expect(onReset).toHaveBeenCalledExactlyOnceWith({ topic: bench.inputTopic, partition: 0, offset: 1 }, 3);
  });

  it('work that outlasts the session does not get the member evicted', async () => {
    const bench = await kafkaBench();
    await bench.append([review('slow')]);
    const slowly = vi.fn(async () => void (slowly.mock.calls.length === 1 && (await sleep(4000))));
    const theirs = await stockConsumer(
      bench,
      { eachMessage: slowly },
      { sessionTimeout: 2000, heartbeatInterval: 200 },
    );
    const ours = await bench.start({ sessionTimeoutMs: 2000, engine: fakeEngine(() => sleep(4000)) });
    await eventually(() => expect(theirs.count('GROUP_JOIN')).toBe(2));

    await eventually(async () => expect(await bench.committed()).toEqual([1]));
    expect(await ours.metrics()).toContain('proviso_rebalances_total 1\n');
  });

  // Proviso's halves of these three are in test/stream/delivery.test.ts: the failing worker and the orderly stop.
  it('kafkajs alone skips what a handler leaves, drops a commit at a stop, and dies quietly of a TypeError', async () => {
    const bench = await kafkaBench();
    await bench.append(reviews(3));
    const skipping = await stockConsumer(bench, { eachBatch: async () => {} });
    await eventually(async () => expect(await skipping.offset()).toBe(3));

    let stopped;
    const stopping = await stockConsumer(bench, {
      autoCommit: false,
      async eachBatch() {
        await sleep(10);
        stopped = stopping.consumer.stop();
        await stopping.consumer.commitOffsets([{ topic: bench.inputTopic, partition: 0, offset: '3' }]);
      },
    });
    await eventually(() => expect(stopped).toBeDefined());
    await stopped;
    expect(await stopping.offset()).toBe(-1);

    const dying = await stockConsumer(bench, { eachMessage: () => Promise.reject(new TypeError('bug')) });
    await eventually(() => expect(dying.count('CRASH')).toBe(1));
    await sleep(500);
    expect(dying.count('GROUP_JOIN')).toBe(1);
  });

  it('a refused join is an error', async () => {
    const bench = await kafkaBench();
    const theirs = await stockConsumer(bench, undefined, { sessionTimeout: 500, heartbeatInterval: 100 });
    expect(theirs.count('GROUP_JOIN')).toBe(0);

    await expect(bench.serve({ sessionTimeoutMs: 500 })).rejects.toThrow(/--session-timeout-ms/);
  });

  it('an idle connection sets no timers', async () => {
    const bench = await kafkaBench();
    const script = `
      const admin = new (require('kafkajs').Kafka)({ brokers: ${JSON.stringify(bench.brokers)} }).admin();
      admin.connect().then(() => {
        const original = setTimeout;
        let timers = 0;
        globalThis.setTimeout = (...args) => (++timers === 50 ? process.exit(0) : original(...args));
        original(() => process.exit(1), 20_000);
      });`;
    await promisify(execFile)(process.execPath, ['-e', script]);

    await bench.client.partitionsOf(bench.inputTopic);
    const timers = vi.spyOn(globalThis, 'setTimeout');
    await sleep(200);
    expect(timers.mock.calls.filter(([, delay]) => delay <= 1)).toEqual([]);
    timers.mockRestore();
  });
});

describeWithKafka("kafkajs's faults in writing", () => {
  it('a write whose acknowledgement is lost is stored once, and so is the next', async () => {
    const bench = await kafkaBench();
    const theirs = await stockProducer(bench, { idempotent: true, retry: { retries: 1, initialRetryTime: 10 } });
    const send = (id) => theirs.send({ topic: bench.outputTopic, messages: plain([review(id)]) });
    await send('first');
    // Its one retry is cut too, so the send fails though the record is stored.
    const write = Socket.prototype.write;
    const cutting = vi.spyOn(Socket.prototype, 'write').mockImplementation(function (request, ...rest) {
      if (Buffer.isBuffer(request) && request.readInt16BE(4) === 0) {
        this.removeAllListeners('data').once('data', () => this.destroy(new Error('cut')));
      }
      return write.call(this, request, ...rest);
    });
    await expect(send('second')).rejects.toThrow();
    cutting.mockRestore();
    await send('third');
    expect(idsOf(await bench.outputs())).toEqual(['first', 'second']);

    await bench.append([review('first')]);
    loseNextAcknowledgement();
    await bench.append([review('second')]);
    await bench.append([review('third')]);
    expect(idsOf(await bench.read(bench.inputTopic))).toEqual(['first', 'second', 'third']);
  });

  it("a batch over the topic's limit is split, and only a record over it is set aside", async () => {
    const bench = await kafkaBench({ output: { 'max.message.bytes': '2000' } });
    const theirs = await stockProducer(bench);
    const sending = theirs.send({ topic: bench.outputTopic, messages: plain(reviews(200)) });
    await expect(sending).rejects.toMatchObject({ type: 'MESSAGE_TOO_LARGE' });

    await bench.append([...reviews(100, 'a'), review('huge', 'huge', 'x'.repeat(3000)), ...reviews(100, 'b')]);
    await bench.serve();
    expect(idsOf(await bench.outputs())).toEqual(idsOf([...reviews(100, 'a'), ...reviews(100, 'b')]));
    expect(idsOf(await bench.deadLetters())).toEqual(['huge']);
  });

  it('headers named constructor or __proto__, repeated, or null carry over in order', async () => {
    const bench = await kafkaBench();
    const names = ['constructor', '2', '__proto__', '1', 'constructor', 'é'];
    const headers = [...names.map((name) => ({ name, value: Buffer.from(name) })), { name: 'null', value: null }];
    await bench.append([{ ...review('a'), headers: headers.slice(0, 1) }, message('b', '{"text":""}', headers)]);
    const theirs = await stockConsumer(bench);
    await theirs.settled();
    const forwarding = (await stockProducer(bench)).send({ topic: bench.deadLetterTopic, messages: [theirs.seen[0]] });
    await expect(forwarding).rejects.toThrow(/must be of type string/);

    await bench.serve();
    expect((await bench.outputs())[1].headers).toEqual(headers);
  });

  it('a transaction cannot commit offsets for a group that its writer is not in', async () => {
    const bench = await kafkaBench();
    await bench.append([review('a')]);
    const owner = await stockConsumer(bench, { autoCommit: false, eachMessage: async () => {} });
    const zombie = await transaction(bench, [review('b')]);
    const topics = [{ topic: bench.inputTopic, partitions: [{ partition: 0, offset: '1' }] }];
    await zombie.sendOffsets({ consumerGroupId: owner.groupId, topics });
    await zombie.commit();
    await eventually(async () => expect(await owner.offset()).toBe(1));

    const member = { groupId: bench.group, memberId: 'evicted', groupGenerationId: 1 };
    await bench.start();
    await eventually(async () => expect(await bench.committed()).toEqual([3]));
    const { signal } = new AbortController();
    const delivery = exactlyOnce(bench.client, bench.destination, 10_000)({ member, confirm() {} });
    const input = { ...review('stale'), topic: bench.inputTopic, partition: 0, offset: 0, timestamp: 0 };
    const batch = { outputs: [{ ...input, input }], deadLetters: [], positions: [{ ...input, offset: 1 }] };
    await expect(delivery.deliver(batch, signal)).rejects.toThrow(/not aware of this member|generation/);
    await delivery.settle();
    expect([idsOf(await bench.outputs()), await bench.committed()]).toEqual([['a', 'b'], [3]]);
  });
});
