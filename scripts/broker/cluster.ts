import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kafkaClassPath, kafkaTool, QUICK_JVM } from './jars.js';
import { freePorts, startDaemon, type Daemon } from './processes.js';

export interface ClusterOptions {
  /** Each node is both broker and controller. With three, topics default to replication 3 and two in-sync replicas. */
  nodes?: 1 | 3;
  /** The first node's plain-text port; a free one by default. */
  port?: number;
  /** Broker settings, over the defaults. */
  properties?: Record<string, string | number | boolean>;
  /** Further listeners, by name: `{ SECURE: 'SASL_SSL' }`. */
  listeners?: Record<string, 'SSL' | 'SASL_SSL' | 'SASL_PLAINTEXT'>;
  /** For the storage formatter, such as `--add-scram`. */
  formatArguments?: string[];
  /** The default starts quickly; a benchmark wants the optimising compiler, so passes its own. */
  jvmOptions?: string[];
}

export interface KafkaNode {
  id: number;
  address: string;
  /** Addresses of the further listeners, by name. */
  listeners: Record<string, string>;
  /** Starts a stopped node on the same ports and data. Resolves once it serves clients. */
  start(): Promise<void>;
  /** A controlled shutdown, which hands leadership over first. */
  stop(): Promise<void>;
  kill(): Promise<void>;
  log(): string;
}

export interface Cluster {
  brokers: string[];
  nodes: KafkaNode[];
  /** Kills every node and deletes its data. */
  stop(): Promise<void>;
}

/** Settings for a throw-away cluster: small internal topics, no waiting for more members, no topics made by typos. */
export function localProperties(nodes: number): Record<string, string | number | boolean> {
  const inSync = Math.min(nodes, 2);
  return {
    'process.roles': 'broker,controller',
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    'auto.create.topics.enable': false,
    'default.replication.factor': nodes,
    'min.insync.replicas': inSync,
    'offsets.topic.replication.factor': nodes,
    'offsets.topic.num.partitions': nodes,
    'transaction.state.log.replication.factor': nodes,
    'transaction.state.log.min.isr': inSync,
    'transaction.state.log.num.partitions': nodes,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 8 * 2 ** 20,
  };
}

const LOGGING = ['defaultLogLevel=warn', 'showDateTime=true', 'log.kafka.server.KafkaRaftServer=info'].map(
  (setting) => `-Dorg.slf4j.simpleLogger.${setting}`,
);

/** Runs Apache Kafka's own jars in KRaft mode on loopback. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const { nodes: count = 1, formatArguments = [], jvmOptions = QUICK_JVM } = options;
  const java = [...jvmOptions, ...LOGGING, '-cp', await kafkaClassPath(), 'kafka.Kafka'];
  const protocols = Object.entries({ PLAINTEXT: 'PLAINTEXT', CONTROLLER: 'PLAINTEXT', ...options.listeners });
  const ports = await freePorts(count * protocols.length, options.port);
  const addresses = Array.from({ length: count }, () =>
    Object.fromEntries(protocols.map(([name]) => [name, `127.0.0.1:${ports.shift()}`])),
  );
  const folder = mkdtempSync(join(tmpdir(), 'proviso-kafka-'));
  const configOf = (id: number) => join(folder, `${id}.properties`);

  const nodes = addresses.map((listeners, position) => {
    const id = position + 1;
    const urls = Object.entries(listeners).map(([name, address]) => `${name}://${address}`);
    const properties = {
      ...localProperties(count),
      'node.id': id,
      'log.dirs': join(folder, `${id}.data`),
      'controller.quorum.voters': addresses.map((other, index) => `${index + 1}@${other.CONTROLLER}`).join(),
      listeners: urls.join(),
      'listener.security.protocol.map': protocols.map((pair) => pair.join(':')).join(),
      ...options.properties,
    };
    const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
    writeFileSync(configOf(id), lines.join(''));
    return nodeOf(id, listeners, () => startDaemon('java', [...java, configOf(id)], join(folder, `${id}.log`)));
  });

  async function stop() {
    await Promise.all(nodes.map((node) => node.kill()));
    rmSync(folder, { recursive: true, force: true });
  }
  const format = ['format', `--cluster-id=${randomBytes(16).toString('base64url')}`, ...formatArguments];
  try {
    await Promise.all(nodes.map(({ id }) => kafkaTool('kafka.tools.StorageTool', [...format, '-c', configOf(id)])));
    await Promise.all(nodes.map((node) => node.start()));
  } catch (error) {
    await stop();
    throw error;
  }
  return { brokers: nodes.map((node) => node.address), nodes, stop };
}

function nodeOf(id: number, listeners: Record<string, string>, launch: () => Daemon): KafkaNode {
  let daemon: Daemon | undefined;
  const log = () => daemon?.log() ?? '';
  return {
    id,
    address: listeners.PLAINTEXT!,
    listeners,
    log,
    async start() {
      daemon = launch();
      await daemon.until(() => log().includes('Kafka Server started'));
    },
    stop: async () => void (await daemon?.stop('SIGTERM')),
    kill: async () => void (await daemon?.stop('SIGKILL')),
  };
}
