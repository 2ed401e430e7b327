import type { SourcePosition } from '../records/review.js';

export interface Header {
  name: string;
  value: Buffer | null;
}

export interface Message {
  key: Buffer | null;
  /** Null is a tombstone. */
  value: Buffer | null;
  /** In order. Names may repeat. */
  headers: Header[];
}

export interface Partition {
  topic: string;
  partition: number;
}

/** Where to read next in a partition. */
export interface Position extends Partition {
  offset: number;
}

export interface InputRecord extends Message, SourcePosition {}

/** A stretch of one partition, and the position after it. It may hold no records, as after an aborted transaction. */
export interface Fetched {
  records: InputRecord[];
  next: Position;
}

/** What is written for an input record, under that record's key. */
export interface Output {
  input: InputRecord;
  value: Buffer | null;
  headers: Header[];
}

export interface DeadLetter {
  input: InputRecord;
  reason: string;
  /** Says what to change, and quotes no review text. */
  message: string;
}

/** One output or one dead letter for each input record, each list in input order. */
export interface Results<Out extends Output = Output> {
  outputs: Out[];
  deadLetters: DeadLetter[];
}

export interface FinishedBatch<Out extends Output = Output> extends Results<Out> {
  /** Where each partition stands after the batch; at most one for each. */
  positions: Position[];
  /** No record has yet shown the options to be right, so these positions leave the group new. */
  provisional: boolean;
}

/** Where finished batches go. */
export interface Delivery {
  /**
   * Resolves once the batch's outputs and dead letters are durable, with the letters written in place of outputs that
   * the topic refused. It waits out an outage until `signal` aborts. On rejection any part may have been stored, and
   * the input will be read again. Call it for batches in order, one at a time, and never after a rejection.
   */
  deliver(batch: FinishedBatch, signal: AbortSignal): Promise<DeadLetter[]>;
  /** Makes the positions delivered so far durable and gives up whatever is unfinished. Call it once, last. */
  settle(): Promise<void>;
}

export interface Progress extends Position {
  /** The partition's end, as far as a reader of committed records can see. */
  end: number;
}

/** The right to process some partitions, until the group is next divided. Settling it ends it. */
export interface Lease extends Delivery {
  readonly partitions: Partition[];
  /** Aborts when the partitions are wanted back. What has been started may still be delivered. */
  readonly revoked: AbortSignal;
  /** Aborts, with an `Interrupted`, when another member may own them. Nothing more may be delivered. */
  readonly lost: AbortSignal;
  /**
   * Hands over each partition's records in order, from its committed position, waiting for `accept` each time.
   * Resolves at the end of a bounded input, and rejects with the reason when `signal` aborts.
   */
  read(accept: (fetched: Fetched) => Promise<void>, signal: AbortSignal): Promise<void>;
  /** Delivered positions, for the partitions held. */
  progress(): Promise<Progress[]>;
}

export interface Source {
  /** The group had no positions, or only provisional ones, when the source was opened. */
  readonly isNew: boolean;
  /** Joins the group, waiting out any outage until `signal` aborts. Settle one lease before claiming the next. */
  claim(signal: AbortSignal): Promise<Lease>;
  /** Leaves the group, so that the others need not wait for a time-out. A later claim joins it again. */
  leave(): Promise<void>;
}

/** Ends a lease but not the service: the work in hand is dropped and read again under the next lease. */
export class Interrupted extends Error {
  override name = 'Interrupted';
}

export const nameOf = ({ topic, partition }: Partition): string => `${topic}:${partition}`;

export function sizeOf({ key, value, headers }: Message): number {
  let size = (key?.length ?? 0) + (value?.length ?? 0);
  for (const header of headers) size += header.name.length + (header.value?.length ?? 0);
  return size;
}
