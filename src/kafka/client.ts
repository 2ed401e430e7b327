import type { Socket } from 'node:net';
import kafkajs, { type ISocketFactory } from 'kafkajs';
import { UserError } from '../errors.js';
import { persist, type OnRetry } from '../stream/retry.js';
import { nameOf, type Partition } from '../stream/transport.js';
import { registerCodecs } from './codecs.js';
import { kafkaCredentials, type CredentialOptions } from './credentials.js';
import { createBroker, defaultSocketFactory, type Broker } from './kafkajs.js';
import { check, metadata } from './requests.js';

const TIMEOUTS = { connectionTimeout: 8_000, requestTimeout: 15_000 };
const METADATA_AGE_MS = { usual: 30_000, afterFailure: 100 };
const COORDINATOR_TYPES = { group: 0, transaction: 1 };
/** Answers that only mean "not yet". They are reported if they go on for long. */
const ROUTINE = ['CONCURRENT_TRANSACTIONS', 'UNSTABLE_OFFSET_COMMIT', 'REBALANCE_IN_PROGRESS'];
const ROUTINE_MS = 5_000;
const ACL_ADVICE = 'Grant the ACLs in docs/operations.md.';
/** Answers that no waiting will change. */
const ADVICE: Record<string, string | undefined> = {
  TOPIC_AUTHORIZATION_FAILED: `access to a topic is denied. ${ACL_ADVICE}`,
  GROUP_AUTHORIZATION_FAILED: `access to the group is denied. Check --group. ${ACL_ADVICE}`,
  CLUSTER_AUTHORIZATION_FAILED: `idempotent writes are denied. ${ACL_ADVICE}`,
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: `transactional ids that start with the group's name are denied. ${ACL_ADVICE}`,
  INCONSISTENT_GROUP_PROTOCOL: 'another application uses this group. Choose another --group.',
  INVALID_GROUP_ID: 'the name of the group is not valid. Choose another --group.',
  INVALID_SESSION_TIMEOUT: "--session-timeout-ms is outside the broker's group.min and group.max.session.timeout.ms.",
  INVALID_TRANSACTION_TIMEOUT: "--session-timeout-ms is above the broker's transaction.max.timeout.ms.",
};

export interface ClientOptions extends CredentialOptions {
  brokers: string[];
  clientId?: string;
}

/**
 * A broker answers one connection's requests in turn, so those that can block have connections of their own. kafkajs
 * gives fetches a second one.
 */
type Lane = 'main' | 'produce' | 'group';
type Use<Value> = (broker: Broker) => Promise<Value>;

/** Connections to a cluster, and its map. Each method makes one attempt; wrap it in `persist`. */
export interface Client {
  at<Value>(address: string, lane: Lane, use: Use<Value>): Promise<Value>;
  anywhere<Value>(use: Use<Value>): Promise<Value>;
  coordinator<Value>(type: keyof typeof COORDINATOR_TYPES, id: string, lane: Lane, use: Use<Value>): Promise<Value>;
  partitionsOf(topic: string): Promise<Partition[]>;
  leaderOf(partition: Partition): Promise<string>;
  /** Has leaders and coordinators looked up again. */
  forget(): void;
  /** Repeats `attempt` until it succeeds, `signal` aborts, or it fails in a way that the user must put right. */
  persist<Value>(step: string, signal: AbortSignal, attempt: () => Promise<Value>): Promise<Value>;
  close(): void;
}

/** The protocol's name for the error that a broker answered with, if it did. */
export const typeOf = (error: unknown): string | undefined =>
  error instanceof kafkajs.KafkaJSProtocolError ? error.type : undefined;

