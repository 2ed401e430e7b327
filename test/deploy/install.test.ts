import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { canRunJars } from '../../scripts/broker/jars.js';
import { freePorts } from '../../scripts/broker/processes.js';
import { createTopics } from '../../scripts/broker/topics.js';
import { describeNeeding, onPath } from '../support/needs.js';
import { REVIEW, startProviso, testFolder, topicsAt } from '../support/proviso-process.js';
import { startSecureKafka } from '../support/secure-kafka.js';
import { customResource, startApiServer } from './api-server.js';

const PROGRAMS = ['helm', 'kubectl', 'kube-apiserver', 'etcd', 'openssl'];
const describeWithKubernetes = describeNeeding(
  `${PROGRAMS.join(', ')}, Java and Maven`,
  PROGRAMS.every(onPath) && canRunJars(),
);

describeWithKubernetes('the chart on an API server', () => {
  let server;
  const create = (...items) => server.kubectl(['create', '--filename=-'], { apiVersion: 'v1', kind: 'List', items });
  const get = async (...what) => JSON.parse(await server.kubectl(['get', ...what, '--output=json']));
  const helm = (action, release, values, ...args) =>
    server.helm([action, release, 'helm/proviso', ...args, '--values=-'], values);

  /** The policy is enforced on pods, which no controller makes here. */
  const admit = ({ spec: { template } }) => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...template.metadata, name: 'pod' }, spec: template.spec };
    return server.kubectl(['create', '--dry-run=server', '--filename=-'], pod);
  };

  beforeAll(async () => {
    server = await startApiServer();
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await create(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'mining', labels } },
      { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'nvidia' }, handler: 'nvidia' },
      ...['ScaledObject', 'TriggerAuthentication'].map((kind) => customResource('keda.sh', 'v1alpha1', kind)),
      ...['ServiceMonitor', 'PrometheusRule'].map((kind) => customResource('monitoring.coreos.com', 'v1', kind)),
    );
    await server.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  });
  afterAll(() => server?.stop());

  it('installs, upgrades and rolls back under the restricted policy', async () => {
    const minimal = { kafka: { brokers: 'kafka.example:9092' } };
    const deployment = () => get('deployment/proviso');
    await helm('install', 'proviso', minimal);
    await admit(await deployment());

    await helm('upgrade', 'proviso', minimal, '--values=helm/proviso/values-gpu.yaml');
    await admit(await deployment());

    // Twice, as a Job's pod cannot be changed in place.
    for (const tag of ['one', 'two']) {
      await helm('upgrade', 'proviso', { image: { tag } }, '--values=test/deploy/every-value.yaml');
    }
    const kinds = 'deploy,job,svc,sa,pdb,netpol,scaledobjects,triggerauthentications,servicemonitors,prometheusrules';
    const { items } = await get(kinds);
    expect(items).toHaveLength(10);
    await Promise.all(items.slice(0, 2).map(admit));

    await server.helm(['rollback', 'proviso', '1']);
    expect((await get(kinds)).items).toHaveLength(4);

    await helm('upgrade', 'proviso', { ...minimal, securityContext: { allowPrivilegeEscalation: true } });
    await expect(admit(await deployment())).rejects.toThrow('violates PodSecurity "restricted');
  }, 120_000);

  /** Starts the stored container as a kubelet would, but with its Secrets in a temporary folder. */
  async function start(workload) {
    const { containers, volumes } = workload.spec.template.spec;
    const [{ args, env, volumeMounts }] = containers;
    const read = async (name, key) => Buffer.from((await get(`secret/${name}`)).data[key], 'base64').toString();
    const folder = testFolder();
    for (const { secret } of volumes.find(({ name }) => name === 'secrets').projected.sources) {
      for (const { key, path } of secret.items) writeFileSync(join(folder, path), await read(secret.name, key));
    }
    const { mountPath } = volumeMounts.find(({ name }) => name === 'secrets');
    const variables = {};
    for (const { name, value, valueFrom } of env) {
      variables[name] =
        value?.replace(mountPath, folder) ?? (await read(valueFrom.secretKeyRef.name, valueFrom.secretKeyRef.key));
    }
    return startProviso(args, variables);
  }

  it('starts a service and a backfill that annotate a review from a secured broker', async () => {
    const kafka = await startSecureKafka();
    onTestFinished(kafka.stop);
    await createTopics(kafka.brokers, ['reviews', 'conditions', 'history', 'rejects']);
    const topics = topicsAt(kafka.brokers);
    await topics.write('reviews', [JSON.stringify({ ...REVIEW, stars: 2 })]);

    const secret = (name, stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });
    await create(
      secret('authority', { 'ca.crt': readFileSync(kafka.file('ca.crt'), 'utf8') }),
      secret('login', { username: 'client', password: 'scram-secret' }),
    );
    const [port] = await freePorts(1);
    await helm('install', 'live', {
      kafka: {
        brokers: [kafka.listeners.SASL],
        deadLetterTopic: 'rejects',
        delivery: 'exactly-once',
        tls: { caSecret: 'authority' },
        sasl: { mechanism: 'SCRAM-SHA-512', secret: 'login' },
      },
      records: { keepFields: ['stars'] },
      service: { port },
      backfill: { enabled: true, outputTopic: 'history' },
    });
    const [deployment, job] = (await get('deploy,job', '--selector=app.kubernetes.io/instance=live')).items;
    const expected = [{ id: 'r1', fields: { stars: '2' }, conditions: [{ text: 'when used indoors' }] }];

    const service = await start(deployment);
    const container = deployment.spec.template.spec.containers[0];
    for (const { httpGet } of [container.startupProbe, container.readinessProbe, container.livenessProbe]) {
      const { containerPort } = container.ports.find(({ name }) => name === httpGet.port);
      const url = `http://127.0.0.1:${containerPort}${httpGet.path}`;
      await service.until(async () => (await fetch(url).catch(() => undefined))?.ok);
    }
    await service.until(async () => (await topics.annotated('conditions')).length > 0);
    expect(await service.stop('SIGTERM')).toBe(0);
    expect(await topics.annotated('conditions')).toMatchObject(expected);

    const backfill = await start(job);
    expect(await backfill.exited, backfill.log()).toBe(0);
    expect(await topics.annotated('history')).toMatchObject(expected);
  }, 180_000);
});
