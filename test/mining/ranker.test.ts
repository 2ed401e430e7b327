import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { annotateTexts } from '../../src/mining/annotate.js';
import { readModel } from '../../src/mining/model-folder.js';
import { loadRanker } from '../../src/mining/ranker.js';
import { openOnnx } from '../../src/network/onnx-runner.js';
import { loadTensorFlow } from '../../src/network/tensorflow.js';
import { openTensorFlow } from '../../src/network/tensorflow-runner.js';

const SAMPLES = readFileSync('samples/labelled.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const FLASH = 'The flash is horrible when used indoors, but the lens is good enough for amateurs.';

function expectSame(actual, expected, tolerance) {
  const spans = (annotations) =>
    annotations.map(({ conditions }) => conditions.map((condition) => ({ ...condition, score: 0 })));
  const scores = (annotations) => annotations.flatMap(({ conditions }) => conditions.map(({ score }) => score));
  expect(spans(actual)).toEqual(spans(expected));
  expect(scores(expected).length).toBeGreaterThan(8);
  scores(actual).forEach((score, at) => expect(Math.abs(score - scores(expected)[at])).toBeLessThanOrEqual(tolerance));
}

describe.each(['fast', 'accurate'])('%s', (name) => {
  let model, miner;
  const annotate = (texts, by = miner) => annotateTexts(by, texts, model.manifest.threshold);
  beforeAll(async () => {
    model = await readModel(name);
    miner = await loadRanker(model, openOnnx('cpu'));
  });

  test('gives each condition its kind, connective and consequent', async () => {
    const [{ language, conditions }] = await annotate([{ text: FLASH }]);
    expect(language).toBe('en');
    expect(conditions).toMatchObject([
      {
        start: 22,
        end: 39,
        text: 'when used indoors',
        kind: 'TEMPORAL',
        connective: 'when',
        consequent: { text: 'The flash is horrible' },
      },
      { text: 'for amateurs', kind: 'AUDIENCE', connective: 'for', consequent: { text: 'the lens is good enough' } },
    ]);
  });

  test('a score does not depend on the batch', async () => {
    const long = SAMPLES.slice(0, 9).map((_, count) => ({
      text: 'we liked the colour and '.repeat(2 * count) + FLASH,
      language: 'en',
    }));
    const texts = [...SAMPLES, ...long];
    const alone = [];
    for (const text of texts) alone.push(...(await annotate([text])));
    expectSame(await annotate(texts), alone, 1e-5);
  });

  test('TensorFlow.js and ONNX find the same', async () => {
    const exact = await loadRanker(model, openOnnx('cpu', { integer: false }));
    const tensorflow = await loadRanker(model, openTensorFlow(await loadTensorFlow()));
    expectSame(await annotate(SAMPLES, tensorflow), await annotate(SAMPLES, exact), 1e-4);
  });

  test.each([
    ['capitals', (text) => text.toUpperCase()],
    ['curly quotes', (text) => text.replaceAll("'", '’')],
    ['decomposed accents', (text) => text.normalize('NFD')],
    ['emoji', (text) => '😀 ' + text.replaceAll(', ', ' 👍🏽, ').replaceAll('. ', '. 🎉')],
    ['markup', (text) => text.replaceAll('. ', '.<br />').replaceAll("'", '&#39;').replaceAll('é', '&eacute;')],
    ['line breaks', (text) => text.replace(/(\S+ \S+ \S+) /g, '$1\r\n')],
    ['no space after a full stop', (text) => text.replaceAll('. ', '.')],
  ])('%s give the same conditions as clean text', async (_, type) => {
    const reviews = ['en', 'es', 'fr', 'it'].map((language) =>
      SAMPLES.filter((sample) => sample.language === language)
        .map(({ text }) => text)
        .join(' '),
    );
    reviews.push("J'adore ce four. L'écran s'éteint lorsqu'il fait très chaud.");
    const typed = reviews.map(type);
    const [clean, found] = [
      await annotate(reviews.map((text) => ({ text }))),
      await annotate(typed.map((text) => ({ text }))),
    ];
    const essence = ({ language, conditions }) => [
      language,
      conditions.map(({ kind, connective, score, sentence }) => [kind, connective, score.toFixed(3), sentence]),
    ];
    expect(found.map(essence)).toEqual(clean.map(essence));
    found.forEach(({ conditions }, at) => {
      for (const { start, end, text } of conditions) expect([...typed[at]].slice(start, end).join('')).toBe(text);
    });
  });

  test('a run-on sentence is read to its end', async () => {
    const clause =
      'we walked to the shop and the staff were kind, but the flash is horrible when it is used indoors, and ';
    const [{ sentences, conditions }] = await annotate([{ text: clause.repeat(30) + 'that is all', language: 'en' }]);
    expect(sentences).toHaveLength(1);
    expect(conditions.map(({ start }) => start)).toEqual(
      Array.from({ length: 30 }, (_, at) => at * clause.length + clause.indexOf('when')),
    );
  });

  test('says what it did not look at', async () => {
    const found = await annotate([
      { text: null },
      { text: ' \n' },
      { text: FLASH, language: 'de-DE' },
      { text: '★★★' },
    ]);
    expect(found.map(({ status }) => status)).toEqual(['NO_TEXT', 'NO_TEXT', 'UNSUPPORTED_LANGUAGE', 'OK']);
    expect(found.flatMap(({ conditions }) => conditions)).toEqual([]);
  });

  test('conditions are in order, apart, and inside their sentence', async () => {
    const word = fc.oneof(
      fc.constantFrom(...FLASH.split(' '), 'if', 'si', '.', '😀', '&amp;', '\n'),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    const property = fc.asyncProperty(fc.array(word, { maxLength: 150, size: 'max' }), async (words) => {
      const [{ sentences, conditions }] = await annotateTexts(miner, [{ text: words.join(' '), language: 'en' }], 0);
      conditions.forEach(({ start, end, consequent, sentence, score }, at) => {
        expect(start).toBeGreaterThanOrEqual(Math.max(conditions[at - 1]?.end ?? 0, sentences[sentence].start));
        expect(end).toBeLessThanOrEqual(sentences[sentence].end);
        expect(!consequent || consequent.end <= start || consequent.start >= end).toBe(true);
        expect(score > 0 && score <= 1).toBe(true);
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
