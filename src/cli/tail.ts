import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { choice, defineCommand, required, text, toggle } from './command.js';
import { KAFKA_OPTIONS, moment } from './kafka-options.js';
import { wantsColour, writeAll } from './output.js';
import { REGISTRY_OPTIONS } from './record-options.js';

const { brokers, ...CONNECTION_OPTIONS } = KAFKA_OPTIONS;

export const tail = defineCommand({
  name: 'tail',
  summary: 'Print an output or dead-letter topic, decoded',
  example: 'proviso tail --brokers 127.0.0.1:9092 --topic conditions --until-end',
  options: {
    brokers,
    topic: required(text('TOPIC', 'the topic to print; no group is joined and no offset committed')),
    from: moment('where to start'),
    untilEnd: toggle('stop at the offsets that were last at the start'),
    outputFormat: choice(['jsonl', 'pretty'], 'default: pretty on a terminal, else jsonl'),
    ...REGISTRY_OPTIONS,
    ...CONNECTION_OPTIONS,
  },

  async run(options) {
    const [{ connect }, { listOffsets }, { readPartitions }, { createRecordView }] = await Promise.all([
      import('../kafka/connect.js'),
      import('../kafka/offsets.js'),
      import('../kafka/reader.js'),
      import('./record-view.js'),
    ]);
    const format = options.outputFormat ?? (process.stdout.isTTY ? 'pretty' : 'jsonl');
    const view = createRecordView(options, format, wantsColour());
    const client = await connect(options, { '--topic': [options.topic] });
    const stopping = new AbortController();
    const { signal } = stopping;
    const printed = new PassThrough();

    async function read(): Promise<void> {
      const offsetsAt = (when: typeof options.from) =>
        client.persist('fetch', signal, async () =>
          listOffsets(client, await client.partitionsOf(options.topic), when),
        );
      const ends = options.untilEnd ? await offsetsAt('latest') : undefined;
      await readPartitions(client, await offsetsAt(options.from), { signal, ends }, async ({ records }) => {
        const shown = (await Promise.all(records.map(view))).join('');
        if (!printed.write(shown)) await once(printed, 'drain', { signal });
      });
      printed.end();
    }

    try {
      read().catch((error: Error) => printed.destroy(error));
      await writeAll(printed);
    } finally {
      stopping.abort();
      client.close();
    }
  },
});
