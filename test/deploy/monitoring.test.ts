import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { freePorts } from '../../scripts/broker/processes.js';
import { variableOf } from '../../src/cli/command.js';
import { serve } from '../../src/cli/serve.js';
import { describeWithKafka, newTopic, sharedBrokers, uniqueName } from '../support/kafka.js';
import { describeWithPrograms } from '../support/needs.js';
import { startProviso, testDaemon, testFolder, topicsAt } from '../support/proviso-process.js';

const ALERTS = 'helm/proviso/files/alerts.yaml';
/** It has no series until something fails. */
const RETRIES = 'proviso_retries_total';
const read = (file) => readFileSync(file, 'utf8');
const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
const { rules } = parse(read(ALERTS)).groups[0];

it('every alert has a test and a section in the manual', () => {
  for (const { alert } of rules.filter((rule) => rule.alert)) {
    expect(read('deploy/alerts.test.yaml')).toContain(`alertname: ${alert}`);
    expect(read('docs/operations.md')).toContain(`### ${alert}`);
  }
});

describeWithPrograms('promtool')('the alerts', () => {
  it('fire when they should, and only then', () => {
    expect(run('promtool', 'test', 'rules', 'deploy/alerts.test.yaml')).toContain('SUCCESS');
  });
});

describeWithPrograms('docker-compose')('the Compose file', () => {
  it('is valid, publishes on loopback only, and sets options that exist', () => {
    const { services } = JSON.parse(run('docker-compose', '--file=deploy/compose.yaml', 'config', '--format=json'));
    const published = Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip));
    expect(published).toEqual(Array(5).fill('127.0.0.1'));
    const variables = Object.keys(services.proviso.environment);
    expect(Object.keys(serve.options).map(variableOf)).toEqual(expect.arrayContaining(variables));
  });
});

describeWithKafka('the running service', () => {
  describeWithPrograms('prometheus')('scraped by Prometheus', () => {
    it('has data for every dashboard query, and every series that an alert reads', async () => {
      const [brokers, [servicePort, prometheusPort]] = [await sharedBrokers(), await freePorts(2)];
      const [input, output, dead] = await Promise.all(['in', 'out', 'dead'].map((name) => newTopic(name)));
      const service = startProviso(['serve', '--workers=1', `--http-port=${servicePort}`], {
        PROVISO_BROKERS: brokers.join(),
        PROVISO_INPUT_TOPIC: input,
        PROVISO_OUTPUT_TOPIC: output,
        PROVISO_DEAD_LETTER_TOPIC: dead,
        PROVISO_GROUP: uniqueName('monitoring'),
      });
      await service.until(() => service.log().includes('"joined"'));

      const folder = testFolder();
      const config = read('deploy/prometheus.yaml').replace('proviso:9464', `127.0.0.1:${servicePort}`);
      writeFileSync(join(folder, 'config.yaml'), config.replace(/_interval: .*/g, '_interval: 1s'));
      cpSync(ALERTS, join(folder, 'alerts.yaml'));
      const prometheus = testDaemon('prometheus', [
        `--config.file=${folder}/config.yaml`,
        `--storage.tsdb.path=${folder}/data`,
        `--web.listen-address=127.0.0.1:${prometheusPort}`,
      ]);
      await prometheus.until(() => prometheus.log().includes('ready to receive web requests'));

      const panels = JSON.parse(read('deploy/grafana/dashboard.json')).panels.flatMap(({ targets }) => targets);
      const queries = [
        ...panels.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m').replace(/\$(namespace|job)/g, '.*')),
        ...rules.flatMap(({ expr }) => expr.match(/[\w:]+\{.*?\}/g)).filter((series) => !series.startsWith(RETRIES)),
        'ALERTS{alertname="ProvisoDeadLetters", alertstate="firing", reason="INVALID_JSON"}',
      ];
      async function hasData(query) {
        const url = `http://127.0.0.1:${prometheusPort}/api/v1/query?${new URLSearchParams({ query })}`;
        const { data } = await (await fetch(url)).json();
        return data?.result.some(({ value }) => Number.isFinite(Number(value[1])));
      }
      const topics = topicsAt(brokers);
      async function queriesWithoutData() {
        await topics.write(input, [...read('samples/reviews.jsonl').trim().split('\n'), '{broken']);
        const answers = await Promise.all(queries.map(hasData));
        return queries.filter((_, index) => !answers[index]);
      }
      await expect.poll(queriesWithoutData, { interval: 700, timeout: 60_000 }).toEqual([]);
      expect(await (await fetch(`http://127.0.0.1:${servicePort}/metrics`)).text()).toContain(
        `TYPE ${RETRIES} counter`,
      );
    }, 180_000);
  });
});
