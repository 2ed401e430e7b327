import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readModel } from '../../src/mining/model-folder.js';
import { findNativeTensorFlow } from '../../src/network/tensorflow.js';
import { describeNeeding } from '../support/needs.js';
import { testFolder } from '../support/proviso-process.js';

const LABELLED = 'samples/labelled.jsonl';
const attempt = (...args) => spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });
function proviso(...args) {
  const { status, stdout, stderr } = attempt(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}
const evaluate = (file, ...args) => JSON.parse(proviso('evaluate', file, '--json', '--workers', '1', ...args));
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('train --from fast learns labels that fast does not give', () => {
  const folder = testFolder();
  const [file, model] = [join(folder, 'ours.jsonl'), join(folder, 'ours')];
  const relabelled = linesOf(readFileSync(LABELLED, 'utf8')).map((line) => {
    return JSON.stringify({
      ...line,
      conditions: line.conditions.map((condition) => ({ ...condition, kind: 'situation' })),
    });
  });
  writeFileSync(file, '\ufeff' + relabelled.join('\r\n') + '\r\n\r\n');
  expect(evaluate(file).mean.kind).toBeLessThan(0.3);

  proviso('train', file, '--from', 'fast', '--output', model, '--epochs', '4', '--model-version', '2.0.0');
  const report = evaluate(file, '--model', model);
  expect(report.mean.kind).toBeGreaterThan(0.8);
  expect(report.mean.overlap).toBeGreaterThan(0.8);
  expect(Object.keys(report.topics)).toEqual(['home', 'travel']);
  const [record] = linesOf(proviso('annotate', file, '--model', model, '--output-format', 'jsonl'));
  expect(record.model).toMatchObject({ name: 'ours', version: '2.0.0' });
});

test("train learns from a teacher's output, and gives the same weights for the same seed", () => {
  const folder = testFolder();
  const soft = join(folder, 'soft.jsonl');
  writeFileSync(soft, proviso('annotate', 'samples/reviews.jsonl', '--threshold', '0', '--output-format', 'jsonl'));
  const weightsAfter = (...args) => {
    proviso('train', LABELLED, '--output', folder, '--epochs', '1', ...args);
    return JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')).sha256;
  };
  const first = weightsAfter('--soft-labels', soft);
  expect(weightsAfter('--soft-labels', soft)).toBe(first);
  expect(weightsAfter()).not.toBe(first);
});

test('--teacher changes what is learnt and adds no weight; --bits writes a folder that serves', async () => {
  const [plain, taught] = [testFolder(), testFolder()];
  proviso('train', LABELLED, '--from', 'fast', '--epochs', '1', '--bits', '4', '--output', plain);
  proviso(
    'train',
    LABELLED,
    '--from',
    'fast',
    '--epochs',
    '1',
    '--bits',
    '4',
    '--output',
    taught,
    '--teacher',
    'accurate',
  );
  const [before, after] = [await readModel(plain), await readModel(taught)];
  expect([...after.weights.keys()].sort()).toEqual([...before.weights.keys()].sort());
  expect(after.manifest.checksum).not.toBe(before.manifest.checksum);
  expect(statSync(join(plain, 'weights.safetensors.gz')).size).toBeLessThan(5.5e6);
  expect(evaluate(LABELLED, '--model', plain).mean.overlap).toBeGreaterThan(0.8);
  expect(attempt('train', LABELLED, '--teacher', 'cnn-bigru', '--output', plain).stderr).toMatch(/fast or accurate/);
});

test.each([
  ['{"text": "It leaks.", "conditions": [{"start": 3, "end": 30}]}', /line 2: 3 to 30 is not a span/],
  ['{"text": "It leaks.", "conditions": [{"start": 0, "end": 2, "kind": "odd"}]}', /line 2: conditions\.0\.kind/],
  ['{"text": "It leaks."', /line 2: .*JSON/],
])('a bad label is refused by its line: %s', (line, message) => {
  const file = join(testFolder(), 'bad.jsonl');
  writeFileSync(file, `{"text": "Fine.", "conditions": []}\n${line}\n`);
  const { status, stderr } = attempt('evaluate', file);
  expect([status, stderr.trim().split('\n').length]).toEqual([1, 1]);
  expect(stderr).toMatch(message);
});

test.each([
  ['weights.safetensors', (bytes) => bytes.subarray(0, -1), /damaged: weights.safetensors does not match the checksum/],
  ['manifest.json', (bytes) => bytes.subarray(0, 20), /damaged: manifest.json cannot be read/],
  ['manifest.json', (bytes) => JSON.stringify({ ...JSON.parse(bytes), threshold: 2 }), /no valid "threshold"/],
  ['manifest.json', (bytes) => JSON.stringify({ ...JSON.parse(bytes), format: 99 }), /format 99.*Upgrade Proviso/],
])('a model folder with a changed %s is refused', (name, change, message) => {
  const folder = testFolder();
  cpSync('models/fast', folder, { recursive: true });
  writeFileSync(join(folder, name), change(readFileSync(join(folder, name))));
  const { status, stderr } = attempt('annotate', LABELLED, '--model', folder);
  expect([status, stderr.trim().split('\n').length]).toEqual([1, 1]);
  expect(stderr).toMatch(message);
});

describeNeeding('@tensorflow/tfjs-node-gpu', findNativeTensorFlow() !== null)('--runtime tensorflow', () => {
  test('scores as ONNX Runtime does', () => {
    const report = evaluate(LABELLED, '--runtime', 'tensorflow');
    expect(report.mean.overlap).toBeGreaterThan(0.8);
    expect(report.languages).toEqual(evaluate(LABELLED).languages);
  });
});

test('--mistakes never overwrites the labels', () => {
  const file = join(testFolder(), 'labels.jsonl');
  cpSync(LABELLED, file);
  expect(attempt('evaluate', file, '--mistakes', file).status).toBe(1);
  expect(readFileSync(file, 'utf8')).toBe(readFileSync(LABELLED, 'utf8'));
});
