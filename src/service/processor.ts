import type { EncodedBatch, Engine } from '../engine/engine.js';
import { messageOf } from '../errors.js';
import type { Decoded, MessageDecoder } from '../records/message-decoder.js';
import type { Framer } from '../records/output-framing.js';
import type { Review } from '../records/review.js';
import type { DeadLetter, Header, InputRecord, Output, Results } from '../stream/transport.js';

/** Headers that say how the input was encoded, which would be false of the output. */
const ENCODING_HEADER =
  /^(content[-_]?(type|encoding)|apicurio\.value\..*|__value_schema_id|__TypeId__|value\.schema\.version\.id|ce_dataschema)$/i;

export interface Annotated extends Output {
  /** Null for a tombstone. */
  summary: EncodedBatch['summaries'][number] | null;
}

export interface Processing {
  decode: MessageDecoder;
  engine: Engine;
  frame: Framer;
}

export type Stage = 'queue' | 'decode' | 'annotate' | 'encode' | 'deliver';

/** Like the decoder, it is a promise only while a schema is fetched. */
export function decodeRecord(decode: MessageDecoder, record: InputRecord): Decoded | Promise<Decoded> {
  const { topic, partition, offset, timestamp } = record;
  const decoded = decode(record.key, record.value, { topic, partition, offset, timestamp });
  if (!(decoded instanceof Promise)) return decoded;
  // A registry that fails at start-up is the user's to put right. From then on it is an outage, to be waited out.
  return decoded.catch((cause: unknown) => Promise.reject(new Error(messageOf(cause), { cause })));
}

const carriedOver = (headers: Header[]) =>
  headers.length === 0 ? headers : headers.filter(({ name }) => !ENCODING_HEADER.test(name));

/** Gives each record its output or its dead letter. It rejects, with no effect, if the registry or a worker fails. */
export function createProcessor(
  { decode, engine, frame }: Processing,
  onStage?: (stage: Stage, seconds: number) => void,
) {
  return async (records: InputRecord[]): Promise<Results<Annotated>> => {
    const began = performance.now();
    const outputs: Annotated[] = [];
    const deadLetters: DeadLetter[] = [];
    const reviews: Review[] = [];
    const awaited: Annotated[] = [];
    for (const input of records) {
      let decoded = decodeRecord(decode, input);
      if (decoded instanceof Promise) decoded = await decoded;
      if (decoded.outcome === 'unreadable') {
        deadLetters.push({ input, reason: decoded.reason, message: decoded.message });
        continue;
      }
      const output = { input, value: null, headers: carriedOver(input.headers), summary: null };
      outputs.push(output);
      if (decoded.outcome === 'tombstone') continue;
      reviews.push(decoded.review);
      awaited.push(output);
    }
    onStage?.('decode', (performance.now() - began) / 1000);

    if (reviews.length > 0) {
      const { records: bodies, summaries, seconds } = await engine.encode(reviews, 'avro');
      awaited.forEach((output, index) => {
        output.value = frame(bodies[index]!);
        output.summary = summaries[index]!;
      });
      onStage?.('annotate', seconds.annotate);
      onStage?.('encode', seconds.encode);
    }
    return { outputs, deadLetters };
  };
}
