import { nameOf, type Lease, type Partition, type Position, type Source } from '../stream/transport.js';
import type { Client } from './client.js';
import { atLeastOnce, exactlyOnce, type Destination } from './delivery.js';
import { createMember, isEviction, type GroupOptions } from './group.js';
import { commit, listOffsets, noted, outsider, PROVISIONAL, resumeAt, type Moment } from './offsets.js';
import { readPartitions, type ReadOptions } from './reader.js';
import { offsetFetch } from './requests.js';

export interface SourceOptions extends GroupOptions, Destination, Pick<ReadOptions, 'onReset'> {
  from: Moment;
  untilEnd: boolean;
  delivery: 'at-least-once' | 'exactly-once';
}

/**
 * Stores where a new group starts, so that a restart or a rebalance does not choose again and skip records. A
 * partition with no offset, such as one added later, is always read from its beginning. Resolves true for a new group.
 */
async function startGroup(client: Client, { group, from }: SourceOptions, partitions: Partition[]): Promise<boolean> {
  const stored = await client.coordinator('group', group, 'main', (at) => offsetFetch(at, group, partitions, false));
  if (from !== 'earliest' && stored.every(({ offset }) => offset < 0)) {
    const starts = await listOffsets(client, partitions, from);
    await commit(client, outsider(group), noted(starts, true)).catch((error: unknown) => {
      if (!isEviction(error)) throw error; // Otherwise another member has got there first.
    });
  }
  return stored.every(({ offset, note }) => offset < 0 || note === PROVISIONAL);
}

export async function openSource(client: Client, options: SourceOptions, stop: AbortSignal): Promise<Source> {
  const { ends, isNew } = await client.persist('join', stop, async () => {
    const partitions = (await Promise.all(options.topics.map((topic) => client.partitionsOf(topic)))).flat();
    const ends = options.untilEnd ? await listOffsets(client, partitions, 'latest') : undefined;
    return { ends, isNew: await startGroup(client, options, partitions) };
  });
  const member = createMember(client, options);
  const openDelivery =
    options.delivery === 'exactly-once'
      ? exactlyOnce(client, options, options.sessionTimeoutMs)
      : atLeastOnce(client, options);

  async function claim(signal: AbortSignal): Promise<Lease> {
    const generation = await member.join(signal);
    const { partitions, revoked, lost } = generation;
    const delivery = openDelivery(generation);
    const delivered = new Map<string, Position>();
    const advance = (positions: Position[]) => positions.forEach((next) => delivered.set(nameOf(next), next));

    return {
      partitions,
      revoked,
      lost,
      async read(accept, until) {
        const starts = await client.persist('resume', until, () => resumeAt(client, options.group, partitions));
        advance(starts);
        await readPartitions(client, starts, { signal: until, ends, onReset: options.onReset }, accept);
      },
      async deliver(batch, until) {
        const refused = await delivery.deliver(batch, until);
        advance(batch.positions);
        return refused;
      },
      settle: () => delivery.settle().finally(() => generation.end()),
      async progress() {
        const latest = await listOffsets(client, [...delivered.values()], 'latest');
        return latest.map((end) => ({ ...delivered.get(nameOf(end))!, end: end.offset }));
      },
    };
  }
  return { isNew, claim, leave: member.leave };
}
