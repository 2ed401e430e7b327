import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, startDaemon } from '../../scripts/broker/processes.js';

const flags = (settings) => Object.entries(settings).map(([name, value]) => `--${name}=${value}`);

/** A real kube-apiserver and etcd on loopback. It has no nodes or controllers: objects are admitted, and nothing runs. */
export async function startApiServer() {
  const folder = mkdtempSync(join(tmpdir(), 'proviso-kubernetes-'));
  const file = (name, content) => (writeFileSync(join(folder, name), content, { mode: 0o600 }), join(folder, name));
  const ports = await freePorts(3);
  const [etcdUrl, peerUrl] = ports.map((port) => `http://127.0.0.1:${port}`);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = file('signing.key', privateKey.export({ type: 'sec1', format: 'pem' }));

  const etcdFlags = flags({
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
  });
  const serverFlags = flags({
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': ports[2],
    'cert-dir': folder,
    'token-auth-file': file('tokens.csv', `${token},admin,admin,system:masters\n`),
    'authorization-mode': 'RBAC',
    'service-account-issuer': 'proviso-test',
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
  });
  const cluster = { server: `https://127.0.0.1:${ports[2]}`, 'certificate-authority': join(folder, 'apiserver.crt') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'mining' } }],
    'current-context': 'test',
  };
  // Only this environment, so that neither tool can find a real cluster of the developer's.
  const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG: file('kubeconfig', JSON.stringify(config)) };
  const tool = (program) => async (args, input?) => {
    const running = promisify(execFile)(program, args, { env });
    running.child.stdin.on('error', () => {}).end(input && JSON.stringify(input));
    return (await running).stdout;
  };
  const [kubectl, helm] = [tool('kubectl'), tool('helm')];

  const daemons = [
    startDaemon('etcd', etcdFlags, join(folder, 'etcd.log'), env),
    startDaemon('kube-apiserver', serverFlags, join(folder, 'apiserver.log'), env),
  ];
  async function stop() {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    rmSync(folder, { recursive: true, force: true });
  }
  try {
    await daemons[1].until(() => daemons[1].log().includes('Serving securely'));
    await daemons[1].until(() => kubectl(['get', '--raw', '/readyz']).then(Boolean, () => false));
  } catch (error) {
    await stop();
    throw error;
  }
  return { kubectl, helm, stop };
}

/** Enough of an operator's definition for its objects to be stored. Their fields are checked apart. */
export function customResource(group, version, kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}
