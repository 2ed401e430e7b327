import { execSync } from 'node:child_process';
import { get } from 'node:http';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startPlayground } from '../../src/playground/server.js';
import { describeWithPrograms } from '../support/needs.js';

const FLASH = 'The flash is horrible when used indoors.';
let playground;
beforeAll(async () => (playground = await startPlayground(0, { model: 'fast' })));
afterAll(() => playground.close());

describe('POST /annotate', () => {
  async function post(body, type = 'application/json') {
    const response = await fetch(playground.url + 'annotate', {
      method: 'POST',
      headers: { 'content-type': type },
      body,
    });
    return [response.status, await response.json()];
  }

  it('answers with the conditions', async () => {
    expect(await post(JSON.stringify({ text: FLASH }))).toMatchObject([
      200,
      { conditions: [{ text: 'when used indoors', kind: 'TEMPORAL' }], model: { name: 'fast' } },
    ]);
  });

  it.each([
    ['broken JSON', '{"text":', 400, 'JSON object'],
    ['no text', '{}', 400, 'text'],
    ['a folder as the model', '{"text": "", "model": "models/fast"}', 400, 'model'],
    ['too long a text', JSON.stringify({ text: 'a'.repeat(200_001) }), 400, 'limit of 200000'],
    ['too large a body', JSON.stringify({ text: 'a'.repeat(2e6) }), 413, 'limit is 1000000'],
  ])('refuses %s', async (_name, body, status, words) => {
    expect(await post(body)).toEqual([status, { error: expect.stringContaining(words) }]);
  });

  it('refuses what another site could send', async () => {
    expect((await post(JSON.stringify({ text: FLASH }), 'text/plain'))[0]).toBe(415);
    const response = await new Promise((resolve) =>
      get(playground.url, { headers: { host: 'site.example' } }, resolve),
    );
    expect(response.resume().statusCode).toBe(403);
  });

  it('names the option when the port is taken', async () => {
    await expect(startPlayground(Number(new URL(playground.url).port), { model: 'fast' })).rejects.toThrow(
      '--http-port',
    );
  });
});

describeWithPrograms('chromium')('the page', () => {
  let browser, page;
  const problems = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim() });
    page = await browser.newPage();
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    await page.goto(playground.url);
    await settled();
  });
  afterAll(() => browser.close());

  const settled = () => page.locator('#result[aria-busy=false]').waitFor();
  const shown = async (selector) => (await settled(), page.locator(selector).allTextContents());

  it('shows each condition with its kind, score and consequent', async () => {
    await page.getByLabel('Review').fill(`😀😀 ${FLASH}`);
    expect(await shown('td')).toEqual([
      'when used indoors',
      'temporal',
      expect.stringMatching(/^[01]\.\d\d$/),
      'The flash is horrible',
    ]);
    expect(await shown('#marked .condition')).toEqual(['when used indoors']);
    expect(await shown('#marked .consequent')).toEqual(['The flash is horrible']);
  });

  it('follows the slider and the model switch', async () => {
    await page.getByLabel('Review').fill(FLASH);
    await page.getByLabel('Threshold').first().fill('1');
    expect(await shown('#summary')).toEqual(['0 conditions in 1 sentence, English']);
    await page.getByLabel('Model').selectOption('accurate');
    expect(JSON.parse(await shown('#json'))).toMatchObject({
      model: { name: 'accurate' },
      conditions: [{ text: 'when used indoors' }],
    });
  });

  it('keeps a review’s markup as text', async () => {
    const review = 'It is <b>horrible</b> when used <img src=x> indoors. <script>document.title = "x"</script>';
    await page.getByLabel('Review').fill(review);
    expect(await shown('#marked')).toEqual([review]);
    expect(await page.locator('#result :is(b, img, script)').count()).toBe(0);
  });

  it('says when a language was not looked at', async () => {
    await page.getByLabel('Review').fill('Der Blitz ist schrecklich, wenn man ihn in geschlossenen Räumen benutzt.');
    expect((await shown('#summary'))[0]).toMatch(/^Not looked at/);
    expect(problems).toEqual([]);
  });
});