export function createClient(options: ClientOptions, onRetry: OnRetry = () => {}): Client {
  registerCodecs();
  const config = { ...kafkaCredentials(options), ...TIMEOUTS, clientId: options.clientId ?? 'proviso' };
  const connections = new Map<string, { broker: Promise<Broker>; drop(): void }>();
  const lookups = new Map<string, { since: number; expiry: number; found: Promise<unknown> }>();
  let known = options.brokers;
  let closed = false;

  // kafkajs reconnects with the last socket's half-read answer still in its buffer, and keeps a silent socket for
  // ever, so a connection that has failed is never used again.
  function connect(address: string, key: string) {
    const sockets: Socket[] = [];
    const drop = () => {
      if (connections.get(key) === connection) connections.delete(key);
      for (const socket of sockets) socket.destroy(new Error('closed'));
    };
    const socketFactory: ISocketFactory = (target) => {
      if (sockets.some((socket) => socket.destroyed)) throw new Error('closed');
      const socket = defaultSocketFactory(target).setNoDelay(true).on('close', drop);
      sockets.push(socket);
      return socket;
    };
    const colon = address.lastIndexOf(':');
    const [host, port] = [address.slice(0, colon).replace(/^\[|\]$/g, ''), Number(address.slice(colon + 1))];
    const broker = createBroker({ ...config, host, port, socketFactory });
    const connection = { broker: broker.connect().then(() => broker), drop };
    connections.set(key, connection);
    return connection;
  }

  function lookUp<Value>(key: string, find: () => Promise<Value>): Promise<Value> {
    const now = performance.now();
    if (!(now < (lookups.get(key)?.expiry ?? 0))) {
      const found = find();
      lookups.set(key, { since: now, expiry: now + METADATA_AGE_MS.usual, found });
      found.catch(() => lookups.delete(key));
    }
    return lookups.get(key)!.found as Promise<Value>;
  }

  const leadersOf = (topic: string) =>
    lookUp(`topic ${topic}`, async () => {
      const { brokers, topicMetadata } = await client.anywhere((broker) => metadata(broker, topic));
      const addresses = new Map(brokers.map(({ nodeId, host, port }) => [nodeId, `${host}:${port}`]));
      known = [...new Set([known[0]!, ...addresses.values(), ...options.brokers])];
      check(topicMetadata[0]!.topicErrorCode);
      const partitions = topicMetadata[0]!.partitionMetadata.toSorted((a, b) => a.partitionId - b.partitionId);
      return partitions.map(({ leader }) => addresses.get(leader));
    });

  const client: Client = {
    async at(address, lane, use) {
      if (closed) throw new Error('The client is closed.');
      const key = `${lane} ${address}`;
      const connection = connections.get(key) ?? connect(address, key);
      let broker;
      try {
        return await use((broker = await connection.broker));
      } catch (error) {
        if (!broker || typeOf(error) === undefined) connection.drop();
        throw error;
      }
    },
    async anywhere(use) {
      let failure: unknown;
      for (const address of known) {
        try {
          return await client.at(address, 'main', use);
        } catch (error) {
          known = [...known.filter((other) => other !== address), address];
          if (typeOf(error) !== undefined) throw error;
          failure = error;
        }
      }
      throw failure;
    },
    async coordinator(type, groupId, lane, use) {
      const request = { groupId, coordinatorType: COORDINATOR_TYPES[type] };
      const find = () => client.anywhere((broker) => broker.findGroupCoordinator(request));
      const { host, port } = (await lookUp(`${type} ${groupId}`, find)).coordinator;
      return client.at(`${host}:${port}`, lane, use);
    },
    partitionsOf: async (topic) => (await leadersOf(topic)).map((_, partition) => ({ topic, partition })),
    async leaderOf(partition) {
      const leader = (await leadersOf(partition.topic))[partition.partition];
      if (leader === undefined) throw new Error(`${nameOf(partition)} has no leader.`);
      return leader;
    },
    forget() {
      for (const lookup of lookups.values()) lookup.expiry = lookup.since + METADATA_AGE_MS.afterFailure;
    },
    persist(step, signal, attempt) {
      const began = performance.now();
      return persist(attempt, signal, (error) => {
        const type = typeOf(error) ?? '';
        if (ADVICE[type]) throw new UserError(`Kafka refused to ${step}: ${ADVICE[type]}`);
        if (ROUTINE.includes(type) && performance.now() - began < ROUTINE_MS) return;
        client.forget();
        onRetry(step, error);
      });
    },
    close() {
      closed = true;
      for (const connection of connections.values()) connection.drop();
    },
  };
  return client;
}
