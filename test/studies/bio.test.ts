import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readBio } from '../../src/training/protest/bio-files.js';
import { bioReport, formatBioReport } from '../../src/training/protest/bio.js';
import { entitiesOf } from '../../src/training/protest/entities.js';
import { testFolder } from '../support/proviso-process.js';
import { tinyEncoder } from '../support/tiny-encoder.js';
import { protestNews, proviso, saved } from './run.js';

const read = (content) => readBio([saved('tags.conll', content)], 'en');

describe('BIO files', () => {
  it.each([
    ['tabs', 'New\tB-LOC\nDelhi\tI-LOC\n\n#\tO\n#strike\tB-event\n'],
    ['Windows line ends, a BOM and padding', '\ufeffNew  B-LOC \r\n Delhi  I-LOC\r\n \r\n\r\n# O\r\n#strike B-event'],
    ['a tab on the empty line', 'New\tB-LOC\t\nDelhi\tI-LOC\t\n\t\n#\tO\n#strike\tB-event\n'],
    [
      'CoNLL-2003',
      '-DOCSTART- -X- -X- O\n\nNew NNP B-NP I-LOC\nDelhi NNP I-NP I-LOC\n\n# SYM O O\n#strike NN B-NP I-event\n',
    ],
    [
      'Universal NER',
      '# text = O New Delhi\n1\tNew\tB-LOC\t-\tx\n2\tDelhi\tI-LOC\t-\tx\n\n# newdoc\n1\t#\tO\t-\t-\n2\t#strike\tB-event\t-\t-\n',
    ],
    ['the protest-event tasks', 'SAMPLE_START\tO\nNew\tB-LOC\nDelhi\tI-LOC\n[SEP]\tO\n#\tO\n#strike\tB-event\n'],
    ['BIOES', 'New B-LOC\nDelhi E-LOC\n\n# O\n#strike S-event\n'],
  ])('are read with %s', async (_layout, content) => {
    expect(await read(content)).toMatchObject([
      { text: 'New Delhi', entities: [{ type: 'LOC', start: 0, end: 2 }] },
      { text: '# #strike', entities: [{ type: 'event', start: 1, end: 2 }] },
    ]);
  });

  it.each([
    ['a\tO\nb\tPER\nc\tO\n', 'line 2: column 2 is "PER"'],
    ['a\tO\nb\tO\nc\nd\tO\ne\tO\n', 'line 3: column 2 is ""'],
    ['a\tO\nb\nc\tO\n', 'line 2: column 2 is ""'],
    ['{"text": "If so."}\n', 'no column of tags'],
    ['\n\n', 'no tagged token'],
    [Buffer.from('caf\xe9\tO\n', 'latin1'), 'UTF-8'],
    ['a\tO\n'.repeat(2001), 'the limit is 2000'],
  ])('are refused with the cause (%#)', (content, words) => expect(read(content)).rejects.toThrow(words));
});

describe('scores', () => {
  it('open an entity where conlleval does', () => {
    const entities = entitiesOf('I-a I-a B-a I-b O I-b E-b I-b S-b'.split(' '));
    expect(entities.map(({ type, start, end }) => `${type}${start}-${end}`).join(' ')).toBe(
      'a0-2 a2-3 b3-4 b5-7 b7-8 b8-9',
    );
  });

  it('need the type and both ends to be right', async () => {
    const sentences = await read('a B-PER\nb I-PER\nc O\nd B-LOC\n\ne B-LOC\nf I-LOC\ng B-PER\n');
    const predicted = ['B-PER I-PER O B-ORG', 'B-LOC B-LOC I-PER'].map((tags) => tags.split(' '));
    expect(formatBioReport(bioReport(sentences, predicted)).split('\n')).toEqual([
      'processed 7 tokens with 4 phrases; found: 5 phrases; correct: 2.',
      'accuracy:  57.14%; precision:  40.00%; recall:  50.00%; FB1:  44.44',
      '              LOC: precision:   0.00%; recall:   0.00%; FB1:   0.00  2',
      '              ORG: precision:   0.00%; recall:   0.00%; FB1:   0.00  1',
      '              PER: precision: 100.00%; recall: 100.00%; FB1: 100.00  2',
      'macro-averaged FB1:  33.33',
    ]);
  });
});

describe.each([
  ['crf', () => ['--trials', '2']],
  [
    'residual-bilstm',
    () => ['--encoder', tinyEncoder(32, { whole: true }), '--units', '24', '--epochs', '12', '--learning-rate', '0.02'],
  ],
])('%s', (system, settings) => {
  const trained = (file) => {
    const model = join(testFolder(), 'model');
    proviso(['train', file, '--system', system, '--output', model, ...settings()]);
    return model;
  };

  it('learns any tags from a BIO file, and is not taken for a model of conditions', () => {
    const groups = ['Farmers', 'Bus drivers', 'Nurses', 'Striking dock workers', 'Teachers'];
    const model = trained(saved('news.conll', protestNews(groups, ['Pune', 'New Delhi', 'Agra', 'West Bengal'])));
    const [test, predictions] = [
      saved('test.txt', protestNews(['Students', 'Dock workers'], ['Goa', 'West Delhi'])),
      saved('out', ''),
    ];
    const { stdout } = proviso([
      'evaluate',
      test,
      '--label-format',
      'bio',
      '--model',
      model,
      '--json',
      '--predictions',
      predictions,
    ]);
    expect(JSON.parse(stdout).f1).toBeGreaterThan(0.7);
    expect(readFileSync(predictions, 'utf8')).toContain('marched B-trigger B-trigger\nin O O\n');
    expect(proviso(['annotate', 'samples/labelled.jsonl', '--model', model, '--workers', '1'], 1).stderr).toContain(
      'finds no conditions',
    );
  });

  it('learns conditions, and serves them through annotate', () => {
    const labelled = ['The lens', 'It', 'This old phone', 'The fan', 'My radio'].flatMap((thing) =>
      ['fails', 'is loud', 'works well'].flatMap((claim) =>
        ['if it rains', 'when it is cold', 'if you drop it', ''].map((condition) => {
          const start = `${thing} ${claim} `.length;
          const conditions = condition ? [{ start, end: start + condition.length }] : [];
          return JSON.stringify({ text: `${thing} ${claim} ${condition}, sadly.`, language: 'en', conditions });
        }),
      ),
    );
    const model = trained(saved('labelled.jsonl', labelled.join('\n')));
    const input = saved('new.jsonl', '{"text": "My fan is loud if it is cold, sadly.", "language": "en"}');
    const { stdout } = proviso(['annotate', input, '--model', model, '--workers', '1', '--output-format', 'jsonl']);
    expect(JSON.parse(stdout).conditions).toMatchObject([{ text: 'if it is cold', connective: 'if', kind: null }]);
  });
});
