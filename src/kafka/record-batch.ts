// Kafka's record batch: https://kafka.apache.org/documentation/#recordbatch. kafkajs's own reading of it lets aborted
// records through, loses the order of headers and cannot step over an emptied batch.
import { messageOf, UserError } from '../errors.js';
import { nameOf, type Fetched, type Header, type InputRecord, type Message } from '../stream/transport.js';
import { crc32c, Decoder, lookupCodec, type ProducerIdentity } from './kafkajs.js';
import type { FetchedBytes } from './requests.js';

/** Where each field of a batch's header starts. */
const AT = {
  ...{ baseOffset: 0, length: 8, leaderEpoch: 12, magic: 16, crc: 17, attributes: 21, lastOffsetDelta: 23 },
  ...{ baseTime: 27, maxTime: 35, producerId: 43, producerEpoch: 51, baseSequence: 53, count: 57, records: 61 },
};
const [CODEC, APPEND_TIME, TRANSACTIONAL, CONTROL] = [0x07, 0x08, 0x10, 0x20];
const MAGIC = 2;
/** A stretch ends after this many bytes of records, so that a well-compressed fetch is not unpacked all at once. */
const STRETCH_BYTES = 128 * 1024;
const NO_HEADERS: Header[] = [];

/** The committed records at `from` and after, as Java's consumer sees them under `read_committed`. */
export async function* readBatches(fetched: FetchedBytes, from: number): AsyncGenerator<Fetched> {
  const { topic, partition } = fetched;
  const upcoming = fetched.aborted.toSorted((one, other) => other.firstOffset - one.firstOffset);
  const aborting = new Set<bigint>();
  let [records, bytes, offset] = [[] as InputRecord[], 0, from];

  for (let rest = fetched.batches ?? Buffer.alloc(0); rest.length > AT.magic;) {
    const size = AT.leaderEpoch + rest.readInt32BE(AT.length);
    if (size > rest.length) break;
    const batch = rest.subarray(0, size);
    rest = rest.subarray(size);
    const base = Number(batch.readBigInt64BE(AT.baseOffset));
    if (batch[AT.magic] !== MAGIC) {
      throw new UserError(
        `${nameOf(fetched)} has records from before Kafka 0.11 at offset ${base}. Use a later --from.`,
      );
    }
    const attributes = batch.readInt16BE(AT.attributes);
    const last = base + batch.readInt32BE(AT.lastOffsetDelta);
    offset = Math.max(offset, last + 1);

    if (attributes & TRANSACTIONAL) {
      const producerId = batch.readBigInt64BE(AT.producerId);
      while (upcoming.length > 0 && upcoming.at(-1)!.firstOffset <= last) aborting.add(upcoming.pop()!.producerId);
      // A producer has one transaction at a time, so its next marker ends it.
      if (attributes & CONTROL) aborting.delete(producerId);
      if (aborting.has(producerId)) continue;
    }
    const count = batch.readInt32BE(AT.count);
    if (attributes & CONTROL || count === 0) continue;

    const stored = batch.subarray(AT.records);
    const body = new Decoder(attributes & CODEC ? await unpack(stored, attributes & CODEC, fetched, base) : stored);
    const baseTime = Number(batch.readBigInt64BE(attributes & APPEND_TIME ? AT.maxTime : AT.baseTime));
    for (let index = 0; index < count; index++) {
      const length = body.readVarInt();
      body.offset++; // attributes
      const delay = body.readVarLong().toNumber();
      const at = base + body.readVarInt();
      const [key, value, headers] = [body.readVarIntBytes(), body.readVarIntBytes(), readHeaders(body)];
      if (at < from) continue;
      if (bytes >= STRETCH_BYTES) {
        yield { records, next: { topic, partition, offset: at } };
        [records, bytes] = [[], 0];
      }
      const timestamp = attributes & APPEND_TIME ? baseTime : baseTime + delay;
      records.push({ key, value, headers, topic, partition, offset: at, timestamp });
      bytes += length;
    }
  }
  if (offset > from) yield { records, next: { topic, partition, offset } };
}

function readHeaders(body: Decoder): Header[] {
  const length = body.readVarInt();
  if (length <= 0) return NO_HEADERS;
  return Array.from({ length }, () => ({ name: body.readVarIntString(), value: body.readVarIntBytes() }));
}

async function unpack(stored: Buffer, codec: number, fetched: FetchedBytes, offset: number): Promise<Buffer> {
  try {
    return await lookupCodec(codec)!.decompress(stored);
  } catch (error) {
    throw new UserError(`The batch at ${nameOf(fetched)}:${offset} cannot be decompressed: ${messageOf(error)}`);
  }
}

const sizeOfVarInt = (value: number) => (value < 64 ? 1 : Math.ceil((33 - Math.clz32(value)) / 7));
const sizeOfBytes = (length = -1) => sizeOfVarInt(length) + Math.max(length, 0);

function sizeOfRecord({ key, value, headers }: Message, index: number): number {
  let size = 2 + sizeOfVarInt(index) + sizeOfBytes(key?.length) + sizeOfBytes(value?.length);
  for (const header of headers) size += sizeOfBytes(Buffer.byteLength(header.name)) + sizeOfBytes(header.value?.length);
  return size + sizeOfVarInt(headers.length);
}

/** One uncompressed batch, stamped with the time now, in one allocation. */
export function writeBatch(messages: Message[], producer: ProducerIdentity, sequence: number): Buffer {
  const sizes = messages.map(sizeOfRecord);
  const batch = Buffer.allocUnsafe(sizes.reduce((total, size) => total + sizeOfBytes(size), AT.records));
  let at = AT.records;
  const writeVarInt = (value: number) => {
    let rest = (value << 1) ^ (value >> 31);
    for (; rest > 0x7f; rest >>>= 7) batch[at++] = (rest & 0x7f) | 0x80;
    batch[at++] = rest;
  };
  const writeBytes = (bytes: Buffer | null) => {
    writeVarInt(bytes?.length ?? -1);
    if (bytes) batch.set(bytes, at);
    at += bytes?.length ?? 0;
  };

  messages.forEach(({ key, value, headers }, index) => {
    writeVarInt(sizes[index]!);
    at = batch.writeInt16BE(0, at); // attributes, and no delay after the batch's time
    writeVarInt(index);
    writeBytes(key);
    writeBytes(value);
    writeVarInt(headers.length);
    for (const header of headers) {
      writeBytes(Buffer.from(header.name));
      writeBytes(header.value);
    }
  });

  const now = BigInt(Date.now());
  batch.writeBigInt64BE(0n, AT.baseOffset);
  batch.writeInt32BE(batch.length - AT.leaderEpoch, AT.length);
  batch.writeInt32BE(-1, AT.leaderEpoch);
  batch[AT.magic] = MAGIC;
  batch.writeInt16BE(producer.transactionalId === null ? 0 : TRANSACTIONAL, AT.attributes);
  batch.writeInt32BE(messages.length - 1, AT.lastOffsetDelta);
  batch.writeBigInt64BE(now, AT.baseTime);
  batch.writeBigInt64BE(now, AT.maxTime);
  batch.writeBigInt64BE(producer.producerId, AT.producerId);
  batch.writeInt16BE(producer.producerEpoch, AT.producerEpoch);
  batch.writeInt32BE(sequence, AT.baseSequence);
  batch.writeInt32BE(messages.length, AT.count);
  batch.writeUInt32BE(crc32c(batch.subarray(AT.attributes)), AT.crc);
  return batch;
}
