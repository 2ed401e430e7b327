// `npm run demo`: sample reviews through a real Kafka and `proviso serve`, and what comes out.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startEngine } from '../src/engine/pool.js';
import { messageOf } from '../src/errors.js';
import { decodeAnnotatedReview } from '../src/records/annotated-review.js';
import { highlight } from '../src/records/highlight.js';
import { createMessageDecoder } from '../src/records/message-decoder.js';
import { createFramer } from '../src/records/output-framing.js';
import type { AnnotatedReview } from '../src/records/review.js';
import { createService } from '../src/service/service.js';
import { createMemoryTransport } from '../src/stream/memory.js';
import { brokerRuntime, startBroker, WHAT_TO_INSTALL } from './broker/broker.js';
import { createTopics } from './broker/topics.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const SAMPLES = 'samples/reviews.jsonl';
const lines = (text: string) => text.split('\n').filter(Boolean);
const samples = lines(readFileSync(ROOT + SAMPLES, 'utf8'));

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort());

async function proviso(command: string): Promise<string> {
  interruption.signal.throwIfAborted();
  console.log(`$ proviso ${command}`);
  // The user's own settings, such as a registry or credentials, are for another Kafka.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('PROVISO_')));
  const options = { cwd: ROOT, env, signal: interruption.signal, killSignal: 'SIGKILL' as const };
  return (await promisify(execFile)(process.execPath, ['dist/cli/main.js', ...command.split(' ')], options)).stdout;
}

async function throughKafka(): Promise<AnnotatedReview[]> {
  console.log('Starting Apache Kafka');
  const broker = await startBroker();
  try {
    await createTopics(broker.brokers, ['reviews', 'conditions', 'conditions-dead-letters']);
    const kafka = `--brokers ${broker.brokers.join()}`;
    await proviso(`feed ${SAMPLES} ${kafka} --topic reviews`);
    await proviso(`serve ${kafka} --input-topic reviews --output-topic conditions --http-port 0 --until-end`);
    const output = await proviso(`tail ${kafka} --topic conditions --from earliest --until-end --output-format jsonl`);
    return lines(output).map((line) => JSON.parse(line) as AnnotatedReview);
  } finally {
    await broker.stop();
  }
}

async function inMemory(): Promise<AnnotatedReview[]> {
  console.log(`For a real Kafka, install ${WHAT_TO_INSTALL}. Running the same pipeline in memory instead.`);
  const source = createMemoryTransport();
  for (const sample of samples) source.append({ value: Buffer.from(sample) });
  source.end();
  const engine = await startEngine({ model: 'fast', runtime: 'onnx', device: 'cpu', workers: 1 });
  try {
    const frame = await createFramer({}, 'conditions');
    await createService({ source, engine, frame, decode: createMessageDecoder({}) }).run(interruption.signal);
    return source.outputs.map(({ value }) => decodeAnnotatedReview(value!));
  } finally {
    await engine.close();
  }
}

try {
  const records = await ((await brokerRuntime()) ? throughKafka() : inMemory());
  const colour = process.stdout.isTTY && process.stdout.hasColors();
  const conditions = records.flatMap((record) => record.conditions).length;
  console.log(
    '\n' +
      records
        .map((record) => highlight(record, colour))
        .join('')
        .trimEnd(),
  );
  console.log(`\n${samples.length} reviews in, ${records.length} Avro records out, ${conditions} conditions.`);
  if (records.length !== samples.length) process.exitCode = 1;
} catch (error) {
  if (!interruption.signal.aborted) console.error(messageOf(error));
  process.exitCode = interruption.signal.aborted ? 130 : 1;
}
