// The built command, its real model and a real broker.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { freePorts } from '../../scripts/broker/processes.js';
import { decodeAnnotatedReview } from '../../src/records/annotated-review.js';
import { describeWithKafka } from '../support/kafka.js';
import { eventually, kafkaBench, message, review, reviews } from '../support/service.js';

const TEXT = 'The flash is horrible when used indoors.';

function proviso(command, { brokers, inputTopic, outputTopic, deadLetterTopic, group }, ...args) {
  const env = {
    ...process.env,
    ...{ PROVISO_BROKERS: brokers.join(), PROVISO_GROUP: group, PROVISO_HTTP_PORT: '0', PROVISO_WORKERS: '1' },
    ...{
      PROVISO_INPUT_TOPIC: inputTopic,
      PROVISO_OUTPUT_TOPIC: outputTopic,
      PROVISO_DEAD_LETTER_TOPIC: deadLetterTopic,
    },
  };
  let child;
  let output = '';
  const exited = new Promise((resolve) => {
    child = execFile(process.execPath, ['dist/cli/main.js', command, ...args], { env }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
  child.stdout.on('data', (chunk) => (output += chunk));
  onTestFinished(() => void child.kill('SIGKILL'));
  const logged = (msg) =>
    eventually(() => {
      const lines = output
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
      return lines.find((line) => line.msg === msg) ?? expect.unreachable(output);
    });
  return { child, exited, logged };
}

const failure = (pattern) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^error: .*${pattern}.*\n$`)),
});

describeWithKafka('proviso serve', () => {
  it('annotates, answers probes and metrics, and exits 0 on SIGTERM', async () => {
    const bench = await kafkaBench();
    const service = proviso('serve', bench);
    const { httpPort } = await service.logged('started');
    const get = (path) => fetch(`http://127.0.0.1:${httpPort}${path}`);
    await service.logged('joined');
    const statuses = await Promise.all(['/healthz', '/readyz', '/'].map(async (path) => (await get(path)).status));
    expect(statuses).toEqual([200, 200, 404]);

    await bench.append([review('r1', 'k', TEXT), message('k2', TEXT)]);
    await eventually(async () => expect(await bench.committed()).toEqual([2]));
    expect(decodeAnnotatedReview((await bench.outputs())[0].value)).toMatchObject({
      ...{ id: 'r1', text: TEXT, language: 'en', status: 'OK' },
      conditions: [{ text: 'when used indoors' }],
      source: { topic: bench.inputTopic, partition: 0, offset: 0 },
    });
    const metrics = await (await get('/metrics')).text();
    expect(metrics).toContain(`proviso_consumer_lag{topic="${bench.inputTopic}",partition="0"} 0`);
    expect(metrics).toMatch(/proviso_info{.*model="fast".*device="cpu"/);

    service.child.kill('SIGTERM');
    const { code, stdout, stderr } = await service.exited;
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).not.toContain('flash');
  });

  it('refuses a wrong --text-field each time; once forced, replay mends it but for a deleted review', async () => {
    const bench = await kafkaBench();
    await bench.append([...reviews(150), message('r7', null)]);
    const wrong = ['--until-end', '--text-field', 'body'];
    for (let start = 0; start < 2; start++) {
      const { code, stderr } = await proviso('serve', bench, ...wrong).exited;
      expect({ code, stderr, stdout: '' }).toEqual(failure('first 100 records.*--text-field'));
    }
    expect(await bench.committed()).toEqual([-1]);

    expect((await proviso('serve', bench, ...wrong, '--skip-input-check').exited).code).toBe(0);
    const stdout = '149 replayed\n1 skipped: the review has since been edited or deleted\n';
    expect(await proviso('replay', bench).exited).toEqual({ code: 0, stdout, stderr: '' });
    const outputs = await bench.outputs();
    expect(outputs.filter(({ key }) => key.toString() === 'r7')).toMatchObject([{ value: null }]);
    expect(decodeAnnotatedReview(outputs.at(-1).value)).toMatchObject({ id: 'r149', source: { offset: 149 } });
  });

  it('does not call a backfill complete when it is stopped', async () => {
    const bench = await kafkaBench();
    await bench.append(reviews(20_000));
    const service = proviso('serve', bench, '--until-end', '--batch-size', '1');
    await service.logged('joined');
    service.child.kill('SIGTERM');
    expect(await service.exited).toMatchObject({ code: 1, stderr: expect.stringContaining('before the end') });
  });

  it('names the cause in one line when it cannot start', async () => {
    const bench = await kafkaBench();
    const taken = createServer().listen(0, '127.0.0.1');
    await once(taken, 'listening');
    onTestFinished(() => void taken.close());
    const [closed] = await freePorts(1);
    const cases = [
      [{ brokers: [`127.0.0.1:${closed}`] }, [], 'cannot be reached.*ECONNREFUSED.*--brokers'],
      [{ brokers: ['kafka'] }, [], 'HOST:PORT'],
      [{ inputTopic: 'absent' }, [], '"absent" does not exist.*--input-topic'],
      [{ deadLetterTopic: 'a b' }, [], 'not a valid name.*--dead-letter-topic'],
      [{ outputTopic: bench.inputTopic }, [], 'must differ'],
      [{}, ['--http-port', String(taken.address().port)], 'EADDRINUSE.*--http-port'],
    ];
    const results = cases.map(([changes, args]) => proviso('serve', { ...bench, ...changes }, ...args).exited);
    expect(await Promise.all(results)).toEqual(cases.map(([, , pattern]) => failure(pattern)));
  });
});
