import { createHash } from 'node:crypto';
import { typeOf, type Client } from '../kafka/client.js';
import { listOffsets } from '../kafka/offsets.js';
import { readPartitions } from '../kafka/reader.js';
import { KEY_FIELD } from '../records/fields.js';
import { createMessageDecoder, type DecoderOptions, type MessageDecoder } from '../records/message-decoder.js';
import type { SourcePosition } from '../records/review.js';
import { nameOf, type InputRecord, type Position } from '../stream/transport.js';
import { decodeRecord } from './processor.js';

export type Verdict = 'current' | 'superseded' | 'expired';

export interface HistoryOptions extends DecoderOptions {
  inputTopic?: string[];
  /** Whether a record in the output replaces any other with its key, whatever their ids. */
  keyReplaces: boolean;
}

const placeOf = (record: Position) => `${nameOf(record)}:${record.offset}`;
/** Its time tells a record from one at the same offset in a topic that has since been made anew. */
const markOf = (record: SourcePosition) => `${placeOf(record)}@${record.timestamp}`;

/**
 * What the input topics say has become of some failed records. A record is current only if it is still in its topic and
 * nothing after it concerns the same review: whatever removes a later tombstone has removed the record first.
 */
export function createHistory(client: Client, decode: MessageDecoder, options: HistoryOptions, signal: AbortSignal) {
  // With no key, this finds no text and so fails on none: it gives the id of a record that `decode` cannot read.
  const decodeId = createMessageDecoder({ ...options, textField: KEY_FIELD, languageField: KEY_FIELD, keepField: [] });
  /** For each name that a watched record answers to, the last record in each partition that touched it. */
  const touched = new Map<string, Map<string, SourcePosition>>();
  const missing = new Set<string>();
  const earliest = new Map<string, Position>();
  let since = Infinity;
  let cursors: Position[] | undefined;

  /** The names that a record answers to, and those that it touches. Two ids under one key are two reviews. */
  async function namesOf(record: InputRecord) {
    const attempt = async () => {
      const decoded = await decodeRecord(decode, record);
      return decoded.outcome === 'unreadable' ? decodeRecord(decodeId, { ...record, key: null }) : decoded;
    };
    const decoded = await attempt().catch(() => client.persist('decode', signal, attempt));
    const id = decoded.outcome === 'review' && decoded.review.id !== placeOf(record) ? [`id ${decoded.review.id}`] : [];
    if (record.key === null) return { answersTo: id, touches: id };
    const digest = record.key.length > 64 ? createHash('sha256').update(record.key).digest() : record.key;
    const [key, unnamed] = [`key ${digest.toString('latin1')}`, `unnamed ${digest.toString('latin1')}`];
    return id.length === 0 || options.keyReplaces
      ? { answersTo: [...id, key, unnamed], touches: [...id, key] }
      : { answersTo: [...id, key], touches: [...id, unnamed] };
  }

  const partitionsOf = (topic: string) =>
    client.partitionsOf(topic).catch((error: unknown) => {
      if (typeOf(error) === 'UNKNOWN_TOPIC_OR_PARTITION') return [];
      throw error;
    });

  async function findStarts(): Promise<Position[]> {
    const topics = new Set([...(options.inputTopic ?? []), ...[...earliest.values()].map(({ topic }) => topic)]);
    const partitions = (await Promise.all([...topics].map(partitionsOf))).flat();
    const starts = await listOffsets(client, partitions, Math.max(since, 0));
    return starts.map((at) => ({ ...at, offset: Math.min(at.offset, earliest.get(nameOf(at))?.offset ?? Infinity) }));
  }

  return {
    /** The whole record that a truncated letter was made from, if it is still in its topic. */
    async original(cut: InputRecord): Promise<InputRecord | undefined> {
      const [end] = await client.persist('fetch', signal, async () =>
        cut.partition < (await partitionsOf(cut.topic)).length ? listOffsets(client, [cut], 'latest') : [],
      );
      let found: InputRecord | undefined;
      const ends = end ? [{ ...end, offset: Math.min(end.offset, cut.offset + 1) }] : [];
      await readPartitions(client, [cut], { signal, ends }, ({ records }) => void (found ??= records[0]));
      return found && markOf(found) === markOf(cut) ? found : undefined;
    },

    /** Call it for every record to be judged, before the first `catchUp`. */
    async watch(record: InputRecord): Promise<void> {
      const { topic, partition, offset, timestamp } = record;
      const { answersTo } = await namesOf(record);
      if (answersTo.length === 0) return;
      for (const name of answersTo) touched.set(name, new Map());
      missing.add(markOf(record));
      since = Math.min(since, timestamp);
      const first = earliest.get(nameOf(record));
      if (!first || offset < first.offset) earliest.set(nameOf(record), { topic, partition, offset });
    },

    /** Reads the input topics on to their present end, and returns the records there that concern any of `those`. */
    async catchUp(those: InputRecord[] = []): Promise<InputRecord[]> {
      if (earliest.size === 0) return [];
      const wanted = new Set((await Promise.all(those.map(namesOf))).flatMap(({ answersTo }) => answersTo));
      const starts = (cursors ??= await client.persist('fetch', signal, findStarts));
      const ends = await client.persist('fetch', signal, () => listOffsets(client, starts, 'latest'));
      const news: InputRecord[] = [];
      await readPartitions(client, starts, { signal, ends }, async ({ records }) => {
        for (const record of records) {
          const { topic, partition, offset, timestamp } = record;
          const { touches } = await namesOf(record);
          missing.delete(markOf(record));
          for (const name of touches) touched.get(name)?.set(nameOf(record), { topic, partition, offset, timestamp });
          if (touches.some((name) => wanted.has(name))) news.push(record);
        }
      });
      cursors = ends;
      return news;
    },

    async judge(record: InputRecord): Promise<Verdict> {
      const isLater = (other: SourcePosition) =>
        nameOf(other) === nameOf(record) ? other.offset > record.offset : other.timestamp >= record.timestamp;
      const { answersTo } = await namesOf(record);
      if (answersTo.some((name) => [...(touched.get(name)?.values() ?? [])].some(isLater))) return 'superseded';
      return missing.has(markOf(record)) ? 'expired' : 'current';
    },
  };
}
