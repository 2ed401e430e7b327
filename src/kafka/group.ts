import kafkajs from 'kafkajs';
import { abortedBy, pause, unlessAborted } from '../stream/retry.js';
import { Interrupted, type Partition } from '../stream/transport.js';
import { typeOf, type Client } from './client.js';
import type { Membership } from './kafkajs.js';

const { MemberMetadata, MemberAssignment } = kafkajs.AssignerProtocol;
const PROTOCOL = 'proviso';
const HEARTBEAT_MS = 1000;
const LEAVE_TIMEOUT_MS = 2000;
const NO_DATA = { version: 0, userData: Buffer.alloc(0) };

export interface GroupOptions {
  group: string;
  topics: string[];
  sessionTimeoutMs: number;
  /** How long the others wait for this member to finish its work and join again. */
  rebalanceTimeoutMs: number;
}

/** A member's place in one generation of its group. Heartbeats run on a timer, whatever else is going on. */
export interface Generation {
  member: Membership;
  partitions: Partition[];
  revoked: AbortSignal;
  lost: AbortSignal;
  /** Throws if the session may have expired. A process that has been frozen learns so here, before it writes. */
  confirm: () => void;
  end(): void;
}

export const isEviction = (error: unknown) => ['UNKNOWN_MEMBER_ID', 'ILLEGAL_GENERATION'].includes(typeOf(error) ?? '');

/** Deals the partitions out in turn, each to a member that asked for its topic. */
export function assign(members: { memberId: string; topics: string[] }[], partitions: Partition[]) {
  const hands = members
    .toSorted((one, other) => (one.memberId < other.memberId ? -1 : 1))
    .map((member) => ({ ...member, count: 0, assignment: Object.create(null) as Record<string, number[]> }));
  for (const { topic, partition } of partitions) {
    const willing = hands.filter(({ topics }) => topics.includes(topic));
    const hand = willing.reduce((fewest, other) => (other.count < fewest.count ? other : fewest));
    (hand.assignment[topic] ??= []).push(partition);
    hand.count++;
  }
  return hands.map(({ memberId, assignment }) => ({ memberId, assignment }));
}

export function createMember(client: Client, options: GroupOptions) {
  const { group: groupId, sessionTimeoutMs } = options;
  const groupProtocols = [{ name: PROTOCOL, metadata: MemberMetadata.encode({ ...NO_DATA, topics: options.topics }) }];
  const timeouts = { sessionTimeout: sessionTimeoutMs, rebalanceTimeout: options.rebalanceTimeoutMs };
  const partitionsOf = async (topics: string[]) =>
    (await Promise.all(topics.map((t) => client.partitionsOf(t)))).flat();
  let memberId = '';

  async function joinOnce() {
    const joined = await client.coordinator('group', groupId, 'group', (broker) =>
      broker.joinGroup({ groupId, memberId, groupProtocols, ...timeouts }),
    );
    memberId = joined.memberId;
    // Only the leader is told of the members.
    const members = joined.members.map((other) => ({ ...other, ...MemberMetadata.decode(other.memberMetadata)! }));
    const topics = [...new Set(members.flatMap((other) => other.topics))].sort();
    const dealt = await partitionsOf(topics);
    const groupAssignment = assign(members, dealt).map(({ memberId, assignment }) => ({
      memberId,
      memberAssignment: MemberAssignment.encode({ ...NO_DATA, assignment }),
    }));
    const { memberAssignment } = await client.coordinator('group', groupId, 'group', (broker) =>
      broker.syncGroup({ groupId, memberId, generationId: joined.generationId, groupAssignment }),
    );
    return {
      member: { groupId, memberId, groupGenerationId: joined.generationId },
      partitions: Object.entries(MemberAssignment.decode(memberAssignment)?.assignment ?? {}).flatMap(
        ([topic, partitions]) => partitions.map((partition) => ({ topic, partition })),
      ),
      hasGrown: async () => (await partitionsOf(topics)).length !== dealt.length,
    };
  }

  async function join(signal: AbortSignal): Promise<Generation> {
    const { member, partitions, hasGrown } = await client.persist('join', signal, () =>
      joinOnce().catch((error: unknown) => {
        if (typeOf(error) === 'UNKNOWN_MEMBER_ID') memberId = '';
        throw error;
      }),
    );
    const [revoked, lost] = [abortedBy(), abortedBy()];
    // The wall clock, as it also runs while a virtual machine is suspended.
    let heardAt = Date.now();
    const confirm = () => {
      if (Date.now() - heardAt > sessionTimeoutMs) lost.abort(new Interrupted('the session with the group timed out'));
      lost.signal.throwIfAborted();
    };

    async function beat() {
      const sentAt = Date.now();
      try {
        await client.coordinator('group', groupId, 'group', (broker) => broker.heartbeat(member));
      } catch (error) {
        if (isEviction(error)) throw new Interrupted('the group has gone on without this member');
        if (typeOf(error) !== 'REBALANCE_IN_PROGRESS') throw error;
        revoked.abort();
      }
      heardAt = sentAt;
    }

    async function keepBeating() {
      for (;;) {
        await pause(Math.min(HEARTBEAT_MS, sessionTimeoutMs / 4), lost.signal);
        await client.persist('heartbeat', lost.signal, () => (confirm(), beat()));
        // Not awaited, so as never to delay a heartbeat. Whatever makes it fail also fails a fetch, and is reported there.
        void hasGrown().then(
          (grown) => grown && revoked.abort(),
          () => {},
        );
      }
    }
    keepBeating().catch((error) => lost.abort(error));
    return { member, partitions, confirm, revoked: revoked.signal, lost: lost.signal, end: () => lost.abort() };
  }

  async function leave(): Promise<void> {
    if (memberId === '') return;
    const request = { groupId, memberId };
    memberId = '';
    const leaving = client.coordinator('group', groupId, 'main', (broker) => broker.leaveGroup(request));
    // If it fails, the session's time-out does the same.
    await unlessAborted(leaving, AbortSignal.timeout(LEAVE_TIMEOUT_MS)).catch(() => {});
  }

  return { join, leave };
}
