import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { decodeAnnotatedReview } from '../../src/records/annotated-review.js';
import { describeWithKafka } from '../support/kafka.js';
import { REVIEW, testFolder } from '../support/proviso-process.js';
import { kafkaBench, review } from '../support/service.js';

const proviso = (...args) => execFileSync(process.execPath, ['dist/cli/main.js', ...args], { stdio: 'pipe' });

describeWithKafka('serve --model FOLDER', () => {
  it('runs a model that train has written', { timeout: 180_000 }, async () => {
    const model = join(testFolder(), 'my-model');
    proviso('train', 'samples/labelled.jsonl', '--from', 'fast', '--epochs', '1', '--output', model);
    const bench = await kafkaBench();
    await bench.append([review('r1', 'key', REVIEW.text)]);
    const topics = ['--input-topic', bench.inputTopic, '--output-topic', bench.outputTopic];
    proviso(
      ...['serve', '--model', model, '--until-end', '--http-port', '0', '--brokers', bench.brokers.join()],
      ...['--group', bench.group, ...topics, '--dead-letter-topic', bench.deadLetterTopic],
    );
    expect((await bench.outputs()).map(({ value }) => decodeAnnotatedReview(value))).toMatchObject([
      { id: 'r1', model: { name: 'my-model' }, conditions: [{ text: 'when used indoors' }] },
    ]);
  });
});
