import { sizeOf, type DeadLetter, type Header, type InputRecord, type Message } from './transport.js';

const PREFIX = 'proviso.';
const LONGEST_MESSAGE = 500;

/**
 * The original key, value and headers, followed by headers that say why and from where. With a `budget`, each of the
 * three is held to that many bytes, and the letter is flagged.
 */
export function writeLetter({ input, reason, message }: DeadLetter, group: string, budget = Infinity): Message {
  const { topic, partition, offset, timestamp } = input;
  const facts = { reason, message: message.slice(0, LONGEST_MESSAGE), group, topic, partition, offset, timestamp };
  const flag = budget < Infinity && { truncated: true, 'original-bytes': sizeOf(input) };
  const added = Object.entries({ ...facts, ...flag }).map(([name, value]): Header => ({
    name: PREFIX + name,
    value: Buffer.from(String(value)),
  }));
  const original = sizeOf({ key: null, value: null, headers: input.headers }) < budget ? input.headers : [];
  return {
    key: input.key?.subarray(0, budget) ?? null,
    value: input.value?.subarray(0, budget) ?? null,
    headers: [...original, ...added],
  };
}

export interface StoredLetter {
  /** The record as it came in, at its own position; incomplete if `truncated`. */
  input: InputRecord;
  group: string;
  truncated: boolean;
}

/** Undefined for a message that `writeLetter` did not write. */
export function readLetter({ key, value, headers }: Message): StoredLetter | undefined {
  const start = headers.findLastIndex(({ name }) => name === PREFIX + 'reason');
  if (start < 0) return undefined;
  const facts = new Map(headers.slice(start).map((header) => [header.name, header.value?.toString()]));
  const fact = (name: string) => facts.get(PREFIX + name);
  const [topic, group] = [fact('topic'), fact('group')];
  const [partition, offset, timestamp] = [Number(fact('partition')), Number(fact('offset')), Number(fact('timestamp'))];
  if (!topic || !group || !(partition >= 0 && offset >= 0)) return undefined;
  if (![partition, offset, timestamp].every(Number.isInteger)) return undefined;
  const input = { key, value, headers: headers.slice(0, start), topic, partition, offset, timestamp };
  return { input, group, truncated: fact('truncated') === 'true' };
}
