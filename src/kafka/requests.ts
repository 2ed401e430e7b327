// The requests that kafkajs lacks, or whose answers it reduces to the first error. The layouts are those of
// https://kafka.apache.org/protocol, at versions that Kafka 2.5 to 4 all accept.
import type { Partition, Position } from '../stream/transport.js';
import { createErrorFromCode, Decoder, Encoder, exchangeOf } from './kafkajs.js';
import type { Broker, ByTopic, Exchange, Membership, ProducerIdentity } from './kafkajs.js';

export const READ_COMMITTED = 1;
export const OFFSET_FETCH = { apiKey: 9, apiVersion: 7, apiName: 'OffsetFetch' };
const TXN_OFFSET_COMMIT = { apiKey: 28, apiVersion: 3, apiName: 'TxnOffsetCommit' };
const ALL_REPLICAS = -1;
const PRODUCE_TIMEOUT_MS = 10_000;

export function byTopic<Item extends Partition, Entry>(items: Item[], entryOf: (item: Item) => Entry): ByTopic<Entry> {
  const topics = new Map<string, Entry[]>();
  for (const item of items) {
    if (!topics.has(item.topic)) topics.set(item.topic, []);
    topics.get(item.topic)!.push(entryOf(item));
  }
  return [...topics].map(([topic, partitions]) => ({ topic, partitions }));
}

/** An offset to commit, with what Kafka calls its metadata. */
export type NotedPosition = Position & { note?: string };

export function check(errorCode: number): void {
  if (errorCode !== 0) throw createErrorFromCode(errorCode);
}

function send<Response>(
  broker: Broker,
  request: Exchange<unknown>['request'],
  decode: Exchange<Response>['response']['decode'],
): Promise<Response> {
  return broker.connectionPool.send({ request, response: { decode, parse: (decoded) => decoded } });
}

export interface Metadata {
  brokers: { nodeId: number; host: string; port: number }[];
  topicMetadata: { topicErrorCode: number; partitionMetadata: { partitionId: number; leader: number }[] }[];
}

/** One partition without a leader does not hide the leaders of the others. */
export function metadata(broker: Broker, topic: string): Promise<Metadata> {
  const { request, response } = exchangeOf<Metadata>('metadata', 6)({ topics: [topic], allowAutoTopicCreation: false });
  return send(broker, request, (payload) => response.decode(payload));
}

export interface FetchedBytes extends Partition {
  errorCode: number;
  aborted: { producerId: bigint; firstOffset: number }[];
  /** Record batches, the last perhaps cut short. */
  batches: Buffer | null;
}

export interface FetchLimits {
  maxWaitTime: number;
  maxBytes: number;
  maxPartitionBytes: number;
}

export async function fetch(broker: Broker, from: Position[], limits: FetchLimits): Promise<FetchedBytes[]> {
  const maxBytes = limits.maxPartitionBytes;
  const topics = byTopic(from, ({ partition, offset }) => ({ partition, fetchOffset: offset, maxBytes }));
  const { request } = exchangeOf('fetch', 10)({ ...limits, minBytes: 1, isolationLevel: READ_COMMITTED, topics });
  const { answers } = await send(broker, request, (payload) => {
    const body = new Decoder(payload);
    const clientSideThrottleTime = body.readInt32();
    check(body.readInt16());
    body.offset += 4; // session id
    const answers = body.readArray(() => {
      const topic = body.readString();
      return body.readArray(() => {
        const [partition, errorCode] = [body.readInt32(), body.readInt16()];
        body.offset += 24; // high watermark, last stable offset, log start offset
        const aborted = body.readArray(() => ({ producerId: body.readInt64(), firstOffset: Number(body.readInt64()) }));
        return { topic, partition, errorCode, aborted, batches: body.readBytes() };
      });
    });
    return { answers, clientSideThrottleTime };
  });
  return answers.flat();
}

