import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { decodeAnnotatedReview } from '../../src/records/annotated-review.js';
import { describeWithKafka } from '../support/kafka.js';
import { startProviso } from '../support/proviso-process.js';
import { kafkaBench, review } from '../support/service.js';

const REVIEWS = [
  ['Nice phone. I would buy it again when the battery is improved.', 'when the battery is improved'],
  ['Si te gusta la música, estos auriculares son perfectos.', 'Si te gusta la música'],
  ['Je vous le conseille si vous avez des enfants.', 'si vous avez des enfants'],
  ['Il forno funziona bene se lo pulisci spesso.', 'se lo pulisci spesso'],
  ['The parcel arrived and the colour is lovely.'],
];

describeWithKafka('serve --model cnn-bigru', () => {
  it("runs the paper's best system on raw text, from topic to topic", async () => {
    const bench = await kafkaBench();
    await bench.append(REVIEWS.map(([text], at) => review(`r${at}`, 'key', text)));
    startProviso([
      ...['serve', '--model', 'cnn-bigru', '--workers', '1', '--http-port', '0'],
      ...['--brokers', bench.brokers.join(), '--group', bench.group, '--input-topic', bench.inputTopic],
      ...['--output-topic', bench.outputTopic, '--dead-letter-topic', bench.deadLetterTopic],
    ]);
    await vi.waitFor(async () => expect(await bench.committed()).toEqual([REVIEWS.length]), {
      timeout: 200_000,
      interval: 2000,
    });
    const records = (await bench.outputs()).map(({ value }) => decodeAnnotatedReview(value));
    expect(records.map(({ text, conditions }) => [text, ...conditions.map(({ text }) => text)])).toEqual(REVIEWS);
    expect(records.map(({ language }) => language)).toEqual(['en', 'es', 'fr', 'it', 'en']);
    expect(records[0]).toMatchObject({
      model: { name: 'cnn-bigru' },
      conditions: [{ sentence: 1, connective: 'when', kind: null, consequent: null }],
    });
  });
});

it('ships cnn-bigru within 3 MB', () =>
  expect(statSync('models/cnn-bigru/weights.safetensors').size).toBeLessThan(3e6));

it("loads the papers' code for their systems alone", () => {
  const script = (model) => `
    import { Session } from 'node:inspector/promises';
    import { loadSystem } from './dist/engine/systems.js';
    import { readModel } from './dist/mining/model-folder.js';
    await loadSystem(await readModel('${model}'), async () => ({}));
    const session = new Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => console.log(params.url));
    await session.post('Debugger.enable');`;
  const loaded = (model) =>
    spawnSync(process.execPath, ['--input-type=module', '-e', script(model)], { encoding: 'utf8' }).stdout;
  expect(loaded('cnn-bigru')).toContain('/dist/papers/');
  const fast = loaded('fast');
  expect(fast).toContain('/dist/mining/ranker.js');
  expect(fast).not.toContain('/dist/papers/');
});
