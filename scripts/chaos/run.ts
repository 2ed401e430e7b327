import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { createClient } from '../../src/kafka/client.js';
import { listOffsets } from '../../src/kafka/offsets.js';
import { createProducer } from '../../src/kafka/producer.js';
import { offsetFetch } from '../../src/kafka/requests.js';
import { abortedBy, pause, unlessAborted } from '../../src/stream/retry.js';
import { startCluster, type Cluster } from '../broker/cluster.js';
import { createTopics, withAdmin } from '../broker/topics.js';
import { audit } from './audit.js';
import { PARTITIONS, type Fault, type Scene } from './faults.js';
import { startMember, type Member } from './member.js';

const TEXTS = [
  ['en', 'The flash is horrible when used indoors, but the lens is good enough for amateurs.'],
  ['es', 'La batería dura poco si usas el GPS.'],
  ['fr', 'La chambre est bruyante quand la fenêtre est ouverte.'],
  ['it', 'Il servizio è stato rapido e cortese.'],
];
const TICK_MS = 100;
const LEAST_BACKLOG = 1200;
const PATIENCE_MS = 600_000;

export interface Plan {
  delivery: 'at-least-once' | 'exactly-once';
  faults: Record<string, Fault>;
  /** Shared among the faults. A trickle comes on top, so that no partition is ever idle. */
  records: number;
  sessionTimeoutMs: number;
  onFault?(name: string): void;
}

export interface Outcome {
  fault: string;
  records: number;
  lost: number;
  duplicated: number;
  /** The longest that any partition's committed offset stood still. */
  recoverySeconds: number;
}

export const startChaosCluster = () =>
  startCluster({
    nodes: 3,
    properties: {
      'broker.session.timeout.ms': 3000,
      'broker.heartbeat.interval.ms': 500,
      'leader.imbalance.check.interval.seconds': 1,
      'transaction.abort.timed.out.transaction.cleanup.interval.ms': 2000,
      // As on many real clusters: a client that does not opt out makes a topic of every typo.
      'auto.create.topics.enable': true,
    },
  });

