import { nameOf, type Partition, type Position } from '../stream/transport.js';
import type { Client } from './client.js';
import type { Membership } from './kafkajs.js';
import { byTopic, offsetFetch, READ_COMMITTED, type NotedPosition } from './requests.js';

/** One end of a partition, or a time in milliseconds since the epoch. */
export type Moment = 'earliest' | 'latest' | number;

const TIMESTAMPS = { earliest: -2, latest: -1 };

/** In the order asked. `latest` stops at the first open transaction, and so does a time with no record after it. */
export async function listOffsets(client: Client, partitions: Partition[], moment: Moment): Promise<Position[]> {
  const ends = typeof moment === 'number' ? await listOffsets(client, partitions, 'latest') : [];
  const timestamp = typeof moment === 'number' ? moment : TIMESTAMPS[moment];
  const leaders = await Promise.all(partitions.map((partition) => client.leaderOf(partition)));
  const found = new Map<string, number>();
  await Promise.all(
    [...new Set(leaders)].map(async (leader) => {
      const led = partitions.filter((_, index) => leaders[index] === leader);
      const request = {
        isolationLevel: READ_COMMITTED,
        topics: byTopic(led, ({ partition }) => ({ partition, timestamp })),
      };
      const { responses } = await client.at(leader, 'main', (broker) => broker.listOffsets(request));
      for (const { topic, partitions } of responses) {
        for (const { partition, offset } of partitions) found.set(nameOf({ topic, partition }), Number(offset));
      }
    }),
  );
  return partitions.map(({ topic, partition }, index) => {
    const offset = found.get(nameOf({ topic, partition }))!;
    return { topic, partition, offset: offset < 0 ? ends[index]!.offset : offset };
  });
}

/** Where a group reads next: its committed offsets, once no open transaction holds any, or else the earliest. */
export async function resumeAt(client: Client, group: string, partitions: Partition[]): Promise<Position[]> {
  if (partitions.length === 0) return [];
  const stored = await client.coordinator('group', group, 'main', (broker) =>
    offsetFetch(broker, group, partitions, true),
  );
  const unread = stored.filter(({ offset }) => offset < 0);
  return [...stored.filter(({ offset }) => offset >= 0), ...(await listOffsets(client, unread, 'earliest'))];
}

/** The note on offsets that say where a new group stands before it has read a review. */
export const PROVISIONAL = 'provisional';

export const noted = (positions: Position[], provisional: boolean): NotedPosition[] =>
  provisional ? positions.map((position) => ({ ...position, note: PROVISIONAL })) : positions;

/** The broker takes a commit from outside a group only while the group has no members. */
export const outsider = (groupId: string): Membership => ({ groupId, memberId: '', groupGenerationId: -1 });

export async function commit(client: Client, member: Membership, next: NotedPosition[]): Promise<void> {
  const topics = byTopic(next, ({ partition, offset, note }) => ({
    partition,
    offset: String(offset),
    metadata: note,
  }));
  await client.coordinator('group', member.groupId, 'group', (broker) => broker.offsetCommit({ ...member, topics }));
}
