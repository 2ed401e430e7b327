import type { Tally } from '../service/replay.js';
import { defineCommand, list } from './command.js';
import { DESTINATION_OPTIONS, KAFKA_OPTIONS } from './kafka-options.js';
import { MINER_OPTIONS } from './miner-options.js';
import { RECORD_OPTIONS } from './record-options.js';

const { brokers, ...CONNECTION_OPTIONS } = KAFKA_OPTIONS;

const MEANINGS: Record<keyof Tally, string> = {
  replayed: 'replayed',
  failed: 'failed again, and kept for the next replay',
  superseded: 'skipped: the review has since been edited or deleted',
  expired: 'skipped: no longer in the input topic, so it may have been deleted',
  repeated: 'skipped: a second letter for the same record',
  foreign: 'skipped: not written by this --group',
};

export const replay = defineCommand({
  name: 'replay',
  summary: 'Annotate dead letters into the output once their cause is put right',
  example: 'proviso replay --brokers 127.0.0.1:9092 --output-topic conditions --dead-letter-topic dead-letters',
  options: {
    brokers,
    inputTopic: list('TOPIC', "a topic to search for later edits, besides each letter's own; repeatable"),
    ...DESTINATION_OPTIONS,
    ...MINER_OPTIONS,
    ...RECORD_OPTIONS,
    ...CONNECTION_OPTIONS,
  },
  async run(options) {
    const { replay } = await import('../service/replay.js');
    const { createLog } = await import('../service/log.js');
    const { reportRetries } = await import('../service/service.js');
    const { untilSignalled, withWiring } = await import('../service/wiring.js');
    const onRetry = reportRetries({ log: createLog(options.logLevel, process.stderr) });
    process.exitCode = 1; // if it is stopped half way
    await untilSignalled(async (stop) => {
      const tally = await withWiring(options, onRetry, (wiring) => replay(wiring, options, stop));
      for (const [outcome, count] of Object.entries(tally)) {
        if (count > 0 || outcome === 'replayed') console.log(`${count} ${MEANINGS[outcome as keyof Tally]}`);
      }
      process.exitCode = 0;
    });
  },
});
