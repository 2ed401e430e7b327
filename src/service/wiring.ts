import type { EngineOptions } from '../engine/engine.js';
import { startEngine } from '../engine/pool.js';
import { UserError } from '../errors.js';
import type { Client, ClientOptions } from '../kafka/client.js';
import { connect, isCompacted } from '../kafka/connect.js';
import type { Destination } from '../kafka/delivery.js';
import { createMessageDecoder, type DecoderOptions } from '../records/message-decoder.js';
import { createFramer, type FramingOptions } from '../records/output-framing.js';
import { abortedBy, unlessAborted, type OnRetry } from '../stream/retry.js';
import type { Processing } from './processor.js';

const CLOSE_TIMEOUT_MS = 3000;

export interface WiringOptions extends ClientOptions, EngineOptions, DecoderOptions, FramingOptions {
  group: string;
  inputTopic?: string[];
  outputTopic: string;
  deadLetterTopic?: string | undefined;
}

export interface Wiring extends Processing {
  client: Client;
  destination: Destination;
  /** Undefined if the broker would not say. */
  outputIsCompacted: boolean | undefined;
}

/** Opens what `serve` and `replay` both need, cheapest check first, and closes it after `use`. */
export async function withWiring<Result>(
  options: WiringOptions,
  onRetry: OnRetry,
  use: (wiring: Wiring) => Promise<Result>,
): Promise<Result> {
  const { group, inputTopic = [], outputTopic, deadLetterTopic = `${outputTopic}-dead-letters` } = options;
  const names = [...new Set(inputTopic), outputTopic, deadLetterTopic];
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) {
    throw new UserError(`--input-topic, --output-topic and --dead-letter-topic must differ; two are "${repeated}".`);
  }
  const decode = createMessageDecoder(options);
  const topics = {
    '--input-topic': inputTopic,
    '--output-topic': [outputTopic],
    '--dead-letter-topic': [deadLetterTopic],
  };
  const client = await connect(options, topics, onRetry);
  try {
    const frame = await createFramer(options, outputTopic);
    const outputIsCompacted = await isCompacted(client, outputTopic);
    const engine = await startEngine(options);
    const destination = { group, outputTopic, deadLetterTopic };
    try {
      return await use({ client, decode, engine, frame, destination, outputIsCompacted });
    } finally {
      // A hung worker must not hold up the exit. The timer keeps the process alive until one or the other is done.
      const late = new AbortController();
      const timer = setTimeout(() => late.abort(), CLOSE_TIMEOUT_MS);
      await unlessAborted(engine.close(), late.signal).catch(() => {});
      clearTimeout(timer);
    }
  } finally {
    client.close();
  }
}

/** Runs a command that ends in good order on SIGTERM or SIGINT. A second signal of the same kind ends it at once. */
export async function untilSignalled(run: (stop: AbortSignal) => Promise<void>): Promise<void> {
  const stopping = abortedBy();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());
  try {
    await run(stopping.signal);
  } catch (error) {
    if (!stopping.signal.aborted || error !== stopping.signal.reason) throw error;
  }
  setTimeout(() => process.exit(), 1000).unref();
}
