import { setImmediate } from 'node:timers/promises';
import { abortedBy, unlessAborted } from '../stream/retry.js';
import { nameOf, type Fetched, type Position } from '../stream/transport.js';
import { typeOf, type Client } from './client.js';
import { listOffsets } from './offsets.js';
import { readBatches } from './record-batch.js';
import { check, fetch, type FetchedBytes, type FetchLimits } from './requests.js';

const LIMITS: FetchLimits = { maxWaitTime: 500, maxBytes: 2 * 2 ** 20, maxPartitionBytes: 256 * 1024 };

export interface ReadOptions {
  signal: AbortSignal;
  /** Where to stop, exclusive; a partition that is not listed is not read. Without it, reading never ends. */
  ends?: Position[] | undefined;
  /** Told when a position is no longer in its partition, so that reading goes on from the earliest record. */
  onReset?(from: Position, to: number): void;
}

interface Cursor extends Position {
  end: number;
}

/** A cursor's stay with one leader. */
interface Visit {
  cursor: Cursor;
  finish(): void;
  fail(error: unknown): void;
}

/**
 * Reads committed records with no group, one fetch at a time from each leader, and waits for `accept` before reading
 * more. Each partition follows its leader and waits out its own outages. Rejects when `signal` aborts or `accept` fails.
 */
export async function readPartitions(
  client: Client,
  starts: Position[],
  options: ReadOptions,
  accept: (fetched: Fetched) => Promise<void> | void,
): Promise<void> {
  const reading = abortedBy(options.signal);
  const { signal } = reading;
  const ends = options.ends && new Map(options.ends.map((end) => [nameOf(end), end.offset]));
  const leaders = new Map<string, Map<string, Visit>>();

  async function consume(cursor: Cursor, answer: FetchedBytes): Promise<void> {
    check(answer.errorCode);
    for await (const { records, next } of readBatches(answer, cursor.offset)) {
      if (signal.aborted || cursor.offset >= cursor.end) return;
      const wanted = next.offset > cursor.end ? records.filter(({ offset }) => offset < cursor.end) : records;
      cursor.offset = Math.min(next.offset, cursor.end);
      try {
        await accept({ records: wanted, next: { ...next, offset: cursor.offset } });
      } catch (error) {
        reading.abort(error);
      }
    }
  }

  async function fetchFrom(leader: string, visits: Map<string, Visit>): Promise<void> {
    await setImmediate(); // so that the leader's other partitions are in the first request
    try {
      while (visits.size > 0 && !signal.aborted) {
        const cursors = [...visits.values()].map(({ cursor }) => cursor);
        for (const answer of await client.at(leader, 'main', (broker) => fetch(broker, cursors, LIMITS))) {
          if (answer.errorCode === 0 && !answer.batches?.length) continue;
          const visit = visits.get(nameOf(answer))!;
          visits.delete(nameOf(answer));
          try {
            await consume(visit.cursor, answer);
            // The broker fills its answer in the order asked, so whoever has been served goes to the back.
            if (visit.cursor.offset < visit.cursor.end) visits.set(nameOf(answer), visit);
            else visit.finish();
          } catch (error) {
            visit.fail(error);
          }
        }
      }
    } catch (error) {
      for (const visit of visits.values()) visit.fail(error);
    }
    leaders.delete(leader);
  }

  async function follow(cursor: Cursor): Promise<void> {
    if (cursor.offset >= cursor.end) return;
    const leader = await client.leaderOf(cursor);
    if (!leaders.has(leader)) void fetchFrom(leader, leaders.set(leader, new Map()).get(leader)!);
    try {
      await new Promise<void>((finish, fail) => leaders.get(leader)!.set(nameOf(cursor), { cursor, finish, fail }));
    } catch (error) {
      if (typeOf(error) !== 'OFFSET_OUT_OF_RANGE') throw error;
      const { offset } = (await listOffsets(client, [cursor], 'earliest'))[0]!;
      options.onReset?.({ topic: cursor.topic, partition: cursor.partition, offset: cursor.offset }, offset);
      cursor.offset = offset;
      await accept({ records: [], next: { topic: cursor.topic, partition: cursor.partition, offset } });
      await follow(cursor);
    }
  }

  try {
    const cursors = starts.map((start) => ({ ...start, end: ends ? (ends.get(nameOf(start)) ?? 0) : Infinity }));
    await Promise.all(cursors.map((cursor) => client.persist('fetch', signal, () => follow(cursor))));
    // A member may have no partitions, and its input is endless all the same.
    if (!ends) await unlessAborted(new Promise(() => {}), signal);
    signal.throwIfAborted();
  } finally {
    reading.abort();
  }
}
