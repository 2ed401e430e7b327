import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { moment } from '../../src/cli/kafka-options.js';
import { createLog } from '../../src/service/log.js';
import { createMemoryTransport } from '../../src/stream/memory.js';
import { eventually, fakeEngine, idsOf, message, review, reviews, runService } from '../support/service.js';

function transportOf(messages, partitions = 1) {
  const transport = createMemoryTransport({ partitions });
  messages.forEach((each, index) => transport.append(each, index % partitions));
  return transport;
}
const forever = () => new Promise(() => {});
const garbage = (count) => Array(count).fill(message('k', '{'));

it('fills a batch from several partitions, and ends it by records, bytes or waiting', async () => {
  const transport = transportOf([...reviews(24), review('long', 'long', 'x'.repeat(5000)), review('last')], 4);
  const batches = [];
  const engine = fakeEngine((batch) => void batches.push(batch));
  const service = runService(transport, { batchSize: 10, batchWaitMs: 1500, engine });
  await eventually(() => expect(transport.outputs).toHaveLength(26));
  expect(batches.map((batch) => batch.length)).toEqual([7, 10, 9]);
  expect(new Set(batches[1].map(({ source }) => source.partition)).size).toBe(2);
  expect(await service.metrics()).toMatch(/batches_total{cause="size"} 2\n.*batches_total{cause="wait"} 1\n/);
});

it('stops reading while the output is blocked, however long the backlog', async () => {
  const transport = transportOf(reviews(50_000), 4);
  const claim = transport.claim;
  transport.claim = async () => ({ ...(await claim()), deliver: forever });
  const service = runService(transport, { batchSize: 100, drainTimeoutMs: 0 });
  await eventually(() => expect(service.stream.pending()).toBeGreaterThan(2000));
  await sleep(100);
  expect(service.stream.pending()).toBeLessThanOrEqual(3100);
  expect(await service.metrics()).toContain('proviso_consumer_lag{topic="reviews",partition="3"} 12500');
});

it('is healthy while idle, stalled while hung, and healthy again once it delivers', async () => {
  const transport = transportOf([]);
  let hung = true;
  const { stream } = runService(transport, { stallTimeoutMs: 200, engine: fakeEngine(() => hung && forever()) });
  await sleep(500);
  expect(stream.state()).toBe('running');
  transport.append(review('a'));
  await eventually(() => expect(stream.state()).toBe('stalled'));
  hung = false;
  await eventually(() => expect([stream.state(), idsOf(transport.outputs)]).toEqual(['running', ['a']]));
});

it.each([
  ['revoke', 1],
  ['evict', 2],
])('after %s, processes the batch in hand %i time(s) and delivers it once', async (event, times) => {
  const transport = transportOf([review('a')]);
  let calls = 0;
  runService(transport, { engine: fakeEngine(() => (++calls === 1 && transport[event](), sleep(20))) });
  await eventually(() => expect(transport.committed).toEqual([1]));
  await sleep(50);
  expect([calls, idsOf(transport.outputs)]).toEqual([times, ['a']]);
});

it('gives up on a drain that takes too long, with nothing committed', async () => {
  const transport = transportOf([review('a')]);
  const service = runService(transport, {
    drainTimeoutMs: 20,
    engine: fakeEngine(() => (void service.stop(), forever())),
  });
  await service.done;
  expect(transport.committed).toEqual([0]);
});

it.each([
  ['one good record', [...garbage(99), review('a'), ...garbage(200)], {}, 299],
  ['a second reason', [...garbage(99), message('k', ''), ...garbage(200)], {}, 300],
  ['too few to judge by', garbage(99), {}, 99],
  ['--skip-input-check', garbage(300), { skipInputCheck: true }, 300],
])('lets failures through given %s', async (_, messages, options, letters) => {
  const transport = transportOf(messages);
  runService(transport, { batchSize: 7, ...options });
  await eventually(() => expect(transport.deadLetters).toHaveLength(letters));
});

it('counts what it delivers, and logs no text', async () => {
  const transport = transportOf([
    review('a'),
    message('a', null),
    message('b', 'my secret text'),
    message('c', 'secret'),
  ]);
  transport.end();
  const lines = [];
  const service = runService(transport, { log: createLog('info', { write: (line) => lines.push(JSON.parse(line)) }) });
  await service.done;
  expect((await service.metrics()).split('\n')).toEqual(
    expect.arrayContaining([
      'proviso_records_total{outcome="annotated"} 1',
      'proviso_records_total{outcome="tombstone"} 1',
      'proviso_records_total{outcome="dead_letter"} 2',
      'proviso_dead_letters_total{reason="INVALID_JSON"} 2',
      'proviso_conditions_total{language="en",kind="HYPOTHETICAL"} 1',
      'proviso_latency_seconds_count 2',
    ]),
  );
  expect(lines).toMatchObject([{ msg: 'joined' }, { msg: 'dead letter', reason: 'INVALID_JSON', offset: 2 }]);
  expect(JSON.stringify(lines)).not.toContain('secret');
});

it('reads --from only where it is unambiguous', () => {
  const { parse } = moment('');
  const times = ['2026-03-01', '2026-03-01T01:00+01:00', '1772323200000'];
  expect(times.map(parse)).toEqual(Array(3).fill(Date.UTC(2026, 2, 1)));
  for (const text of ['2026-03-01T09:00', '2026-02-30', '2026-13-01', '1772323200', '03/01/2026']) {
    expect(() => parse(text)).toThrow(/earliest, latest/);
  }
});
