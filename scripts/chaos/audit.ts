import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { decodeAnnotatedReview } from '../../src/records/annotated-review.js';

/**
 * Reads a topic with librdkafka, as a reader of committed records, and counts how often each id from 0 to `ids` comes.
 * `disordered` counts records first seen after a later one from the same input partition.
 */
export async function audit(brokers: string[], topic: string, ids: number) {
  const settings = ['isolation.level=read_committed', 'check.crcs=true'].flatMap((setting) => ['-X', setting]);
  const args = ['-C', '-q', '-e', '-b', brokers.join(), '-t', topic, ...settings, '-f', '%R%s%p\n'];
  const kcat = spawn('kcat', args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(kcat, 'exit');
  const counts = new Uint16Array(ids);
  const lastOffsets = new Map<string, number>();
  let [unread, disordered] = [Buffer.alloc(0), 0];
  for await (const chunk of kcat.stdout) {
    unread = Buffer.concat([unread, chunk as Buffer]);
    while (unread.length > 4) {
      const valueEnd = 4 + unread.readInt32BE();
      const end = unread.indexOf('\n', valueEnd);
      if (end < 0) break;
      const { id, source } = decodeAnnotatedReview(unread.subarray(4, valueEnd));
      const route = `${source!.partition} to ${unread.toString('latin1', valueEnd, end)}`;
      if (++counts[Number(id)]! === 1) {
        if (source!.offset < (lastOffsets.get(route) ?? 0)) disordered++;
        lastOffsets.set(route, source!.offset);
      }
      unread = unread.subarray(end + 1);
    }
  }
  if ((await exited)[0] !== 0) throw new Error(`kcat could not read ${topic}.`);
  return { counts, disordered };
}
