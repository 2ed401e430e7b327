import { createRequire } from 'node:module';
import type { Engine } from '../engine/engine.js';
import { probeTexts } from '../engine/probe-texts.js';
import { UserError } from '../errors.js';
import { openSource, type SourceOptions } from '../kafka/source.js';
import type { Stream } from '../stream/stream.js';
import { listen } from './http.js';
import { createLog } from './log.js';
import { createMetrics } from './metrics.js';
import { createService, reportRetries } from './service.js';
import type { StreamSettings } from './settings.js';
import { withWiring, type WiringOptions } from './wiring.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
/** On top of the drain, time to commit and to join again. */
const REJOIN_MARGIN_MS = 10_000;

export interface ServeOptions
  extends WiringOptions, StreamSettings, Pick<SourceOptions, 'from' | 'untilEnd' | 'delivery' | 'sessionTimeoutMs'> {
  inputTopic: string[];
  httpHost: string;
  httpPort: number;
  logLevel: string;
}

/** Has each worker load the stemmers and the Avro writer now, while no partition waits for this member. */
async function warmUp(engine: Engine): Promise<void> {
  const reviews = probeTexts()
    .filter((_, at) => at % 9 === 0)
    .map(({ text, language }) => ({ id: '', text, language, fields: {}, source: null }));
  await Promise.all(Array.from({ length: engine.workers }, () => engine.encode(reviews, 'avro')));
}

export async function serve(options: ServeOptions, stop: AbortSignal): Promise<void> {
  const log = createLog(options.logLevel);
  const metrics = createMetrics();
  let stream: Stream | undefined;
  let finished = false;
  stop.addEventListener('abort', () => log.info('stopping'));

  // First, so that probes are answered while the model loads.
  const http = await listen(options.httpHost, options.httpPort, {
    state: () => (stop.aborted ? 'stopping' : (stream?.state() ?? 'starting')),
    metrics: () => metrics.render(stream),
    metricsType: metrics.contentType,
  });
  try {
    await withWiring(options, reportRetries({ log, metrics }), async (wiring) => {
      const { client, engine, destination } = wiring;
      const { runtime, device, delivery } = options;
      const { name: model, version: model_version, checksum } = engine.model;
      const info = { version, model, model_version, checksum, runtime, device, delivery };
      metrics.describe(info, options.batchSize);
      await warmUp(engine);

      const sourceOptions: SourceOptions = {
        ...options,
        ...destination,
        topics: [...new Set(options.inputTopic)],
        rebalanceTimeoutMs: options.drainTimeoutMs + REJOIN_MARGIN_MS,
        onReset: (from, to) => log.warn({ ...from, earliest: to }, 'offset out of range; reading from the earliest'),
      };
      const source = await openSource(client, sourceOptions, stop);
      log.info(
        { ...info, ...destination, workers: engine.workers, gpuPrecision: engine.gpuPrecision, httpPort: http.port },
        'started',
      );
      stream = createService({ ...wiring, source, log, metrics, outputNeedsKey: wiring.outputIsCompacted }, options);
      finished = await stream.run(stop);
      log.info('stopped');
    });
  } catch (error) {
    if (!stop.aborted || error !== stop.reason) throw error;
  } finally {
    http.close();
  }
  // Whatever runs a backfill takes exit code 0 to mean that it is complete.
  if (options.untilEnd && !finished) throw new UserError('Stopped before the end. Run it again to go on from here.');
}
