// What the pool and its workers say to each other.
import { UserError } from '../errors.js';
import type { ModelInfo } from '../mining/annotation.js';
import type { AnnotatedReview, Review } from '../records/review.js';
import type { EncodedBatch } from './engine.js';

/** An `EncodedBatch` whose records lie end to end in one buffer, which is handed over without a copy. */
export interface PackedBatch extends Omit<EncodedBatch, 'records'> {
  bytes: ArrayBuffer;
  lengths: number[];
}

export interface Tasks {
  describe: () => Promise<ModelInfo>;
  annotate: (reviews: Review[], threshold?: number) => Promise<AnnotatedReview[]>;
  encode: (reviews: Review[], format: 'avro' | 'json') => Promise<PackedBatch>;
}

export interface Task<Name extends keyof Tasks = keyof Tasks> {
  name: Name;
  args: Parameters<Tasks[Name]>;
}

/** An error loses its class between threads, so a user's mistake travels as a value. */
export type Reply<Value> = { value: Value } | { mistake: string };

export async function toReply<Value>(work: Promise<Value>): Promise<Reply<Value>> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof UserError) return { mistake: error.message };
    throw error;
  }
}

export function fromReply<Value>(reply: Reply<Value>): Value {
  if ('mistake' in reply) throw new UserError(reply.mistake);
  return reply.value;
}

export function pack(records: Buffer[]): Pick<PackedBatch, 'bytes' | 'lengths'> {
  const lengths = records.map((record) => record.length);
  const bytes = new Uint8Array(lengths.reduce((sum, length) => sum + length, 0));
  let offset = 0;
  for (const record of records) {
    bytes.set(record, offset);
    offset += record.length;
  }
  return { bytes: bytes.buffer, lengths };
}

export function unpack({ bytes, lengths, ...rest }: PackedBatch): EncodedBatch {
  let offset = 0;
  const records = lengths.map((length) => Buffer.from(bytes, (offset += length) - length, length));
  return { records, ...rest };
}
