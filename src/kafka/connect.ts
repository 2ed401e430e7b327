import kafkajs from 'kafkajs';
import { messageOf, UserError } from '../errors.js';
import { persist, type OnRetry } from '../stream/retry.js';
import type { Partition } from '../stream/transport.js';
import { createClient, typeOf, type Client, type ClientOptions } from './client.js';
import { credentialProblem } from './credentials.js';
import { OFFSET_FETCH } from './requests.js';

/** Long enough for a topic that has just been made, or a broker that is just starting. */
const PATIENCE_MS = { broker: 5_000, topic: 2_000 };

/** Tries for a short while, then throws the last failure. */
async function briefly<Value>(ms: number, attempt: () => Promise<Value>): Promise<Value> {
  let last: unknown;
  let expired = false;
  const timer = setTimeout(() => (expired = true), ms);
  const giveUp = new AbortController();
  try {
    return await persist(attempt, giveUp.signal, (error) => {
      last = error;
      if (expired || credentialProblem(error) || typeOf(error)?.includes('AUTHORIZATION')) giveUp.abort(last);
    });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * A client that has reached the cluster and found the topics, which are listed under the option that names them.
 * Anything else is a `UserError`.
 */
export async function connect(options: ClientOptions, topics: Record<string, string[]>, onRetry?: OnRetry) {
  const malformed = options.brokers.find((address) => !/^[^/\s]+:\d{1,5}$/.test(address));
  if (malformed !== undefined || options.brokers.length === 0) {
    throw new UserError(`--brokers takes HOST:PORT, with commas between several; "${malformed ?? ''}" is not that.`);
  }
  const client = createClient(options, onRetry);
  try {
    await reach(client, options.brokers);
    for (const [option, names] of Object.entries(topics)) for (const name of names) await find(client, name, option);
    for (const name of Object.values(topics).flat().slice(0, 1)) await reachLeader(client, name);
    return client;
  } catch (error) {
    client.close();
    throw error;
  }
}

async function reach(client: Client, brokers: string[]): Promise<void> {
  const ask = () => client.anywhere((broker) => Promise.resolve(broker.versions));
  const versions = await briefly(PATIENCE_MS.broker, ask).catch((error: unknown) => {
    const silent = /closed|timed out|ECONNRESET/i.test(messageOf(error));
    const advice = silent
      ? 'Check --brokers; if the listener needs it, set --tls or --sasl-mechanism.'
      : 'Check --brokers.';
    throw new UserError(
      credentialProblem(error) ?? `Kafka cannot be reached at ${brokers.join(', ')} (${messageOf(error)}). ${advice}`,
    );
  });
  if ((versions[OFFSET_FETCH.apiKey]?.maxVersion ?? 0) < OFFSET_FETCH.apiVersion) {
    throw new UserError(`The broker at ${brokers.join(', ')} is too old: Proviso needs Kafka 2.5 or later.`);
  }
}

async function find(client: Client, topic: string, option: string): Promise<void> {
  await briefly(PATIENCE_MS.topic, () => client.partitionsOf(topic)).catch((error: unknown) => {
    const problems: Record<string, string> = {
      UNKNOWN_TOPIC_OR_PARTITION: `The topic "${topic}" does not exist. Create it, or correct ${option}.`,
      INVALID_TOPIC_EXCEPTION: `"${topic}" is not a valid name for a topic. Correct ${option}.`,
      TOPIC_AUTHORIZATION_FAILED: `Access to the topic "${topic}" (${option}) is denied. See the ACLs in docs/operations.md.`,
    };
    throw new UserError(
      problems[typeOf(error) ?? ''] ??
        `Kafka would not describe the topic "${topic}" (${messageOf(error)}). If the listener needs a login, set --sasl-mechanism.`,
    );
  });
}

/** The first broker can answer while the addresses that it gives for the cluster, its own too, lead nowhere. */
async function reachLeader(client: Client, topic: string): Promise<void> {
  async function ask() {
    client.forget();
    const partitions = await client.partitionsOf(topic);
    const reach = async (partition: Partition) =>
      client.at(await client.leaderOf(partition), 'main', () => Promise.resolve());
    await Promise.any(partitions.map(reach)).catch(({ errors: [error] }: AggregateError) => {
      throw error;
    });
  }
  await briefly(PATIENCE_MS.broker, ask).catch((error: unknown) => {
    throw new UserError(
      credentialProblem(error) ??
        `No leader of "${topic}" can be reached (${messageOf(error)}). Check the brokers' advertised.listeners.`,
    );
  });
}

/** Undefined if that cannot be learnt: it takes an ACL that nothing else needs. */
export async function isCompacted(client: Client, topic: string): Promise<boolean | undefined> {
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic, configNames: ['cleanup.policy'] }];
  const answer = await client.anywhere((broker) => broker.describeConfigs({ resources })).catch(() => undefined);
  return answer?.resources[0]?.configEntries[0]?.configValue.includes('compact');
}
