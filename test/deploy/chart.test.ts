import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { toCommand, variableOf } from '../../src/cli/command.js';
import { serve } from '../../src/cli/serve.js';
import { describeWithPrograms } from '../support/needs.js';
import { testFolder } from '../support/proviso-process.js';

const CHART = 'helm/proviso';
const BROKERS = '--set=kafka.brokers=kafka.example:9092';
const EVERYTHING = '--values=test/deploy/every-value.yaml';
const GPU = `--values=${CHART}/values-gpu.yaml`;

const helm = (...args) => execFileSync('helm', args, { encoding: 'utf8', stdio: 'pipe' });
function render(...args) {
  const documents = parseAllDocuments(helm('template', 'proviso', CHART, '--namespace=mining', ...args));
  return Object.fromEntries(documents.map((document) => [document.get('kind'), document.toJS()]));
}
const podOf = (workload) => workload.spec.template.spec;
const variablesOf = (workload) =>
  Object.fromEntries(podOf(workload).containers[0].env.map(({ name, value }) => [name, value ?? 'from a Secret']));

describeWithPrograms('helm')('the chart', () => {
  it.each([[BROKERS], [BROKERS, GPU], [EVERYTHING]])('passes helm lint with %s', (...args) => {
    expect(helm('lint', '--strict', CHART, ...args)).toContain('0 chart(s) failed');
  });

  it('has the version of the package', () => {
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(podOf(render(BROKERS).Deployment).containers[0].image).toBe(`proviso:${version}-cpu`);
  });

  it.each([
    ['replicas=1', 'brokers'],
    ['kafka.brokers=kafka', 'brokers'],
    ['kafka.brokers=k:1,kafka.outputTopik=a', 'outputTopik'],
    ['kafka.brokers=k:1,kafka.sasl.mechanism=PLAIN', 'secret'],
    ['kafka.brokers=k:1,backfill.enabled=true', 'outputTopic'],
    ['kafka.brokers=k:1,schemaRegistry.url=https://user:secret@registry', 'url'],
  ])('refuses %s', (values, culprit) => {
    const { status, stderr } = spawnSync('helm', ['template', CHART, '--set', values], { encoding: 'utf8' });
    expect(status).toBe(1);
    expect(stderr).toContain(culprit);
  });

  it('sets only options that `proviso serve` has, to values that it accepts', () => {
    const options = new Map(Object.entries(serve.options).map(([key, option]) => [variableOf(key), option]));
    const bearer = render(EVERYTHING, '--set=schemaRegistry.auth=bearer,kafka.sasl.plaintext=true');
    const { Deployment, Job } = render(EVERYTHING);
    for (const workload of [Deployment, Job, bearer.Deployment, render(BROKERS, GPU).Deployment]) {
      for (const [name, value] of Object.entries(variablesOf(workload)).filter(([name]) => name !== 'TZ')) {
        expect([...options.keys()]).toContain(name);
        expect(() => options.get(name).parse(value, undefined), name).not.toThrow();
      }
      expect(toCommand(serve).parseOptions(podOf(workload).containers[0].args).unknown).toEqual([]);
    }
    expect(variablesOf(Deployment)).toMatchObject({ PROVISO_THRESHOLD: '0', PROVISO_MODEL: '/model' });
  });

  it('offers the choices that `proviso serve` has', () => {
    const { kafka, records, model } = JSON.parse(readFileSync(`${CHART}/values.schema.json`, 'utf8')).properties;
    const offered = { ...kafka.properties, ...records.properties, ...model.properties };
    offered.saslMechanism = kafka.properties.sasl.properties.mechanism;
    for (const key of ['delivery', 'inputFormat', 'outputFraming', 'runtime', 'saslMechanism']) {
      expect(offered[key].enum.filter(Boolean).sort()).toEqual([...serve.options[key].choices].sort());
    }
  });

  it('gives a stopping pod longer than its drain', () => {
    const { Deployment } = render(BROKERS, '--set=drainSeconds=90');
    expect(variablesOf(Deployment).PROVISO_DRAIN_TIMEOUT_MS).toBe('90000');
    expect(podOf(Deployment).terminationGracePeriodSeconds).toBe(100);
  });

  it('puts the accurate model on a GPU and leaves the replicas to KEDA', () => {
    const { Deployment, ScaledObject, TriggerAuthentication } = render(BROKERS, GPU);
    expect(variablesOf(Deployment)).toMatchObject({ PROVISO_MODEL: 'accurate', PROVISO_DEVICE: 'cuda' });
    expect(podOf(Deployment)).toMatchObject({
      runtimeClassName: 'nvidia',
      tolerations: [{ key: 'nvidia.com/gpu' }],
      containers: [{ image: expect.stringMatching(/-gpu$/), resources: { limits: { 'nvidia.com/gpu': 1 } } }],
    });
    expect(Deployment.spec).not.toHaveProperty('replicas');
    expect(ScaledObject.spec.triggers[0]).not.toHaveProperty('authenticationRef');
    expect(TriggerAuthentication).toBeUndefined();
    // Older releases of KEDA refuse `sasl: none`.
    expect(ScaledObject.spec.triggers[0].metadata).not.toHaveProperty('sasl');
  });

  it("has KEDA watch the pods' own group on every topic, with the pods' login", () => {
    const { Deployment, ScaledObject, TriggerAuthentication } = render(EVERYTHING);
    const variables = variablesOf(Deployment);
    expect(ScaledObject.spec.triggers.map(({ metadata }) => metadata)).toEqual(
      ['reviews', 'comments'].map((topic) => ({
        bootstrapServers: variables.PROVISO_BROKERS,
        consumerGroup: variables.PROVISO_GROUP,
        topic,
        lagThreshold: '3000000',
        offsetResetPolicy: 'earliest',
        version: '2.8.0',
        tls: 'enable',
        sasl: 'oauthbearer',
      })),
    );
    const { secretTargetRef, env } = TriggerAuthentication.spec;
    expect(secretTargetRef.map(({ parameter }) => parameter)).toEqual(['username', 'ca', 'cert', 'key', 'password']);
    for (const { name } of env) expect(variables).toHaveProperty(name);
  });

  it('keeps the backfill out of the live group and Service, but inside the network policy', () => {
    const { Job, Service, NetworkPolicy } = render(EVERYTHING);
    expect(variablesOf(Job)).toMatchObject({ PROVISO_GROUP: 'proviso-backfill', PROVISO_UNTIL_END: 'true' });
    expect(Job.spec.template.metadata.labels).not.toMatchObject(Service.spec.selector);
    expect(Job.spec.template.metadata.labels).toMatchObject(NetworkPolicy.spec.podSelector.matchLabels);
    expect(NetworkPolicy.spec.egress[1].ports.map(({ port }) => port)).toEqual([9093, 9094, 8081, 443]);
  });

  it('limits every alert to its own release', () => {
    const rules = render(EVERYTHING, '--set=fullnameOverride=shadow').PrometheusRule.spec.groups[0].rules;
    expect(rules).toHaveLength(parse(readFileSync(`${CHART}/files/alerts.yaml`, 'utf8')).groups[0].rules.length);
    const selectors = rules.flatMap(({ expr }) => expr.match(/\{.*?\}/g));
    for (const selector of selectors) expect(selector).toContain('namespace="mining", job="shadow"');
  });

  // These types are generated from the operators' published definitions, and a literal may hold no field that they lack.
  it('uses only fields that KEDA and the Prometheus Operator define', () => {
    const modules = { 'keda.sh/v1alpha1': 'keda', 'monitoring.coreos.com/v1': 'prometheus-operator' };
    const objects = Object.values(render(EVERYTHING)).filter(({ apiVersion }) => apiVersion in modules);
    expect(objects).toHaveLength(4);
    const misspelt = { ...objects[0], spec: { ...objects[0].spec, misspelt: 1 } };
    const declarations = [...objects, misspelt].map((object, index) => {
      const module = `@kubernetes-models/${modules[object.apiVersion]}/${object.apiVersion}/${object.kind}`;
      return `export const object${index}: import('${module}').I${object.kind} = ${JSON.stringify(object)};`;
    });
    const folder = testFolder();
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(resolve('node_modules/@kubernetes-models'), join(folder, 'node_modules/@kubernetes-models'));
    writeFileSync(join(folder, 'objects.ts'), declarations.join('\n'));
    const tsc = [resolve('node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--skipLibCheck', 'objects.ts'];
    const { stdout } = spawnSync(process.execPath, tsc, { cwd: folder, encoding: 'utf8' });
    expect(stdout.trim().split('\n')).toEqual([expect.stringMatching(/^objects.ts\(5,.*misspelt/)]);
  });
});
