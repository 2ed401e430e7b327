import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { freePorts } from '../../scripts/broker/processes.js';
import { withAdmin } from '../../scripts/broker/topics.js';
import { describeWithJars, describeWithKafka, newTopic, sharedBrokers } from '../support/kafka.js';

const listening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1');
    socket.on('connect', () => resolve(Boolean(socket.destroy()))).on('error', () => resolve(false));
  });

describeWithKafka('the shared broker', () => {
  it('has a topic ready as soon as it is created', async () => {
    const topic = await newTopic('harness', { partitions: 3 });
    const offsets = await withAdmin(await sharedBrokers(), (admin) => admin.fetchTopicOffsets(topic));
    expect(offsets.map(({ high }) => high)).toEqual(['0', '0', '0']);
  });
});

describeWithJars('npm run broker', () => {
  it('serves its topics, and leaves no broker behind when it is killed', async () => {
    const [port] = await freePorts(1);
    const folder = mkdtempSync(join(tmpdir(), 'proviso-test-'));
    const env = { ...process.env, PROVISO_LOCAL_KAFKA: 'jars', TMPDIR: folder };
    const child = spawn(process.execPath, ['--import', 'tsx', 'scripts/broker/main.ts', String(port)], { env });
    onTestFinished(() => {
      child.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    });
    expect(String(await once(child.stdout, 'data'))).toContain(`ready on 127.0.0.1:${port}`);
    expect(await withAdmin([`127.0.0.1:${port}`], (admin) => admin.listTopics())).toContain('reviews');

    child.kill('SIGKILL');
    await expect.poll(() => listening(port), { timeout: 10_000 }).toBe(false);
  }, 180_000);
});
