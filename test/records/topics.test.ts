import { beforeAll, describe, expect, it } from 'vitest';
import { opinionsOf } from '../../examples/opinion-mining/opinions.js';
import { partitionOf } from '../../src/kafka/partitioner.js';
import { OUTPUT_SCHEMA } from '../../src/records/annotated-review.js';
import { describeWithKafka, sharedBrokers } from '../support/kafka.js';
import { eventually, kafkaBench, message } from '../support/service.js';
import { FLASH, jsonLines, launch, proviso, RECORD, recordOf, scratchFolder, startProviso } from './fixtures.js';
import { apacheAvro, describeWithPython, python } from './tools.js';

const file = scratchFolder();

async function commandsOn(options?) {
  const bench = await kafkaBench(options);
  const brokers = ['--brokers', bench.brokers.join()];
  const tailing = (topic) => ['tail', ...brokers, '--topic', topic];
  return {
    bench,
    tailing,
    tail: async (topic, ...more) => (await proviso([...tailing(topic), '--until-end', ...more])).stdout,
    feed: (args, input?) => proviso(['feed', ...brokers, '--topic', bench.inputTopic, ...args], input),
    async serve(...more) {
      const topics = ['--input-topic', bench.inputTopic, '--output-topic', bench.outputTopic];
      const rest = ['--dead-letter-topic', bench.deadLetterTopic, '--group', bench.group, '--http-port', '0'];
      const served = await proviso(['serve', ...brokers, ...topics, ...rest, '--workers', '1', '--until-end', ...more]);
      expect(served).toMatchObject({ status: 0 });
    },
  };
}

describeWithKafka('on a real broker', () => {
  beforeAll(async () => void (await sharedBrokers()));

  it('feed keys each review by its id, and reports what it could not load', async () => {
    const { bench, feed } = await commandsOn({ partitions: 3, input: { 'max.message.bytes': '2000' } });
    const csv = `ID;Text;Stars\na;Bien;5\nb;too;many;cells\nc;${'long '.repeat(1000)};1\nd;Mal;2\n`;
    const { status, stdout, stderr } = await feed(['--keep-field', 'stars'], csv);
    expect([status, stdout]).toEqual([2, `Wrote 2 reviews to ${bench.inputTopic}.\n`]);
    expect(stderr).toMatch(/line 3: .*\nThe review c is too large.*\nerror: 2 of 4 rows/);
    const records = (await bench.read(bench.inputTopic)).sort((a, b) => a.key.compare(b.key));
    expect(records.map(({ key, value }) => [String(key), JSON.parse(value)])).toEqual([
      ['a', { id: 'a', text: 'Bien', stars: '5' }],
      ['d', { id: 'd', text: 'Mal', stars: '2' }],
    ]);
    for (const { key, partition } of records) expect(partition).toBe(partitionOf(key, 3));
  });

  it('text goes in and bare Avro comes out; tail shows outputs, dead letters and strangers', async () => {
    const { bench, serve, tail, tailing } = await commandsOn();
    await bench.append([message('r1', FLASH), message('r2', Buffer.from([0xff])), message('r1', null)]);
    await serve('--input-format', 'text', '--id-field', '@key', '--output-framing', 'bare');
    expect(String((await bench.outputs())[0].value)).toMatch(/^.r1/s);
    expect(jsonLines(await tail(bench.deadLetterTopic))).toMatchObject([
      { type: 'dead-letter', reason: 'INVALID_UTF8', key: 'r2', valueBase64: '/w==', position: { offset: 1 } },
    ]);
    expect(await tail(bench.outputTopic, '--output-format', 'pretty')).toMatch(
      /horrible \[when used indoors\][^]*\ntombstone · .* · r1\n/,
    );

    const { child, printed, done } = startProviso(tailing(bench.outputTopic));
    await eventually(() => expect(jsonLines(printed.stdout)).toHaveLength(2));
    await bench.append([message(null, 'not Avro')], bench.outputTopic);
    await eventually(() =>
      expect(jsonLines(printed.stdout)[2]).toMatchObject({ type: 'undecodable', value: 'not Avro' }),
    );
    child.stdout.destroy();
    await bench.append([message(null, 'unheard')], bench.outputTopic);
    expect(await done).toMatchObject({ status: 0, stderr: '' });
  });

  describeWithPython('with Python', () => {
    it(
      'single-object Avro goes in and comes out, and a hostile length is one dead letter',
      { timeout: 180_000 },
      async () => {
        const { bench, serve } = await commandsOn();
        const schema = JSON.stringify(
          recordOf('Theirs', { tags: { type: 'array', items: 'string' }, id: 'long', body: 'string' }),
        );
        const record = `{"tags": [], "id": 1541815603606036481, "body": "${FLASH}"}`;
        const value = Buffer.from(await apacheAvro('write_single_object', schema, record), 'hex');
        const hostile = Buffer.concat([value.subarray(0, 10), Buffer.from('8088debe01', 'hex')]);
        await bench.append([message('a', hostile), message('b', value)]);
        await serve('--input-format', 'avro', '--input-schema', file('theirs.avsc', schema), '--text-field', 'body');
        expect((await bench.deadLetters()).map((letter) => letter.value)).toEqual([hostile]);
        const values = (await bench.outputs()).map((output) => output.value.toString('hex'));
        expect(await apacheAvro('read', OUTPUT_SCHEMA, 'single-object', values)).toMatchObject([
          { id: '1541815603606036481', source: { offset: 1 }, conditions: [{ text: 'when used indoors' }] },
        ]);
      },
    );

    it('both examples run as the docs say', async () => {
      const { bench, feed, serve } = await commandsOn({ partitions: 3 });
      await feed(['examples/opinion-mining/reviews.csv', '--keep-field', 'product']);
      await bench.append([message('gone', '{"text": "The box is lovely."}'), message('gone', null)]);
      await serve('--keep-field', 'product');
      const args = [bench.brokers.join(), bench.outputTopic];

      const { status, stdout } = await launch(process.execPath, ['examples/opinion-mining/main.js', ...args]).done;
      expect(status).toBe(0);
      const [general, limited] = stdout.split('Headphones')[0].split('Only under a condition');
      expect(general).toContain('The strap is awful: negative\n');
      expect(limited).toContain('The flash is horrible: negative, when used indoors\n');
      expect(stdout).not.toContain('lovely');

      const { printed } = launch(await python(), ['examples/python/consumer.py', ...args]);
      await eventually(() => expect(printed.stdout).toContain('c1\tTEMPORAL\twhen used indoors\n'));
    });
  });
});

describe('the opinion-mining example', () => {
  const withCondition = (changes) => opinionsOf({ ...RECORD, conditions: [{ ...RECORD.conditions[0], ...changes }] });

  it('limits a statement by its condition, but not by a concession or a cause', () => {
    const opinion = { text: 'The flash is horrible', polarity: 'negative' };
    expect(withCondition({})).toEqual([{ ...opinion, limits: ['when used indoors'] }]);
    for (const kind of ['CONCESSIVE', 'CAUSAL']) expect(withCondition({ kind })).toEqual([{ ...opinion, limits: [] }]);
    expect(withCondition({ consequent: null })).toMatchObject([{ limits: ['when used indoors'] }]);
  });

  it("scores a statement without its condition's words", () => {
    const text = 'It is fine if you hate terrible noise';
    const conditions = [{ start: 11, end: 37, text: text.slice(11), sentence: 0, consequent: { start: 0, end: 10 } }];
    expect(opinionsOf({ ...RECORD, text, conditions })).toMatchObject([{ text: 'It is fine', polarity: 'positive' }]);
  });
});
