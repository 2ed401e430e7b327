import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { chromium } from 'playwright-core';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scoreComparison } from '../../src/training/studies/comparison-scores.js';
import { analyseCorpus } from '../../src/training/studies/corpus-analysis.js';
import { crossValidation, topicsHeldOut } from '../../src/training/studies/folds.js';
import { describeWithPrograms } from '../support/needs.js';
import { protestNews, proviso, saved } from './run.js';

const LABELLED = 'samples/labelled.jsonl';
const SAMPLES = readFileSync(LABELLED, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const savedLines = (lines) => saved('labelled.jsonl', lines.map((line) => JSON.stringify(line)).join('\n'));

describe('folds', () => {
  const corpora = fc.array(fc.record({ text: fc.nat(80).map(String), topic: fc.nat(5).map(String) }), {
    minLength: 60,
  });
  const shares = (some, others, key) => some.some((item) => others.some((other) => other[key] === item[key]));

  it.each([
    ['cross-validation', crossValidation, 'in', 'text'],
    ['holding out topics', topicsHeldOut, 'out', 'topic'],
  ])('of %s test each text once, and never what they train on', (_name, split, domain, key) => {
    const property = fc.property(corpora, fc.integer({ min: 2, max: 4 }), fc.nat(), (items, count, seed) => {
      const folds = split(items, count, seed);
      const tested = folds.flatMap(({ tests }) => tests[domain]);
      expect([tested.length, new Set(tested).size]).toEqual([items.length, items.length]);
      for (const { training, tests } of folds) {
        expect(shares(training, tests[domain], key)).toBe(false);
        expect(shares(training, [...tests.in, ...tests.out], 'text')).toBe(false);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

describe('compare', () => {
  it('adds counts over the folds, then averages languages but adds up entity types', () => {
    const run = (fold, ...rows) => ({
      system: 'a',
      fold,
      tallies: rows.map(([group, expected, found, matched]) => ({
        domain: 'in',
        measure: 'main',
        group,
        expected,
        found,
        matched,
      })),
    });
    const runs = [run(1, ['en', 6, 6, 6], ['es', 1, 0, 0]), run(2, ['en', 2, 2, 0], ['es', 1, 2, 1])];
    expect(scoreComparison({ runs }, false)[0].systems[0]).toMatchObject({
      f1: (0.75 + 0.5) / 2,
      blocks: [1, 0, 0, 2 / 3],
    });
    expect(scoreComparison({ runs }, true)[0].systems[0]).toMatchObject({
      f1: 0.7,
      others: { macro: 0.625 },
      blocks: [12 / 13, 2 / 7],
    });
  });

  it('ranks systems on the same folds, and repeats only the runs that changed', () => {
    const args = ['compare', LABELLED, '--folds', '2', '--runs', saved('runs.jsonl', ''), '--json', '--systems'];
    const first = JSON.parse(proviso([...args, 'chikersal,crf:trials=1']).stdout);
    const [{ expected, ranking, systems }] = first.scores;
    expect(Object.values(expected).reduce((a, b) => a + b)).toBe(
      SAMPLES.flatMap(({ conditions }) => conditions).length,
    );
    expect(systems[0].system).toBe('crf:trials=1');
    expect(ranking).toMatchObject({ blocks: 8, systems: [{ system: 'crf:trials=1' }, { system: 'chikersal' }] });

    const { stdout, stderr } = proviso([...args, 'crf:trials=1,chikersal:seed=2']);
    expect(stderr.match(/^.*(?=, fold 1\/2: (taken from|training on))/gm)).toHaveLength(2);
    expect(stderr.match(/^.*(?=, fold .*taken from)/gm)).toEqual(['crf:trials=1', 'crf:trials=1']);
    expect(JSON.parse(stdout).scores[0].systems[0]).toEqual(systems[0]);
  });

  it.each([
    [['--systems', 'fast,svm'], 'no system "svm"'],
    [['--systems', 'fast:from=fast'], 'no setting "from"'],
    [['--systems', 'fast:epochs=many'], 'Use a whole number'],
    [['--systems', 'fast', '--label-format', 'bio'], 'does not tag BIO files'],
    [['--systems', 'fast', '--output', LABELLED], 'is the input'],
    [['--systems', 'fast', '--output', 'no/such/report.html'], 'Cannot write'],
    [['--systems', 'fast', '--in-domain', LABELLED], 'also in --in-domain'],
  ])('refuses %j before it trains', (args, words) => {
    const { stderr } = proviso(['compare', LABELLED, ...args], 1);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(words);
  });
});

describe('corpus', () => {
  it('counts, and points at labels that look wrong', () => {
    const line = (id, text, ...spans) => ({
      id,
      text,
      language: 'en',
      topic: 't',
      conditions: spans.map(([start, end]) => ({ start, end })),
    });
    const { languages, doubts } = analyseCorpus(
      [
        line('good', '😀 Fine only if dry. Cheap.', [7, 18]),
        line('unlabelled', 'Buy it if you can.'),
        line('copy', 'Buy it if you can.', [7, 17]),
        line('shifted', 'Loud when full.', [7, 14]),
        line('nested', 'Slow if cold. Very.', [5, 18], [8, 12]),
      ],
      0,
    );
    expect(languages[0]).toMatchObject({
      topics: [{ texts: 5, sentences: 7, conditions: 5, conditional: 4, withIf: 4, labelledIf: 3 }],
      lengths: { condition: [3, 3, 2, 3, 1] },
      connectives: [
        ['if', 3],
        ['cold', 1],
        ['when', 1],
      ],
    });
    expect(doubts).toEqual({
      'an earlier copy has other labels': ['copy'],
      'a condition starts or ends inside a word': ['shifted'],
      'two conditions overlap': ['nested'],
      'a condition runs into the next sentence': ['nested'],
    });
  });

  it('reports on a single text with no condition, whatever its quality', () => {
    const file = savedLines([{ text: 'Fine.', language: 'en', quality: 'partial', conditions: [] }]);
    expect(proviso(['corpus', file, '--output', saved('report.html', '')]).stdout).toMatch(/all +1 +1 +0 +0\.0%/);
  });
});

describeWithPrograms('chromium')('the reports', () => {
  const MARKUP = '</title><img/src=x>&amp;';

  async function opened(args) {
    const report = saved('report.html', '');
    proviso([...args, '--output', report]);
    const browser = await chromium.launch({
      executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    });
    onTestFinished(() => browser.close());
    const [page, events] = [await browser.newPage(), []];
    page.on('request', (request) => events.push(request.url())).on('console', (message) => events.push(message.text()));
    await page.goto(pathToFileURL(report).href);
    expect(events).toEqual([page.url()]);
    expect(await page.locator('img, script').count()).toBe(0);
    expect(await page.locator('body').textContent()).toContain(MARKUP);
    return page;
  }

  it("of corpus is whole in one file, and shows users' words as text", async () => {
    const lines = 'if when after before until unless once while since without'.split(' ').flatMap((connective, at) =>
      ['used indoors', 'used daily', 'left outside'].slice(0, 1 + (at % 3)).map((rest) => {
        const text = `Poor ${connective} ${rest}`;
        return { text, language: 'en', topic: MARKUP, conditions: [{ start: 5, end: text.length }] };
      }),
    );
    const page = await opened(['corpus', savedLines(lines)]);
    expect(await page.locator('g[aria-label=density]').count()).toBe(1);
    expect(await page.locator('figure svg g[aria-label=line] path').count()).toBe(3);
    expect(await page.locator('circle title').allTextContents()).toContain('when used indoors');
  });

  it('of compare shows the loss out of domain', async () => {
    const news = (groups, places) => saved('news.conll', protestNews(groups, places).replaceAll('trigger', MARKUP));
    const elsewhere = saved('other.conll', 'Rain\tO\nfell\tO\non\tO\nminers\tB-participant\n');
    const training = news(['Farmers', 'Nurses', 'Bus drivers'], ['Pune', 'Agra', 'New Delhi']);
    const page = await opened([
      'compare',
      training,
      '--out-of-domain',
      elsewhere,
      '--folds',
      '2',
      '--systems',
      'crf:trials=1,crf:trials=2',
    ]);
    const [, within, without] = await page
      .locator('table')
      .first()
      .locator('tr')
      .nth(1)
      .locator('td')
      .allTextContents();
    expect([Number(within) > 0.9, Number(without) < 0.5]).toEqual([true, true]);
    expect(await page.locator('figure svg').count()).toBe(5);
  });
});
