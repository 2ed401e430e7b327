// One set of scenarios, on every transport and kind of delivery.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { createMessageDecoder } from '../../src/records/message-decoder.js';
import { RegistryUnavailable } from '../../src/records/registry.js';
import { partitionOf } from '../../src/kafka/partitioner.js';
import { writeLetter } from '../../src/stream/dead-letter.js';
import { createMemoryTransport } from '../../src/stream/memory.js';
import { describeWithKafka } from '../support/kafka.js';
import { eventually, fakeEngine, headersOf, idsOf, kafkaBench, message } from '../support/service.js';
import { review, reviews, runService } from '../support/service.js';

async function inMemory(partitions) {
  const transport = createMemoryTransport({ partitions });
  return {
    append: async (messages) => messages.forEach((each) => transport.append(each, partitionOf(each.key, partitions))),
    outputs: async () => transport.outputs.map((output) => ({ ...output, key: output.input.key })),
    deadLetters: async () => transport.deadLetters.map((letter) => writeLetter(letter, 'group')),
    committed: async () => transport.committed,
    start: async (options) => runService(transport, options),
  };
}

const onKafka = (delivery) => async (partitions) => {
  const bench = await kafkaBench({ partitions });
  return { ...bench, start: (options) => bench.start({ delivery, ...options }) };
};

function scenarios(open) {
  const processed = async (bench) => (await bench.committed()).reduce((sum, offset) => sum + Math.max(offset, 0), 0);
  const untilProcessed = (bench, count) => eventually(async () => expect(await processed(bench)).toBe(count));
  const sortedIds = (records) => idsOf(records).sort();

  it("keeps each key's order when batches finish out of order", async () => {
    const bench = await open(3);
    const sent = Array.from({ length: 600 }, (_, index) => review(String(index), `key${index % 7}`));
    await bench.append(sent);
    let calls = 0;
    await bench.start({ batchSize: 16, engine: fakeEngine(() => sleep([12, 0, 5][calls++ % 3])) });
    await untilProcessed(bench, 600);
    const outputs = await bench.outputs();
    for (const { key } of sent.slice(0, 7)) {
      const ofKey = (records) => idsOf(records.filter((record) => record.key.equals(key)));
      expect(ofKey(outputs)).toEqual(ofKey(sent));
    }
  });

  it('passes tombstones on, and sets a bad record aside with its bytes', async () => {
    const bench = await open(1);
    const trace = { name: 'trace', value: Buffer.from('t1') };
    const headers = [{ name: 'Content-Type', value: Buffer.from('application/json') }, trace];
    const bad = message('b', Buffer.from([0xff, 0xfe]), headers);
    await bench.append([{ ...review('a'), headers }, bad, message('a', null), review('c')]);
    await bench.start();
    await untilProcessed(bench, 4);
    const outputs = await bench.outputs();
    expect(idsOf(outputs)).toEqual(['a', null, 'c']);
    expect(outputs[0].headers).toEqual([trace]);
    const letters = await bench.deadLetters();
    expect(letters).toMatchObject([{ key: bad.key, value: bad.value }]);
    expect(letters[0].headers.slice(0, 2)).toEqual(headers);
    expect(headersOf(letters[0])).toMatchObject({ 'proviso.reason': 'INVALID_UTF8', 'proviso.offset': '1' });
  });

  it('commits nothing past a batch that is still in a worker', async () => {
    const bench = await open(1);
    await bench.append(reviews(40));
    let release;
    const held = new Promise((resolve) => (release = resolve));
    await bench.start({ batchSize: 10, engine: fakeEngine(([first]) => first.id === 'r10' && held) });
    await untilProcessed(bench, 10);
    await sleep(400);
    expect([await processed(bench), (await bench.outputs()).length]).toEqual([10, 10]);
    release();
    await untilProcessed(bench, 40);
  });

  it('waits out a failing worker and registry without a dead letter', async () => {
    const bench = await open(1);
    await bench.append(reviews(20));
    const outages = { worker: 3, registry: 3 };
    const decode = createMessageDecoder({});
    await bench.start({
      engine: fakeEngine(() => outages.worker-- > 0 && Promise.reject(new TypeError('worker exited'))),
      decode: (...args) => (outages.registry-- > 0 ? Promise.reject(new RegistryUnavailable('down')) : decode(...args)),
    });
    await untilProcessed(bench, 20);
    expect(idsOf(await bench.outputs())).toEqual(idsOf(reviews(20)));
    expect(await bench.deadLetters()).toEqual([]);
  });

  it('repeats nothing after an orderly stop', async () => {
    const bench = await open(2);
    await bench.append(reviews(1000));
    let calls = 0;
    const engine = fakeEngine(async () => (await sleep(5), ++calls === 6 && void first.stop()));
    const first = await bench.start({ batchSize: 20, engine });
    await first.done;
    expect(await processed(bench)).toBe((await bench.outputs()).length);
    expect(await processed(bench)).toBeLessThan(1000);
    await bench.start();
    await untilProcessed(bench, 1000);
    expect(sortedIds(await bench.outputs())).toEqual(sortedIds(reviews(1000)));
  });

  it('names the option and commits nothing when the first 100 records fail alike', async () => {
    const bench = await open(3);
    await bench.append([message('gone', null), ...reviews(500)]);
    const { done } = await bench.start({ textField: 'body', batchSize: 8 });
    await expect(done).rejects.toThrow(/first 100 records all failed with MISSING_TEXT_FIELD.*--text-field/);
    expect([await processed(bench), await bench.deadLetters(), await bench.outputs()]).toEqual([0, [], []]);
  });
}

describe('delivery in memory', () => scenarios(inMemory));
describeWithKafka('at-least-once delivery on Kafka', () => scenarios(onKafka('at-least-once')));
describeWithKafka('exactly-once delivery on Kafka', () => scenarios(onKafka('exactly-once')));
