import { startCluster } from './cluster.js';
import { canRunJars } from './jars.js';

export interface Broker {
  brokers: string[];
  stop(): Promise<void>;
}

export const WHAT_TO_INSTALL = 'Docker, or Java 17 or later and Maven';

/** How a broker can be run here, if at all. `PROVISO_LOCAL_KAFKA=jars` leaves Docker alone. */
export async function brokerRuntime(): Promise<'docker' | 'jars' | undefined> {
  if (process.env.PROVISO_LOCAL_KAFKA !== 'jars') {
    const { dockerAnswers } = await import('./container.js');
    if (await dockerAnswers()) return 'docker';
  }
  return canRunJars() ? 'jars' : undefined;
}

/** One node of Apache Kafka on loopback, on a free port by default. Its data goes when it stops. */
export async function startBroker(port?: number): Promise<Broker> {
  const runtime = await brokerRuntime();
  if (runtime === undefined) throw new Error(`A local Kafka needs ${WHAT_TO_INSTALL}.`);
  if (runtime === 'jars') return startCluster({ port });
  const { startContainer } = await import('./container.js');
  return startContainer(port);
}
