import { GenericContainer, getContainerRuntimeClient, Wait } from 'testcontainers';
import { localProperties } from './cluster.js';
import { freePorts } from './processes.js';

const IMAGE = 'apache/kafka:4.1.0';
const CLIENT_PORT = 9092;

/** An engine on another host does not count, nor one outside this container: its loopback is not ours. */
export const dockerAnswers = (): Promise<boolean> =>
  getContainerRuntimeClient().then(
    ({ info }) => ['localhost', '127.0.0.1'].includes(info.containerRuntime.host),
    () => false,
  );

/** Testcontainers publishes ports on every interface, which would open a broker with no password to the network. */
class LoopbackContainer extends GenericContainer {
  withLoopbackPort(container: number, host: number): this {
    this.withExposedPorts({ container, host });
    this.hostConfig.PortBindings = { [`${container}/tcp`]: [{ HostIp: '127.0.0.1', HostPort: String(host) }] };
    return this;
  }
}

/** One node of Apache Kafka's own image. Testcontainers removes it if this process dies. */
export async function startContainer(port?: number) {
  const hostPort = (await freePorts(1, port))[0]!;
  const properties = {
    ...localProperties(1),
    'node.id': 1,
    'controller.quorum.voters': '1@localhost:9093',
    listeners: `CLIENT://:${CLIENT_PORT},CONTROLLER://:9093,PLAINTEXT://:9094`,
    'advertised.listeners': `CLIENT://127.0.0.1:${hostPort},PLAINTEXT://localhost:9094`,
    'listener.security.protocol.map': 'CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT',
  };
  const variables = Object.entries(properties).map(
    ([key, value]) => [`KAFKA_${key.replaceAll('.', '_').toUpperCase()}`, String(value)] as const,
  );
  const container = await new LoopbackContainer(IMAGE)
    .withLoopbackPort(CLIENT_PORT, hostPort)
    .withEnvironment(Object.fromEntries(variables))
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .withStartupTimeout(170_000)
    .start();
  return { brokers: [`127.0.0.1:${hostPort}`], stop: async () => void (await container.stop()) };
}
