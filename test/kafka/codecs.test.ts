import { execFileSync } from 'node:child_process';
import { CompressionCodecs, CompressionTypes, Kafka, logLevel } from 'kafkajs';
import { beforeAll, expect, it, vi } from 'vitest';
import { kafkaTool } from '../../scripts/broker/jars.js';
import { registerCodecs } from '../../src/kafka/codecs.js';
import { describeWithJars, describeWithKafka, newTopic, sharedBrokers, uniqueName } from '../support/kafka.js';
import { describeWithPrograms } from '../support/needs.js';

const CODECS = { gzip: 1, snappy: 2, lz4: 3, zstd: 4 };
// 300 kB in one batch, which is several blocks in every codec.
const LINES = Array.from(
  { length: 4000 },
  (_, n) => `Review ${n}: la batería dura ${(n * 7919) % 1000} h si no usas el flash 📷.`,
);
const INPUT = LINES.join('\n') + '\n';

const client = async () => new Kafka({ brokers: await sharedBrokers(), logLevel: logLevel.NOTHING });

/** Reads LINES back, and gives the compressed batches that the codec was handed on the way. */
async function expectLines(topic, codec) {
  const real = CompressionCodecs[CODECS[codec]]();
  const decompress = vi.fn((bytes) => real.decompress(bytes));
  const spy = vi.spyOn(CompressionCodecs, CODECS[codec]).mockReturnValue({ decompress });
  const consumer = (await client()).consumer({ groupId: uniqueName('codecs'), maxWaitTimeInMs: 50 });
  const values = [];
  try {
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      eachBatch: async ({ batch }) => void values.push(...batch.messages.map((m) => `${m.value}`)),
    });
    await expect.poll(() => values.length, { timeout: 20_000 }).toBe(LINES.length);
  } finally {
    await consumer.disconnect();
    spy.mockRestore();
  }
  expect(values).toEqual(LINES);
  expect(decompress).toHaveBeenCalled();
  return decompress.mock.calls.map(([bytes]) => bytes);
}

const isXerial = (batch) => batch.includes('SNAPPY');

beforeAll(registerCodecs);

describeWithJars('batches from the Java client', () => {
  it.each(Object.keys(CODECS))('%s', async (codec) => {
    const topic = await newTopic(codec);
    const target = ['--bootstrap-server', (await sharedBrokers()).join(), '--topic', topic];
    const batching = ['--compression-codec', codec, '--batch-size', '900000', '--timeout', '5000'];
    await kafkaTool('org.apache.kafka.tools.ConsoleProducer', [...target, ...batching], INPUT);
    const batches = await expectLines(topic, codec);
    expect(batches.every(isXerial)).toBe(codec === 'snappy');
  });
});

describeWithKafka('librdkafka', () => {
  describeWithPrograms('kcat')('through kcat', () => {
    const kcat = async (args, input?) =>
      execFileSync('kcat', ['-q', '-b', (await sharedBrokers()).join(), ...args], { input, encoding: 'utf8' });

    it.each(Object.keys(CODECS))('writes %s', async (codec) => {
      const topic = await newTopic(codec);
      await kcat(['-P', '-t', topic, '-X', `compression.codec=${codec}`, '-X', 'linger.ms=200'], INPUT);
      expect((await expectLines(topic, codec)).some(isXerial)).toBe(false);
    });

    it.each(['Snappy', 'LZ4'])('reads our %s', async (codec) => {
      const topic = await newTopic(codec);
      const producer = (await client()).producer();
      await producer.connect();
      await producer.send({ topic, compression: CompressionTypes[codec], messages: LINES.map((value) => ({ value })) });
      await producer.disconnect();
      expect(await kcat(['-C', '-t', topic, '-e'])).toBe(INPUT);
    });
  });
});
