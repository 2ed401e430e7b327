import { execFileSync } from 'node:child_process';
import { CompressionCodecs } from 'kafkajs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { kafkaTool } from '../../scripts/broker/jars.js';
import { createClient } from '../../src/kafka/client.js';
import { readPartitions } from '../../src/kafka/reader.js';
import { describeWithJars, describeWithKafka, newTopic, sharedBrokers } from '../support/kafka.js';
import { describeWithPrograms } from '../support/needs.js';

const CODECS = { gzip: 1, snappy: 2, lz4: 3, zstd: 4 };
// 300 kB in one batch, which is several blocks in every codec.
const LINES = Array.from(
  { length: 4000 },
  (_, n) => `Review ${n}: la batería dura ${(n * 7919) % 1000} h si no usas el flash 📷.`,
);
const INPUT = LINES.join('\n') + '\n';

/** Reads LINES back, and gives the compressed batches that the codec was handed on the way. */
async function expectLines(topic, codec) {
  const client = createClient({ brokers: await sharedBrokers() });
  const decompress = vi.fn(CompressionCodecs[CODECS[codec]]().decompress);
  const spy = vi.spyOn(CompressionCodecs, CODECS[codec]).mockReturnValue({ decompress });
  onTestFinished(() => (client.close(), spy.mockRestore()));
  const values = [];
  const at = (offset) => [{ topic, partition: 0, offset }];
  await readPartitions(
    client,
    at(0),
    { signal: AbortSignal.timeout(30_000), ends: at(LINES.length) },
    ({ records }) => {
      values.push(...records.map(({ value }) => String(value)));
    },
  );
  expect(values).toEqual(LINES);
  expect(decompress).toHaveBeenCalled();
  return decompress.mock.calls.map(([bytes]) => bytes);
}

const isXerial = (batch) => batch.includes('SNAPPY');

describeWithKafka('batches', () => {
  describeWithJars('from the Java client', () => {
    it.each(Object.keys(CODECS))('%s', async (codec) => {
      const topic = await newTopic(codec);
      const target = ['--bootstrap-server', (await sharedBrokers()).join(), '--topic', topic];
      const batching = ['--compression-codec', codec, '--batch-size', '900000', '--timeout', '5000'];
      await kafkaTool('org.apache.kafka.tools.ConsoleProducer', [...target, ...batching], INPUT);
      const batches = await expectLines(topic, codec);
      expect(batches.every(isXerial)).toBe(codec === 'snappy');
    });
  });

  describeWithPrograms('kcat')('from librdkafka', () => {
    const kcat = async (args, input?) =>
      execFileSync('kcat', ['-q', '-b', (await sharedBrokers()).join(), ...args], { input, encoding: 'utf8' });

    it.each(Object.keys(CODECS))('%s', async (codec) => {
      const topic = await newTopic(codec);
      await kcat(['-P', '-t', topic, '-X', `compression.codec=${codec}`, '-X', 'linger.ms=200'], INPUT);
      expect((await expectLines(topic, codec)).some(isXerial)).toBe(false);
    });
  });
});
