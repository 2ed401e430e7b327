// The layer of kafkajs that Proviso stands on: its connections, authentication and requests. Its consumer and producer
// lose records and leak aborted ones (docs/delivery.md), and this layer is not exported, so the version is pinned and
// every reach inside the package is in this file.
import { createRequire } from 'node:module';
import type { Broker as PublicBroker, ISocketFactory, KafkaConfig, KafkaJSProtocolError, Logger } from 'kafkajs';

const require = createRequire(import.meta.url);
const inside = <Module>(path: string) => require(`kafkajs/src/${path}`) as Module;

export interface Encoder {
  readonly buffer: Buffer;
  writeInt16(value: number): this;
  writeInt32(value: number): this;
  writeInt64(value: number | bigint): this;
  writeUVarInt(value: number): this;
  writeBoolean(value: boolean): this;
  writeString(value: string | null): this;
  writeUVarIntString(value: string | null): this;
  writeBytes(value: Buffer): this;
}

export interface Decoder {
  offset: number;
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readVarInt(): number;
  readVarLong(): { toNumber(): number };
  readString(): string;
  readVarIntString(): string;
  readUVarIntString(): string | null;
  readBytes(): Buffer | null;
  readVarIntBytes(): Buffer | null;
  readArray<Item>(read: () => Item): Item[];
  readUVarIntArray<Item>(read: () => Item): Item[] | null;
  readTaggedFields(): unknown;
}

export interface Exchange<Response> {
  request: { apiKey: number; apiVersion: number; apiName: string; encode(): Encoder | Promise<Encoder> };
  response: { decode(payload: Buffer): Response | Promise<Response>; parse(decoded: Response): Response };
}

export interface Membership {
  groupId: string;
  memberId: string;
  groupGenerationId: number;
}

export interface ProducerIdentity {
  transactionalId: string | null;
  producerId: bigint;
  producerEpoch: number;
}

export type ByTopic<Entry> = { topic: string; partitions: Entry[] }[];
type Address = { host: string; port: number };

export interface Broker extends Pick<PublicBroker, 'connect' | 'offsetCommit'> {
  versions: Record<number, { maxVersion: number } | undefined>;
  connectionPool: { send<Response>(exchange: Exchange<Response>): Promise<Response> };
  findGroupCoordinator(request: { groupId: string; coordinatorType: number }): Promise<{ coordinator: Address }>;
  joinGroup(request: {
    groupId: string;
    memberId: string;
    sessionTimeout: number;
    rebalanceTimeout: number;
    groupProtocols: { name: string; metadata: Buffer }[];
  }): Promise<{
    generationId: number;
    leaderId: string;
    memberId: string;
    members: { memberId: string; memberMetadata: Buffer }[];
  }>;
  syncGroup(request: {
    groupId: string;
    memberId: string;
    generationId: number;
    groupAssignment: { memberId: string; memberAssignment: Buffer }[];
  }): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: Membership): Promise<unknown>;
  leaveGroup(request: { groupId: string; memberId: string }): Promise<unknown>;
  listOffsets(request: {
    isolationLevel: number;
    topics: ByTopic<{ partition: number; timestamp: number }>;
  }): Promise<{ responses: ByTopic<{ partition: number; offset: string }> }>;
  describeConfigs(request: {
    resources: { type: number; name: string; configNames: string[] }[];
  }): Promise<{ resources: { configEntries: { configValue: string }[] }[] }>;
  initProducerId(request: {
    transactionalId: string | null;
    transactionTimeout: number;
  }): Promise<{ producerId: string; producerEpoch: number }>;
  addPartitionsToTxn(request: ProducerIdentity & { topics: ByTopic<number> }): Promise<unknown>;
  addOffsetsToTxn(request: ProducerIdentity & { groupId: string }): Promise<unknown>;
  endTxn(request: ProducerIdentity & { transactionResult: boolean }): Promise<unknown>;
}

export const Encoder = inside<new (initialSize?: number) => Encoder>('protocol/encoder');
export const Decoder = inside<new (buffer: Buffer) => Decoder>('protocol/decoder');
export const crc32c = inside<(bytes: Buffer) => number>('protocol/recordBatch/crc32C');
export const { createErrorFromCode } = inside<{ createErrorFromCode: (code: number) => KafkaJSProtocolError }>(
  'protocol/error',
);
export const { lookupCodec } = inside<{
  lookupCodec: (type: number) => { decompress(compressed: Buffer): Buffer | Promise<Buffer> } | null;
}>('protocol/message/compression');

/** One version of one of kafkajs's requests. */
export function exchangeOf<Response>(api: 'fetch' | 'metadata' | 'produce', version: number) {
  type Definition = { protocol(choice: { version: number }): (fields: object) => Exchange<Response> };
  return inside<Definition>(`protocol/requests/${api}`).protocol({ version });
}

// kafkajs arms this timer even with nothing queued, with a negative delay, so each idle connection wakes every
// millisecond.
interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}
const requestQueue = inside<{ prototype: RequestQueue }>('network/requestQueue').prototype;
const { scheduleCheckPendingRequests } = requestQueue;
requestQueue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

export const defaultSocketFactory = inside<() => ISocketFactory>('network/socketFactory')();
const ConnectionPool = inside<new (options: object) => unknown>('network/connectionPool');
const Broker = inside<new (options: object) => Broker>('broker');
const ignore = () => {};
// Failures are logged once, by whoever retries them. kafkajs's own debug lines would hold review text.
const logger: Logger = {
  ...{ info: ignore, error: ignore, warn: ignore, debug: ignore, setLogLevel: ignore },
  namespace: () => logger,
};

export function createBroker(options: Address & Omit<KafkaConfig, 'brokers'>): Broker {
  return new Broker({ connectionPool: new ConnectionPool({ ...options, logger }), logger });
}
