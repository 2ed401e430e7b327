import { EventEmitter, once } from 'node:events';
import { unlessAborted } from './retry.js';
import { Interrupted } from './transport.js';
import type { DeadLetter, InputRecord, Lease, Message, Output, Source } from './transport.js';

const FETCH_RECORDS = 100;

export interface MemoryTransport extends Source {
  readonly outputs: Output[];
  readonly deadLetters: DeadLetter[];
  /** The next offset of each partition. */
  readonly committed: number[];
  append(message: Partial<Message>, partition?: number): void;
  /** Ends the input: a stream finishes once it has delivered everything appended. */
  end(): void;
  /** Asks for the partitions back, as when a member joins. */
  revoke(): void;
  /** Takes them away, as when a member's session has expired. */
  evict(): void;
}

/** One topic and a group of one member, in this process: the whole pipeline with no broker. */
export function createMemoryTransport({ topic = 'reviews', partitions = 1 } = {}): MemoryTransport {
  const logs = Array.from({ length: partitions }, (): InputRecord[] => []);
  const changes = new EventEmitter();
  let [revoked, lost, ended] = [new AbortController(), new AbortController(), false];

  const read: Lease['read'] = async (accept, signal) => {
    const offsets = [...transport.committed];
    for (;;) {
      signal.throwIfAborted();
      if (logs.every((log, partition) => offsets[partition] === log.length)) {
        if (ended) return;
        await once(changes, 'change', { signal }).catch(() => signal.throwIfAborted());
      }
      for (const [partition, log] of logs.entries()) {
        const records = log.slice(offsets[partition], offsets[partition]! + FETCH_RECORDS);
        if (records.length === 0 || signal.aborted) continue;
        const offset = (offsets[partition]! += records.length);
        await unlessAborted(accept({ records, next: { topic, partition, offset } }), signal);
      }
    }
  };

  const deliver: Lease['deliver'] = ({ outputs, deadLetters, positions }) => {
    for (const output of outputs) transport.outputs.push(output);
    for (const letter of deadLetters) transport.deadLetters.push(letter);
    for (const { partition, offset } of positions) transport.committed[partition] = offset;
    return Promise.resolve([]);
  };

  const progress: Lease['progress'] = () =>
    Promise.resolve(
      logs.map((log, partition) => ({ topic, partition, offset: transport.committed[partition]!, end: log.length })),
    );

  const transport: MemoryTransport = {
    isNew: true,
    outputs: [],
    deadLetters: [],
    committed: logs.map(() => 0),
    append({ key = null, value = null, headers = [] }, partition = 0) {
      const log = logs[partition]!;
      log.push({ key, value, headers, topic, partition, offset: log.length, timestamp: Date.now() });
      changes.emit('change');
    },
    end() {
      ended = true;
      changes.emit('change');
    },
    revoke: () => revoked.abort(),
    evict: () => lost.abort(new Interrupted('the member was evicted')),
    claim() {
      [revoked, lost] = [new AbortController(), new AbortController()];
      const settle = () => Promise.resolve();
      const partitions = logs.map((_, partition) => ({ topic, partition }));
      return Promise.resolve({
        partitions,
        revoked: revoked.signal,
        lost: lost.signal,
        read,
        deliver,
        progress,
        settle,
      });
    },
    leave: () => Promise.resolve(),
  };
  return transport;
}
