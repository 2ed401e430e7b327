import { nameOf, sizeOf, type Fetched, type InputRecord, type Position } from './transport.js';

export interface BatchPolicy {
  records: number;
  bytes: number;
  /** How long a record may wait for others. */
  waitMs: number;
}

export interface Batch {
  records: InputRecord[];
  positions: Position[];
  bytes: number;
  cause: 'size' | 'wait';
  /** When its first record arrived, by `performance.now()`. */
  queuedAt: number;
}

/** Cuts what has been fetched, from whichever partitions, into batches in order of arrival. */
export function createBatcher(policy: BatchPolicy) {
  const queue: (Fetched & { taken: number; queuedAt: number })[] = [];
  const held = { records: 0, bytes: 0 };
  const isFull = (records: number, bytes: number) => records >= policy.records || bytes >= policy.bytes;

  return {
    held: held as Readonly<typeof held>,

    add({ records, next }: Fetched): void {
      queue.push({ records, next, taken: 0, queuedAt: performance.now() });
      held.records += records.length;
      for (const record of records) held.bytes += sizeOf(record);
    },

    /** Milliseconds until a batch should be taken: zero or less for now, infinite while there is nothing. */
    dueIn(): number {
      if (queue[0] === undefined) return Infinity;
      return isFull(held.records, held.bytes) ? 0 : queue[0].queuedAt + policy.waitMs - performance.now();
    },

    take(): Batch {
      const { queuedAt } = queue[0]!;
      const records: InputRecord[] = [];
      const positions = new Map<string, Position>();
      let bytes = 0;
      while (queue[0] !== undefined && !isFull(records.length, bytes)) {
        const stretch = queue[0];
        while (stretch.taken < stretch.records.length && !isFull(records.length, bytes)) {
          const record = stretch.records[stretch.taken++]!;
          records.push(record);
          bytes += sizeOf(record);
        }
        const left = stretch.records[stretch.taken];
        positions.set(nameOf(stretch.next), left ? { ...stretch.next, offset: left.offset } : stretch.next);
        if (!left) queue.shift();
      }
      held.records -= records.length;
      held.bytes -= bytes;
      const cause = isFull(records.length, bytes) ? 'size' : 'wait';
      return { records, positions: [...positions.values()], bytes, cause, queuedAt };
    },

    clear(): void {
      queue.length = held.records = held.bytes = 0;
    },
  };
}
