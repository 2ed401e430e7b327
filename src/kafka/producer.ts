import { messageOf } from '../errors.js';
import { abortedBy } from '../stream/retry.js';
import { Interrupted, nameOf, sizeOf, type Message, type Partition } from '../stream/transport.js';
import { typeOf, type Client } from './client.js';
import { createErrorFromCode, type ProducerIdentity } from './kafkajs.js';
import { writeBatch } from './record-batch.js';
import { byTopic, produce } from './requests.js';

/** Under a broker's default limit of 1 MiB. A topic's lower limit is learnt from its first refusal. */
const BATCH_BYTES = 900_000;
const RECORD_OVERHEAD = 12;
const SEQUENCES = 2 ** 31;
const TOO_LARGE = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'];
/** Refusals of this producer or member, which a new one may not meet. kafkajs has no name for PRODUCER_FENCED. */
const FENCED = [
  ...['OUT_OF_ORDER_SEQUENCE_NUMBER', 'UNKNOWN_PRODUCER_ID', 'INVALID_PRODUCER_EPOCH', 'INVALID_PRODUCER_ID_MAPPING'],
  ...['INVALID_TXN_STATE', 'UNKNOWN_MEMBER_ID', 'ILLEGAL_GENERATION', 'KAFKAJS_UNKNOWN_ERROR_CODE'],
];

export interface Addressed extends Message, Partition {}

export interface Refusal<Sent> {
  message: Sent;
  /** A compacted topic takes no record without a key. */
  cause: 'too large' | 'no key';
}

export interface Producer {
  /**
   * Stores each message once, each partition's in order, on all in-sync replicas, and waits out any outage until
   * `signal` aborts. Resolves with those that their topic will never take. One call at a time, and none after a rejection.
   */
  send<Sent extends Addressed>(messages: Sent[], signal?: AbortSignal): Promise<Refusal<Sent>[]>;
}

export interface ProducerOptions {
  /** Of a transactional producer; otherwise an idempotent one is made on first use. */
  identity?: ProducerIdentity;
  /** Called before each write. It throws if the right to write has lapsed. */
  confirm?(): void;
}

export async function identify(client: Client, transactionalId: string | null, transactionTimeout: number) {
  const request = { transactionalId, transactionTimeout };
  const { producerId, producerEpoch } = await (transactionalId === null
    ? client.anywhere((broker) => broker.initProducerId(request))
    : client.coordinator('transaction', transactionalId, 'produce', (broker) => broker.initProducerId(request)));
  return { transactionalId, producerId: BigInt(producerId), producerEpoch };
}

/** Any other refusal is tried again in place: starting over would only repeat the other partitions' records. */
export function interruptIfFenced(error: unknown): never {
  throw FENCED.includes(typeOf(error) ?? '') ? new Interrupted(`Kafka refused a write: ${messageOf(error)}`) : error;
}

export function createProducer(client: Client, options: ProducerOptions = {}): Producer {
  let { identity } = options;
  const sequences = new Map<string, number>();
  const limits = new Map<string, number>();
  const gathering = new Map<
    string,
    { writes: (Partition & { batch: Buffer })[]; codes: Promise<Map<string, number>> }
  >();

  /** Writes for one leader that are asked for together travel in one request. */
  async function write(target: Partition, batch: Buffer): Promise<number> {
    const leader = await client.leaderOf(target);
    if (!gathering.has(leader)) {
      const writes: (Partition & { batch: Buffer })[] = [];
      const codes = new Promise((gathered) => process.nextTick(gathered)).then(async () => {
        gathering.delete(leader);
        const answers = await client.at(leader, 'produce', (broker) => {
          options.confirm?.();
          return produce(broker, identity!.transactionalId, writes);
        });
        return new Map(answers.map((answer) => [nameOf(answer), answer.errorCode]));
      });
      gathering.set(leader, { writes, codes });
    }
    const { writes, codes } = gathering.get(leader)!;
    writes.push({ topic: target.topic, partition: target.partition, batch });
    return (await codes).get(nameOf(target))!;
  }

  /** A retry repeats the same sequence number, so the broker drops it if the first try was stored after all. */
  async function store(messages: Addressed[], signal: AbortSignal): Promise<Refusal<unknown>['cause'] | undefined> {
    const target = messages[0]!;
    const sequence = sequences.get(nameOf(target)) ?? 0;
    const batch = writeBatch(messages, identity!, sequence);
    return client.persist('produce', signal, async () => {
      const code = await write(target, batch);
      if (code !== 0) {
        const error = createErrorFromCode(code);
        if (TOO_LARGE.includes(error.type)) return 'too large';
        if (error.type === 'INVALID_RECORD' && messages.some(({ key }) => key === null)) return 'no key';
        if (error.type !== 'DUPLICATE_SEQUENCE_NUMBER') interruptIfFenced(error);
      }
      sequences.set(nameOf(target), (sequence + messages.length) % SEQUENCES);
      return undefined;
    });
  }

  async function sendPartition<Sent extends Addressed>(messages: Sent[], signal: AbortSignal) {
    const refusals: Refusal<Sent>[] = [];
    const { topic } = messages[0]!;
    for (let rest = messages; rest.length > 0;) {
      const limit = limits.get(topic) ?? BATCH_BYTES;
      let [count, bytes] = [0, 0];
      for (const message of rest) {
        const size = sizeOf(message) + RECORD_OVERHEAD;
        if (count > 0 && bytes + size > limit) break;
        [count, bytes] = [count + 1, bytes + size];
      }
      const cause = await store(rest.slice(0, count), signal);
      if (cause === 'no key') {
        for (const message of rest) if (message.key === null) refusals.push({ message, cause });
        rest = rest.filter(({ key }) => key !== null);
      } else if (cause === 'too large' && count > 1) {
        limits.set(topic, bytes / 2);
      } else {
        if (cause) refusals.push({ message: rest[0]!, cause });
        rest = rest.slice(count);
      }
    }
    return refusals;
  }

  return {
    async send<Sent extends Addressed>(messages: Sent[], signal = abortedBy().signal) {
      if (messages.length === 0) return [];
      identity ??= await client.persist('produce', signal, () => identify(client, null, 0));
      const queues: Sent[][] = [];
      for (const { partitions: ofTopic } of byTopic(messages, (message) => message)) {
        const ofPartition: Sent[][] = [];
        for (const message of ofTopic) (ofPartition[message.partition] ??= []).push(message);
        ofPartition.forEach((queue) => queues.push(queue));
      }
      return (await Promise.all(queues.map((queue) => sendPartition(queue, signal)))).flat();
    },
  };
}