/** Runs the faults one after another on a group of two members, then compares the ids that went in and came out. */
export async function runChaos(cluster: Cluster, plan: Plan): Promise<Outcome[]> {
  const { brokers } = cluster;
  const { delivery, sessionTimeoutMs } = plan;
  const [input, output, letters, group] = [`${delivery}-in`, `${delivery}-out`, `${delivery}-dead`, delivery];
  await createTopics(brokers, [input, output, letters], { partitions: PARTITIONS });
  const folder = mkdtempSync(join(tmpdir(), 'proviso-chaos-'));
  const client = createClient({ brokers });
  const producer = createProducer(client);
  const running = abortedBy();
  const { signal } = running;
  const partitions = await client.partitionsOf(input);
  const ask = <Value>(attempt: () => Promise<Value>) => client.persist('watch', signal, attempt);

  let sent = 0;
  let sending: Promise<unknown> = Promise.resolve();
  const feed = (count: number) =>
    (sending = sending.then(() => {
      const messages = Array.from({ length: count }, () => {
        const id = sent++;
        const [language, text] = TEXTS[Math.floor(id / PARTITIONS) % TEXTS.length]!;
        const value = Buffer.from(JSON.stringify({ id, text, language }));
        return { topic: input, partition: id % PARTITIONS, key: Buffer.from(String(id)), value, headers: [] };
      });
      return producer.send(messages, signal);
    }));

  let committed = partitions.map(() => -1);
  let movedAt = partitions.map(() => Date.now());
  let [longestPause, excused] = [0, false];
  async function watch() {
    const stored = await ask(() =>
      client.coordinator('group', group, 'main', (at) => offsetFetch(at, group, partitions, false)),
    );
    const now = Date.now();
    if (!excused) longestPause = Math.max(longestPause, now - Math.min(...movedAt));
    for (const { partition, offset } of stored)
      if (excused || offset !== committed[partition]) movedAt[partition] = now;
    committed = partitions.map(({ partition }) => stored.find((each) => each.partition === partition)!.offset);
  }

  async function until(what: string, holds: () => boolean | Promise<boolean>) {
    for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(TICK_MS)) {
      signal.throwIfAborted();
      assert(Date.now() < deadline, `Gave up waiting until ${what}. The members' logs are in ${folder}.`);
    }
  }
  async function caughtUp() {
    const ends = await ask(() => listOffsets(client, partitions, 'latest'));
    await until('the backlog was gone', () => ends.every(({ partition, offset }) => committed[partition]! >= offset));
  }
  const repeat = (step: () => Promise<unknown>, stop: AbortSignal) =>
    (async () => {
      while (!stop.aborted) await Promise.all([step(), pause(TICK_MS, stop)]);
    })().catch((error) => running.abort(error));

  const started: Promise<Member>[] = [];
  const options = {
    ...{ brokers: brokers.join(), group, delivery, workers: 1 },
    ...{ 'input-topic': input, 'output-topic': output, 'dead-letter-topic': letters },
    ...{ 'session-timeout-ms': sessionTimeoutMs, 'stall-timeout-ms': 3 * sessionTimeoutMs },
  };
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const start = () => (started[started.length] = startMember(args, join(folder, String(started.length))));

  try {
    let owed = 0;
    const scene: Scene = {
      ...{ cluster, sessionTimeoutMs, exactlyOnce: delivery === 'exactly-once', startMember: start, caughtUp },
      members: await Promise.all([start(), start()]),
      async flood() {
        const rest = owed;
        owed = 0;
        await feed(rest);
      },
      async progress() {
        const before = committed;
        await until('every partition moved', () => committed.every((offset, index) => offset > before[index]!));
      },
      async revive(node) {
        await node.start();
        await until('the broker was in sync', async () => {
          const { topics } = await ask(() => withAdmin([node.address], (admin) => admin.fetchTopicMetadata()));
          const all = topics.flatMap((topic) => topic.partitions);
          return all.every(({ isr, replicas, leader }) => isr.length === replicas.length && leader === replicas[0]);
        });
      },
      async requireReplicas(count) {
        const configEntries = [{ name: 'min.insync.replicas', value: String(count) }];
        const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: output, configEntries }];
        await ask(() => withAdmin(brokers, (admin) => admin.alterConfigs({ validateOnly: false, resources })));
      },
      async excuse(hold) {
        excused = true;
        await hold();
        excused = false;
      },
    };
    const isShared = () => scene.members.every((member) => member.partitions() === PARTITIONS / 2);

    void repeat(watch, signal);
    const trickling = abortedBy(signal);
    // About a second's work is kept waiting. That saturates the members, yet a pause in a partition is a fault's doing
    // and not a wait for its turn.
    const history: number[] = [];
    const trickle = repeat(() => {
      const done = committed.reduce((sum, offset) => sum + Math.max(offset, 0), 0);
      if (history.push(done) > 1000 / TICK_MS) history.shift();
      const room = Math.max(LEAST_BACKLOG, 1.5 * (done - history[0]!)) - (sent - done);
      const extra = Math.max(Math.min(owed, Math.floor(room)), 0);
      owed -= extra;
      return feed(PARTITIONS + extra);
    }, trickling.signal);
    const spans: { fault: string; from: number; recoverySeconds: number }[] = [];
    for (const [fault, { blows }] of Object.entries(plan.faults)) {
      plan.onFault?.(fault);
      await until('the members shared the partitions', isShared);
      const from = spans.length === 0 ? 0 : sent;
      // Earlier records are committed first, or this fault's duplicates would be counted against the last one.
      await sending;
      await caughtUp();
      [longestPause, movedAt] = [0, movedAt.map(() => Date.now())];
      for (const blow of blows) {
        owed = Math.ceil(plan.records / Object.keys(plan.faults).length / blows.length);
        await scene.progress();
        await unlessAborted(blow(scene), signal);
        await until('the members shared the partitions', isShared);
        await until('the load was sent', () => owed === 0);
        await caughtUp();
      }
      spans.push({ fault, from, recoverySeconds: longestPause / 1000 });
    }
    trickling.abort();
    await trickle;
    await caughtUp();
    for (const member of scene.members) assert.equal(await member.stop('SIGTERM'), 0);

    // A killed member's transaction hides all that follows it until it times out.
    await until('no transaction was open', async () => {
      const stable = await ask(async () => listOffsets(client, await client.partitionsOf(output), 'latest'));
      const high = await withAdmin(brokers, (admin) => admin.fetchTopicOffsets(output));
      return high.every(({ partition, high }) => stable[partition]!.offset === Number(high));
    });
    const dead = await withAdmin(brokers, (admin) => admin.fetchTopicOffsets(letters));
    assert(
      dead.every(({ high }) => high === '0'),
      'a good record became a dead letter',
    );
    const { counts, disordered } = await audit(brokers, output, sent);
    assert.equal(disordered, 0, 'records came out of order');
    rmSync(folder, { recursive: true });
    return spans.map(({ fault, from, recoverySeconds }, index) => {
      const own = counts.subarray(from, spans[index + 1]?.from);
      const duplicated = own.reduce((sum, count) => sum + Math.max(count - 1, 0), 0);
      return {
        fault,
        records: own.length,
        lost: own.filter((count) => count === 0).length,
        duplicated,
        recoverySeconds,
      };
    });
  } finally {
    running.abort();
    client.close();
    await Promise.allSettled(started.map(async (member) => (await member).stop('SIGKILL')));
  }
}

/** The outcomes that break the guarantee. */
export const breaches = ({ delivery, faults }: Plan, outcomes: Outcome[]) =>
  outcomes.filter(
    ({ fault, lost, duplicated }) =>
      lost > 0 || (duplicated > 0 && (delivery === 'exactly-once' || !faults[fault]!.mayRepeat)),
  );
