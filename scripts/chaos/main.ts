// npm run chaos [-- --records N] [--delivery at-least-once|exactly-once] [--fault NAME]...
import { spawnSync } from 'node:child_process';
import { choice, defineCommand, integer, list, toCommand, withDefault } from '../../src/cli/command.js';
import { canRunJars } from '../broker/jars.js';
import { FAULTS } from './faults.js';
import { breaches, runChaos, startChaosCluster } from './run.js';

const DELIVERIES = ['at-least-once', 'exactly-once'] as const;

const chaos = defineCommand({
  name: 'npm run chaos --',
  summary: 'Run proviso serve through faults on three real brokers, and count what is lost or repeated',
  example: 'npm run chaos -- --records 50000 --delivery exactly-once --fault zombie',
  options: {
    records: withDefault(integer('records for each kind of delivery', 1, 100_000_000), 1_000_000),
    delivery: choice(DELIVERIES, 'only this kind (default: both)'),
    fault: list('NAME', `only these: ${Object.keys(FAULTS).join(', ')}`),
    sessionTimeoutMs: withDefault(integer("the members' session time-out", 1000, 60_000), 10_000),
  },
  async run({ records, delivery: only, fault: names, sessionTimeoutMs }) {
    if (!canRunJars() || spawnSync('kcat', ['-V']).error) command.error('This needs Java 17 or later, Maven and kcat.');
    const unknown = names.find((name) => !Object.hasOwn(FAULTS, name));
    if (unknown) command.error(`There is no fault "${unknown}". See --help.`);
    const faults = Object.fromEntries(Object.entries(FAULTS).filter(([name]) => !names.length || names.includes(name)));
    const cluster = await startChaosCluster();
    try {
      for (const delivery of only ? [only] : DELIVERIES) {
        const onFault = (name: string) => console.error(`${new Date().toISOString()} ${delivery}: ${name}`);
        const plan = { delivery, faults, records, sessionTimeoutMs, onFault };
        const outcomes = await runChaos(cluster, plan);
        console.log(`\n${delivery}\n\n| fault | records | lost | duplicated | recovery (s) |\n|---|--:|--:|--:|--:|`);
        for (const { fault, records, lost, duplicated, recoverySeconds } of outcomes) {
          console.log(`| ${[fault, records, lost, duplicated, recoverySeconds.toFixed(1)].join(' | ')} |`);
        }
        for (const { fault } of breaches(plan, outcomes)) {
          console.error(`FAILED: ${fault}`);
          process.exitCode = 1;
        }
      }
    } finally {
      await cluster.stop();
    }
  },
});

const command = toCommand(chaos);
await command.parseAsync();
