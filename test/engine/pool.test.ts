import { once } from 'node:events';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startEngine } from '../../src/engine/pool.js';
import { UserError } from '../../src/errors.js';
import { decodeAnnotatedReview } from '../../src/records/annotated-review.js';

const CPU = { model: 'fast', runtime: 'onnx', device: 'cpu' };
const review = (text, language = 'en') => ({ id: 'r', text, language, fields: { stars: '2' }, source: null });
const REVIEWS = [review('😀 The flash is horrible when used indoors.'), review(null), review('Sehr gut.', 'de')];
const timeless = (records) => records.map((record) => ({ ...record, processedAt: 0 }));

const threads = [];
process.on('worker', (thread) => threads.push(thread));
let engine;
beforeAll(async () => (engine = await startEngine({ ...CPU, workers: 1 })));
afterAll(() => engine.close());

it('gives the same records as objects, JSON and Avro', async () => {
  const records = await engine.annotate(REVIEWS);
  const [json, avro] = await Promise.all([engine.encode(REVIEWS, 'json'), engine.encode(REVIEWS, 'avro')]);
  expect(records[0]).toMatchObject({ conditions: [{ text: 'when used indoors', start: 24 }], model: engine.model });
  expect(timeless(json.records.map((line) => JSON.parse(line)))).toEqual(timeless(records));
  expect(timeless(avro.records.map((body) => decodeAnnotatedReview(body)))).toEqual(timeless(records));
  expect(avro.summaries).toEqual([
    { language: 'en', status: 'OK', sentences: 1, kinds: ['TEMPORAL'] },
    { language: 'en', status: 'NO_TEXT', sentences: 0, kinds: [] },
    { language: 'de', status: 'UNSUPPORTED_LANGUAGE', sentences: 0, kinds: [] },
  ]);
  expect((await engine.encode([], 'avro')).records).toEqual([]);
});

it('rejects the calls of a worker that dies, and replaces it', async () => {
  const [thread] = threads;
  const exited = once(thread, 'exit');
  void thread.terminate();
  await expect(engine.annotate(REVIEWS)).rejects.toThrow(/exited/);
  await exited;
  expect((await engine.annotate(REVIEWS))[0].conditions).toHaveLength(1);
  expect(threads).toHaveLength(2);
});

it('keeps a mistake found in a worker a UserError, and leaves no thread behind', async () => {
  const before = threads.length;
  const failure = await startEngine({ ...CPU, model: 'no/such/folder', workers: 2 }).catch((error) => error);
  expect(failure).toBeInstanceOf(UserError);
  expect(failure.message).toContain('no/such/folder');
  expect(threads.slice(before).map((thread) => thread.threadId)).toEqual([-1, -1]);
});

it('finishes the calls under way when it closes, and takes no more', async () => {
  const two = await startEngine({ ...CPU, workers: 2, threshold: 0.25 });
  const calls = Array.from({ length: 9 }, (_, id) => two.annotate([{ ...REVIEWS[0], id: String(id) }]));
  await two.close();
  const records = (await Promise.all(calls)).flat();
  expect(records.map(({ id }) => id).join('')).toBe('012345678');
  expect(records[0].model.threshold).toBe(0.25);
  await expect(two.annotate(REVIEWS)).rejects.toThrow('closed');
});