/** Writes one encoded record batch to each partition, and gives each partition's own outcome. */
export async function produce(
  broker: Broker,
  transactionalId: string | null,
  writes: (Partition & { batch: Buffer })[],
): Promise<(Partition & { errorCode: number })[]> {
  type Answer = { topics: { topicName: string; partitions: { partition: number; errorCode: number }[] }[] };
  const { request, response } = exchangeOf<Answer>('produce', 7)({ topicData: [] });
  const encode = () => {
    const topics = byTopic(writes, (write) => write);
    const body = new Encoder(writes.reduce((size, { batch }) => size + batch.length + 8, 256));
    body.writeString(transactionalId).writeInt16(ALL_REPLICAS).writeInt32(PRODUCE_TIMEOUT_MS).writeInt32(topics.length);
    for (const { topic, partitions } of topics) {
      body.writeString(topic).writeInt32(partitions.length);
      for (const { partition, batch } of partitions) body.writeInt32(partition).writeBytes(batch);
    }
    return body;
  };
  const { apiKey, apiVersion, apiName } = request;
  const { topics } = await send(broker, { apiKey, apiVersion, apiName, encode }, (payload) => response.decode(payload));
  return topics.flatMap(({ topicName, partitions }) => partitions.map((answer) => ({ topic: topicName, ...answer })));
}

// The two requests below are "flexible": lengths are varints, and each header and structure ends in tagged fields.
const NO_TAGS = 0;

function writeTopics<Item extends Partition>(body: Encoder, items: Item[], write: (item: Item) => void): void {
  const topics = byTopic(items, (item) => item);
  body.writeUVarInt(topics.length + 1);
  for (const { topic, partitions } of topics) {
    body.writeUVarIntString(topic).writeUVarInt(partitions.length + 1);
    partitions.forEach(write);
    body.writeUVarInt(NO_TAGS);
  }
}

function readTopics<Entry>(body: Decoder, read: (topic: string) => Entry): Entry[] {
  const readArray = <Item>(readItem: () => Item) =>
    body.readUVarIntArray(() => [readItem(), body.readTaggedFields()][0] as Item) ?? [];
  body.readTaggedFields();
  body.offset += 4; // throttle time
  return readArray(() => {
    const topic = body.readUVarIntString()!;
    return readArray(() => read(topic));
  }).flat();
}

/**
 * A group's offsets; -1 where it has none. With `stable`, it fails with UNSTABLE_OFFSET_COMMIT while an open
 * transaction holds one of them (KIP-447).
 */
export function offsetFetch(broker: Broker, groupId: string, partitions: Partition[], stable: boolean) {
  const encode = () => {
    const body = new Encoder().writeUVarInt(NO_TAGS).writeUVarIntString(groupId);
    writeTopics(body, partitions, ({ partition }) => body.writeInt32(partition));
    return body.writeBoolean(stable).writeUVarInt(NO_TAGS);
  };
  return send(broker, { ...OFFSET_FETCH, encode }, (payload) => {
    const body = new Decoder(payload);
    const offsets = readTopics(body, (topic) => {
      const [partition, offset] = [body.readInt32(), Number(body.readInt64())];
      body.offset += 4; // leader epoch
      const note = body.readUVarIntString();
      check(body.readInt16());
      return { topic, partition, offset, note };
    });
    check(body.readInt16());
    return offsets;
  });
}

/** Adds offsets to a transaction. The broker refuses them from a member of an earlier generation (KIP-447). */
export function txnOffsetCommit(broker: Broker, producer: ProducerIdentity, member: Membership, next: NotedPosition[]) {
  const encode = () => {
    const body = new Encoder().writeUVarInt(NO_TAGS);
    body.writeUVarIntString(producer.transactionalId).writeUVarIntString(member.groupId);
    body.writeInt64(producer.producerId).writeInt16(producer.producerEpoch);
    body.writeInt32(member.groupGenerationId).writeUVarIntString(member.memberId).writeUVarIntString(null);
    writeTopics(body, next, ({ partition, offset, note = null }) =>
      body.writeInt32(partition).writeInt64(offset).writeInt32(-1).writeUVarIntString(note).writeUVarInt(NO_TAGS),
    );
    return body.writeUVarInt(NO_TAGS);
  };
  return send(broker, { ...TXN_OFFSET_COMMIT, encode }, (payload) => {
    const body = new Decoder(payload);
    return readTopics(body, () => {
      body.offset += 4; // partition
      check(body.readInt16());
    });
  });
}
