import { expect, it } from 'vitest';
import { isCompacted } from '../../src/kafka/connect.js';
import { replay } from '../../src/service/replay.js';
import { describeWithKafka } from '../support/kafka.js';
import { eventually, idsOf, kafkaBench, message, never, processing, review } from '../support/service.js';

/** The service cannot read it, and a replay with `--text-field body` can. */
const misnamed = (id, key = id) => message(key, JSON.stringify({ id, body: `Old text of ${id}.` }));
const FIXED = { textField: 'body' };

async function run(bench, options = FIXED, client = bench.client) {
  const outputIsCompacted = await isCompacted(bench.client, bench.outputTopic);
  const wiring = { ...processing(options), client, destination: bench.destination, outputIsCompacted };
  const tally = await replay(wiring, options, never());
  return Object.fromEntries(Object.entries(tally).filter(([, count]) => count > 0));
}

describeWithKafka('replay', () => {
  it('annotates letters once, with their id, source, key and headers', async () => {
    const bench = await kafkaBench();
    const headers = [{ name: 'trace', value: Buffer.from('1') }];
    await bench.append([review('good'), message(null, '{"body":"Fine."}', headers), misnamed('b'), message('c', '{')]);
    await bench.serve();
    await bench.append(
      [(await bench.deadLetters())[0], message('x', 'not a letter')].map(({ key, value, headers }) => ({
        key,
        value,
        headers,
      })),
      bench.deadLetterTopic,
    );

    expect(await run(bench)).toEqual({ replayed: 2, failed: 1, repeated: 1, foreign: 1 });
    const [outputs, inputs] = [await bench.outputs(), await bench.read(bench.inputTopic)];
    expect(idsOf(outputs)).toEqual(['good', `${bench.inputTopic}:0:1`, 'b']);
    const source = { topic: bench.inputTopic, partition: 0, offset: 1, timestamp: inputs[1].timestamp };
    expect([JSON.parse(outputs[1].value).source, outputs[1].headers]).toEqual([source, headers]);
    expect(outputs[2].key.toString()).toBe('b');

    expect(await run(bench)).toEqual({ failed: 1 });
    expect(await run(bench, { inputFormat: 'text' })).toEqual({ replayed: 1 });
    expect(await run(bench)).toEqual({});
  });

  it('neither brings back a deleted review nor overwrites an edit', async () => {
    const bench = await kafkaBench({ partitions: 3 });
    const keyless = (each, partition) => ({ ...each, key: null, partition });
    await bench.append([misnamed('deleted'), misnamed('edited'), keyless(misnamed('moved'), 0), misnamed('kept')]);
    await bench.append([message('deleted', null), review('edited'), keyless(review('moved'), 1)]);
    await bench.serve();
    const before = idsOf(await bench.outputs());
    expect(await run(bench)).toEqual({ replayed: 1, superseded: 3 });
    expect(idsOf(await bench.outputs()).sort()).toEqual([...before, 'kept'].sort());
  });

  it.each([
    ['delete', { replayed: 1 }],
    ['compact', { superseded: 1 }],
  ])(
    "takes a later review under a product's key for an edit only if the output is compacted (%s)",
    async (policy, tally) => {
      const bench = await kafkaBench({ output: { 'cleanup.policy': policy } });
      await bench.append([misnamed('r1', 'product'), review('r2', 'product')]);
      await bench.serve();
      expect(await run(bench)).toEqual(tally);
    },
  );

  it('leaves a review whose history has expired, as its tombstone may have too', async () => {
    const bench = await kafkaBench();
    await bench.append([misnamed('deleted'), message('deleted', null), review('other')]);
    await bench.serve();
    await bench.expireBefore(2);
    expect(await run(bench)).toEqual({ expired: 1 });
  });

  it('takes a truncated letter from the input topic', async () => {
    const bench = await kafkaBench({ deadLetters: { 'max.message.bytes': '1000' } });
    const body = 'Long. '.repeat(1000);
    await bench.append([message('a', JSON.stringify({ id: 'a', body }))]);
    await bench.serve();
    expect(await run(bench)).toEqual({ replayed: 1 });
    expect(JSON.parse((await bench.outputs())[0].value).text).toBe(body);
  });

  it('puts back a deletion that the service writes between the verdict and the write', async () => {
    const bench = await kafkaBench();
    await bench.append([misnamed('raced'), review('other')]);
    await bench.start();
    await eventually(async () => expect(await bench.deadLetters()).toHaveLength(1));
    let raced = false;
    async function partitionsOf(topic) {
      if (topic === bench.outputTopic && !raced) {
        raced = true;
        await bench.append([message('raced', null)]);
        await eventually(async () => expect(await bench.outputs()).toHaveLength(2));
      }
      return bench.client.partitionsOf(topic);
    }
    await run(bench, FIXED, { ...bench.client, partitionsOf });
    expect(idsOf(await bench.outputs())).toEqual(['other', null, 'raced', null]);
  });
});
