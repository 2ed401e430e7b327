import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, KafkaNode } from '../broker/cluster.js';
import type { Member, Request } from './member.js';

export const PARTITIONS = 12;

/** What a fault can reach. Each blow finds two busy members, and leaves two. */
export interface Scene {
  members: [Member, Member];
  cluster: Cluster;
  exactlyOnce: boolean;
  sessionTimeoutMs: number;
  startMember(): Promise<Member>;
  /** Sends the rest of this blow's records at once. */
  flood(): Promise<void>;
  /** Resolves once every partition's committed offset has moved. */
  progress(): Promise<void>;
  caughtUp(): Promise<void>;
  /** Starts a stopped broker, and resolves when it is in sync and leads its partitions again. */
  revive(node: KafkaNode): Promise<void>;
  requireReplicas(count: number): Promise<void>;
  /** Recovery is timed from the end of `hold`, during which none is possible. */
  excuse(hold: () => Promise<unknown>): Promise<void>;
}

export interface Fault {
  /** Whether at-least-once delivery may repeat records under it. */
  mayRepeat: boolean;
  blows: ((scene: Scene) => Promise<void>)[];
}

const kill = (request: (scene: Scene) => Request) => async (scene: Scene) => {
  scene.members[0].order({ signal: 'SIGKILL', after: request(scene) });
  await scene.members[0].exited;
  scene.members[0] = await scene.startMember();
};

async function terminate(scene: Scene) {
  assert.equal(await scene.members[0].stop('SIGTERM'), 0, 'SIGTERM must end in exit code 0');
  scene.members[0] = await scene.startMember();
}

async function joinAndLeave(scene: Scene) {
  for (const guest of await Promise.all([scene.startMember(), scene.startMember()])) {
    await scene.progress();
    assert.equal(await guest.stop('SIGTERM'), 0);
  }
}

const restart = (index: number, how: 'stop' | 'kill') => async (scene: Scene) => {
  const node = scene.cluster.nodes[index]!;
  await node[how]();
  await scene.progress();
  await scene.revive(node);
};

/** Frozen with a request ready to send, until its partitions have a new owner, or until that owner has moved on. */
const freeze =
  (inTransaction: Request, otherwise: Request, until: 'reassigned' | 'overtaken') => async (scene: Scene) => {
    const [zombie, heir] = scene.members;
    const strikes = () => zombie.log().split('struck by').length;
    const [struck, joins] = [strikes(), zombie.joins()];
    zombie.order({ signal: 'SIGSTOP', before: scene.exactlyOnce ? inTransaction : otherwise });
    await zombie.until(() => strikes() > struck);
    await heir.until(() => heir.partitions() === PARTITIONS);
    if (until === 'overtaken') await scene.progress();
    process.kill(zombie.pid, 'SIGCONT');
    await zombie.until(() => zombie.joins() > joins);
  };

async function crashWorker({ members: [member] }: Scene) {
  const retries = () => member.metric('proviso_retries_total{step="process"}');
  const before = await retries();
  // The pause lets a batch reach the worker first.
  member.order({ blockMs: 500, crash: true });
  await member.until(async () => (await retries()) > before);
}

async function slowInference(scene: Scene) {
  const [member] = scene.members;
  const [joins, blockMs] = [member.joins(), 1.5 * scene.sessionTimeoutMs];
  member.order({ blockMs });
  await scene.excuse(() => sleep(blockMs));
  await scene.progress();
  assert.equal(member.joins(), joins, 'slow inference must not cause a rebalance');
}

async function blockOutput(scene: Scene) {
  const [[member], node] = [scene.members, scene.cluster.nodes[2]!];
  const megabytes = async () => (await member.metric('process_resident_memory_bytes')) / 2 ** 20;
  const annotated = () => member.metric('proviso_records_total{outcome="annotated"}');
  let count = 0;
  await scene.excuse(async () => {
    await scene.requireReplicas(3);
    await node.stop();
    await sleep(scene.sessionTimeoutMs / 2);
    const before = await megabytes();
    count = await annotated();
    await scene.flood();
    await sleep(1.5 * scene.sessionTimeoutMs);
    const after = await megabytes();
    assert.equal(await annotated(), count, 'the output was not blocked');
    assert((await member.metric('proviso_pending_records')) < 15_000, 'reading went on while the output was blocked');
    assert(after - before < 40, `memory grew from ${before} to ${after} MB while the output was blocked`);
    await scene.requireReplicas(2);
  });
  await member.until(async () => (await annotated()) > count);
  // Partitions now wait their turn behind the flood, which is no part of recovering.
  await scene.excuse(() => scene.caughtUp());
  await scene.revive(node);
}

async function hang(scene: Scene) {
  const [hung, other] = scene.members;
  hung.order({ blockMs: 3_600_000 });
  await hung.until(async () => (await hung.status('/healthz')) === 503);
  await other.until(() => other.partitions() === PARTITIONS);
  assert.equal(await other.status('/healthz'), 200);
  await hung.stop('SIGKILL');
  scene.members[0] = await scene.startMember();
}

export const FAULTS = {
  none: { mayRepeat: false, blows: [() => sleep(1000)] },
  'SIGKILL mid-batch': {
    mayRepeat: true,
    blows: [kill(() => 'Produce'), kill(({ exactlyOnce }) => (exactlyOnce ? 'TxnOffsetCommit' : 'Produce'))],
  },
  SIGTERM: { mayRepeat: false, blows: [terminate, terminate] },
  'members join and leave': { mayRepeat: false, blows: [joinAndLeave] },
  'rolling restart': { mayRepeat: true, blows: [0, 1, 2].map((index) => restart(index, 'stop')) },
  'broker killed': { mayRepeat: true, blows: [restart(0, 'kill')] },
  zombie: {
    mayRepeat: true,
    blows: [
      freeze('TxnOffsetCommit', 'Produce', 'reassigned'),
      freeze('EndTxn', 'OffsetCommit', 'reassigned'),
      freeze('Produce', 'Produce', 'overtaken'),
      freeze('EndTxn', 'OffsetCommit', 'overtaken'),
    ],
  },
  'worker crash': { mayRepeat: false, blows: [crashWorker] },
  'slow inference': { mayRepeat: false, blows: [slowInference] },
  'output blocked': { mayRepeat: true, blows: [blockOutput] },
  'hung pipeline': { mayRepeat: false, blows: [hang] },
} satisfies Record<string, Fault>;
