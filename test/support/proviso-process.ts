import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startDaemon } from '../../scripts/broker/processes.js';
import { createClient } from '../../src/kafka/client.js';
import { listOffsets } from '../../src/kafka/offsets.js';
import { createProducer } from '../../src/kafka/producer.js';
import { readPartitions } from '../../src/kafka/reader.js';
import { decodeAnnotatedReview } from '../../src/records/annotated-review.js';

export const REVIEW = { id: 'r1', text: 'The flash is horrible when used indoors.', language: 'en' };

/** A folder that is deleted when the test ends. */
export function testFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'proviso-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A server that is killed when the test ends. */
export function testDaemon(command, args, env?) {
  const daemon = startDaemon(command, args, join(testFolder(), 'log'), env);
  onTestFinished(async () => void (await daemon.stop()));
  return daemon;
}

/** The built command, with the real model and no environment but `env`. */
export const startProviso = (args, env = {}) => testDaemon(process.execPath, ['dist/cli/main.js', ...args], env);

/** Writes to and reads from the first partition of topics. */
export function topicsAt(brokers) {
  const client = createClient({ brokers });
  onTestFinished(() => client.close());
  const producer = createProducer(client);
  return {
    write: (topic, values) =>
      producer.send(
        values.map((value) => ({ topic, partition: 0, key: null, value: Buffer.from(value), headers: [] })),
      ),
    async annotated(topic) {
      const first = [{ topic, partition: 0 }];
      const [starts, ends] = [await listOffsets(client, first, 'earliest'), await listOffsets(client, first, 'latest')];
      const found = [];
      const limits = { signal: AbortSignal.timeout(30_000), ends };
      await readPartitions(client, starts, limits, ({ records }) => void found.push(...records));
      return found.map(({ value }) => decodeAnnotatedReview(value));
    },
  };
}
