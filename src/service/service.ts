import { messageOf } from '../errors.js';
import { createGuard } from '../stream/guard.js';
import type { OnRetry } from '../stream/retry.js';
import { createStream, type Stream } from '../stream/stream.js';
import type { Source } from '../stream/transport.js';
import type { Log } from './log.js';
import type { Metrics } from './metrics.js';
import { createProcessor, type Processing } from './processor.js';
import { STREAM_DEFAULTS, type StreamSettings } from './settings.js';

/** A batch of whole reviews ends sooner than one of sentences, so that both take about as long. */
const BYTES_PER_RECORD = 256;

export interface Monitoring {
  log?: Log;
  metrics?: Metrics;
}

export interface ServiceParts extends Processing, Monitoring {
  source: Source;
  outputNeedsKey?: boolean | undefined;
}

export const reportRetries =
  ({ log, metrics }: Monitoring): OnRetry =>
  (step, error) => {
    metrics?.retrying(step);
    log?.warnSparingly(step, { step, error: messageOf(error) }, 'retrying');
  };

/** The service on any transport. */
export function createService(parts: ServiceParts, chosen: Partial<StreamSettings> = {}): Stream {
  const { source, engine, log, metrics } = parts;
  const settings = { ...STREAM_DEFAULTS, ...chosen };
  return createStream({
    ...settings,
    source,
    process: createProcessor(parts, metrics?.stage),
    policy: { records: settings.batchSize, bytes: settings.batchSize * BYTES_PER_RECORD, waitMs: settings.batchWaitMs },
    concurrency: 2 * engine.workers,
    guard: createGuard(source.isNew && !settings.skipInputCheck, parts.outputNeedsKey),
    observer: {
      retrying: reportRetries(parts),
      started: (batch) => metrics?.started(batch),
      interrupted: (reason) => log?.warn({ reason }, 'interrupted'),
      claimed(partitions) {
        metrics?.claimed();
        log?.info({ partitions }, 'joined');
      },
      delivered(results, refused, seconds) {
        metrics?.delivered(results, refused, seconds);
        for (const { input, reason, message } of [...results.deadLetters, ...refused]) {
          const { topic, partition, offset } = input;
          log?.warnSparingly(reason, { reason, error: message, topic, partition, offset }, 'dead letter');
        }
      },
    },
  });
}
