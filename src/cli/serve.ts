import { STREAM_DEFAULTS } from '../service/settings.js';
import { choice, defineCommand, integer, list, required, text, toggle, withDefault } from './command.js';
import { DESTINATION_OPTIONS, KAFKA_OPTIONS, moment } from './kafka-options.js';
import { MINER_OPTIONS } from './miner-options.js';
import { RECORD_OPTIONS } from './record-options.js';

const HOUR_MS = 3_600_000;
const { batchSize, batchWaitMs, drainTimeoutMs, stallTimeoutMs } = STREAM_DEFAULTS;
const { brokers, ...CONNECTION_OPTIONS } = KAFKA_OPTIONS;

export const serve = defineCommand({
  name: 'serve',
  summary: 'Annotate reviews from Kafka topics into another topic',
  example:
    'proviso serve --brokers 127.0.0.1:9092 --input-topic reviews --output-topic conditions --dead-letter-topic dead-letters',
  options: {
    brokers,
    inputTopic: required(list('TOPIC', 'a topic of reviews; repeatable')),
    ...DESTINATION_OPTIONS,
    from: moment('where a new group starts'),
    untilEnd: toggle('stop at the offsets that were last at the start'),
    delivery: withDefault(choice(['at-least-once', 'exactly-once'], 'what a crash may repeat'), 'at-least-once'),
    skipInputCheck: toggle("go on even if a new group's first 100 records all fail alike"),
    httpPort: withDefault(integer('port of /metrics, /healthz and /readyz; 0 for any free one', 0, 65_535), 9464),
    httpHost: withDefault(text('ADDRESS', 'address that they listen on; 0.0.0.0 in a container'), '127.0.0.1'),
    ...MINER_OPTIONS,
    ...RECORD_OPTIONS,
    batchSize: withDefault(integer('most records in a batch; fewer if they are long', 1, 65_536), batchSize),
    batchWaitMs: withDefault(integer('how long a record waits for a fuller batch', 0, 5_000), batchWaitMs),
    sessionTimeoutMs: withDefault(integer('how long a silent member keeps its partitions', 1_000, HOUR_MS), 30_000),
    drainTimeoutMs: withDefault(
      integer('how long started work may take at a stop or rebalance', 0, HOUR_MS),
      drainTimeoutMs,
    ),
    stallTimeoutMs: withDefault(
      integer('how long nothing may be delivered before /healthz fails', 100, HOUR_MS),
      stallTimeoutMs,
    ),
    ...CONNECTION_OPTIONS,
  },
  async run(options) {
    const [service, { untilSignalled }] = await Promise.all([
      import('../service/serve.js'),
      import('../service/wiring.js'),
    ]);
    await untilSignalled((stop) => service.serve(options, stop));
  },
});
