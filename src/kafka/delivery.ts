import { randomUUID } from 'node:crypto';
import { UserError } from '../errors.js';
import { writeLetter } from '../stream/dead-letter.js';
import { Interrupted, nameOf, sizeOf } from '../stream/transport.js';
import type { DeadLetter, Delivery, FinishedBatch, InputRecord, Position, Results } from '../stream/transport.js';
import type { Client } from './client.js';
import { isEviction, type Generation } from './group.js';
import type { Broker, ProducerIdentity } from './kafkajs.js';
import { commit, noted } from './offsets.js';
import { partitionOf } from './partitioner.js';
import { createProducer, identify, interruptIfFenced, type Producer } from './producer.js';
import { byTopic, txnOffsetCommit } from './requests.js';

const COMMIT_EVERY_MS = 250;
const SETTLE_TIMEOUT_MS = 5000;

export interface Destination {
  group: string;
  outputTopic: string;
  deadLetterTopic: string;
}

/** Writes outputs, then dead letters, and resolves with the letters that stand in for refused outputs. */
export async function writeResults(
  client: Client,
  producer: Producer,
  { group, outputTopic, deadLetterTopic }: Destination,
  results: Results,
  signal: AbortSignal,
): Promise<DeadLetter[]> {
  async function placer(topic: string) {
    const { length } = await client.persist('describe', signal, () => client.partitionsOf(topic));
    return ({ key, partition }: InputRecord) => (key === null ? partition % length : partitionOf(key, length));
  }

  const place = await placer(outputTopic);
  const outputs = results.outputs.map(({ input, value, headers }) => {
    return { topic: outputTopic, partition: place(input), key: input.key, value, headers, input };
  });
  const refused = (await producer.send(outputs, signal)).map(({ message, cause }): DeadLetter => {
    const [reason, explanation] =
      cause === 'too large'
        ? ['OUTPUT_TOO_LARGE', `The output has ${sizeOf(message)} bytes. Raise max.message.bytes of ${outputTopic}.`]
        : ['MISSING_KEY', `The record has no key, and ${outputTopic} is compacted.`];
    return { input: message.input, reason, message: explanation };
  });

  let unsent = [...results.deadLetters, ...refused].map((letter) => ({ letter, budget: Infinity }));
  while (unsent.length > 0) {
    const place = await placer(deadLetterTopic);
    const letters = unsent.map(({ letter, budget }) => {
      const address = { topic: deadLetterTopic, partition: place(letter.input) };
      return { ...writeLetter(letter, group, budget), ...address, letter, budget };
    });
    unsent = (await producer.send(letters, signal)).map(({ message: { letter, budget }, cause }) => {
      if (cause === 'no key') throw new UserError(`${deadLetterTopic} is compacted. Give it cleanup.policy=delete.`);
      if (budget === 0) throw new UserError(`No dead letter fits ${deadLetterTopic}. Raise its max.message.bytes.`);
      return { letter, budget: Math.floor(Math.min(budget, sizeOf(letter.input)) / 2) };
    });
  }
  return refused;
}

/** Starts the delivery for one generation. */
export type OpenDelivery = (generation: Generation) => Delivery;

/** Offsets are committed in the background, and only ever those whose results have been acknowledged. */
export function atLeastOnce(client: Client, destination: Destination): OpenDelivery {
  return ({ member, confirm, lost }) => {
    const producer = createProducer(client, { confirm });
    const uncommitted = new Map<string, Position>();
    let committing: Promise<void> | undefined;
    let failure: Error | undefined;

    async function commitDelivered() {
      const positions = [...uncommitted.values()];
      if (positions.length === 0) return;
      await commit(client, member, positions).catch((error: unknown) => {
        throw isEviction(error) ? new Interrupted('the group has gone on without this member') : error;
      });
      for (const next of positions) if (uncommitted.get(nameOf(next)) === next) uncommitted.delete(nameOf(next));
    }

    const timer = setInterval(() => {
      if (uncommitted.size === 0) return;
      committing ??= client.persist('commit', lost, commitDelivered).then(
        () => (committing = undefined),
        (error: Error) => void (failure = error),
      );
    }, COMMIT_EVERY_MS);

    return {
      async deliver(batch, signal) {
        if (failure) throw failure;
        const refused = await writeResults(client, producer, destination, batch, signal);
        for (const next of noted(batch.positions, batch.provisional)) uncommitted.set(nameOf(next), next);
        return refused;
      },
      async settle() {
        clearInterval(timer);
        // A commit that fails costs duplicates, never records.
        await client.persist('commit', AbortSignal.timeout(SETTLE_TIMEOUT_MS), commitDelivered).catch(ignoreOutage);
      },
    };
  };
}

/**
 * One transaction a delivery holds outputs, dead letters and offsets. The group fences zombies, as in Kafka Streams
 * (KIP-447): it refuses offsets from an earlier generation, and makes a new owner wait for those it has accepted.
 */
export function exactlyOnce(client: Client, destination: Destination, timeoutMs: number): OpenDelivery {
  const transactionalId = `${destination.group}-${randomUUID()}`;

  // A new epoch aborts whatever this process left open, and fences its own late requests.
  const renew = (signal: AbortSignal) =>
    client.persist('transact', signal, () => identify(client, transactionalId, timeoutMs));

  return ({ member, confirm }) => {
    let session: { identity: ProducerIdentity; producer: Producer } | undefined;
    let isOpen = false;

    async function deliver(batch: FinishedBatch, signal: AbortSignal) {
      if (!session) {
        const identity = await renew(signal);
        session = { identity, producer: createProducer(client, { identity, confirm }) };
      }
      const { identity, producer } = session;
      const ask = (type: 'transaction' | 'group', use: (broker: Broker) => Promise<unknown>) => {
        const id = type === 'group' ? member.groupId : transactionalId;
        const attempt = () => client.coordinator(type, id, 'produce', use).catch(interruptIfFenced);
        return client.persist('transact', signal, attempt);
      };
      const enlisting: Producer = {
        async send(messages) {
          if (messages.length === 0) return [];
          const topics = byTopic(messages, ({ partition }) => partition);
          for (const entry of topics) entry.partitions = [...new Set(entry.partitions)];
          await ask('transaction', (broker) => broker.addPartitionsToTxn({ ...identity, topics }));
          return producer.send(messages, signal);
        },
      };

      isOpen = true;
      const refused = await writeResults(client, enlisting, destination, batch, signal);
      await ask('transaction', (broker) => broker.addOffsetsToTxn({ ...identity, groupId: member.groupId }));
      await ask('group', (broker) =>
        txnOffsetCommit(broker, identity, member, noted(batch.positions, batch.provisional)),
      );
      await ask('transaction', (broker) => broker.endTxn({ ...identity, transactionResult: true }));
      isOpen = false;
      return refused;
    }

    async function settle() {
      // Left open, it would hold readers back until it timed out.
      if (isOpen) await renew(AbortSignal.timeout(SETTLE_TIMEOUT_MS)).catch(ignoreOutage);
    }
    return { deliver, settle };
  };
}

function ignoreOutage(error: unknown): void {
  if (error instanceof UserError) throw error;
}
