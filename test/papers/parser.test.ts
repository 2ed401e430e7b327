import { spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { loadParser } from '../../src/papers/parser/parser.js';
import { tokenize } from '../../src/text/tokens.js';
import { ON_CPU } from '../../src/training/papers/setup.js';
import { readTreebank } from '../../src/training/papers/treebank.js';
import { testFolder } from '../support/proviso-process.js';

/** Each word as `ID FORM TAG HEAD RELATION [MISC]`. */
const conllu = (words) =>
  words
    .split(' | ')
    .map((word) => {
      const [id, form, tag = '_', head = '_', relation = '_', misc = '_'] = word.split(' ');
      return [id, form, '_', tag, '_', '_', head, relation, '_', misc].join('\t') + '\n';
    })
    .join('') + '\n';

function fileOf(content, name = 'trees.conllu') {
  const file = join(testFolder(), name);
  writeFileSync(file, content);
  return file;
}

const ENGLISH = conllu(
  "1 They PRON 4 nsubj:pass | 2-3 don't | 2 do AUX 4 aux | 3 n't PART 4 advmod | 4 want VERB 0 root | 5 the DET 6 det | 6 e-book NOUN 4 obj SpaceAfter=No | 7 . PUNCT 4 punct",
);
const SPANISH = conllu(
  '1 Ellos PRON 2 nsubj | 2 vuelven VERB 0 root | 3-4 del | 3 de ADP 5 case | 4 el DET 5 det | 5 trabajo NOUN 2 obl | 5.1 van | 6 muy ADV 7 advmod | 7 cansados ADJ 2 xcomp',
);
const arcsOf = ({ tokens, heads, relations }) =>
  tokens.map(({ word }, at) => `${word.form} ${heads[at]} ${relations[at]}`).join(', ');

describe('readTreebank', () => {
  it('moves trees onto our tokens', async () => {
    const [[english], [spanish]] = await Promise.all(
      [ENGLISH, SPANISH].map((content) => readTreebank(fileOf(content))),
    );
    expect(arcsOf(english)).toBe(
      "they 3 nsubj, don' 3 aux, t 3 advmod, want -1 root, the 5 det, e 3 obj, - 5 punct, book 5 flat, . 3 punct",
    );
    expect(arcsOf(spanish)).toBe(
      'ellos 1 nsubj, vuelven -1 root, del 3 case, trabajo 1 obl, muy 5 advmod, cansados 1 xcomp',
    );
    expect([english.language, spanish.language]).toEqual(['en', 'es']);
  });

  it('reads the same from gzip, and with a byte order mark and CRLF', async () => {
    const clean = await readTreebank(fileOf(ENGLISH));
    expect(await readTreebank(fileOf(gzipSync(ENGLISH), 'trees.conllu.gz'))).toEqual(clean);
    expect(await readTreebank(fileOf(`\ufeff# sent_id = 1\n${ENGLISH}`.replaceAll('\n', '\r\n')))).toEqual(clean);
  });

  it.each([
    ['', 'it has no sentence'],
    ['1 They PRON\n', 'line 1: it has 1 tab-separated columns'],
    [ENGLISH.replace('VERB', 'VB'), 'line 5: "VB" is not a part of speech'],
    [ENGLISH.replace('\t0\troot', '\t1\troot'), "line 1: the sentence's heads are not a tree"],
    [ENGLISH.replace('\t6\tdet', '\t60\tdet'), "line 1: the sentence's heads are not a tree"],
  ])('names what is wrong with a file (%#)', async (content, message) => {
    await expect(readTreebank(fileOf(content))).rejects.toThrow(message);
  });
});

describe('the shipped parser', () => {
  it.each([
    ['en', 'I would buy the phone when the battery will be improved', [2, 2, -1, 4, 2, 10, 7, 10, 10, 10, 2]],
    ['es', 'La cámara funciona si tienes una tarjeta', [1, 2, -1, 4, 2, 6, 4]],
    ['fr', 'Le téléphone fonctionne quand on regarde un film', [1, 2, -1, 5, 5, 2, 7, 5]],
    ['it', 'La batteria funziona bene se usi il cavo', [1, 2, -1, 2, 5, 2, 7, 5]],
  ])('parses %s', async (language, text, expected) => {
    const [{ heads, relations, tags }] = await (
      await loadParser(ON_CPU)
    )([{ language, tokens: tokenize(text, language) }]);
    expect(heads).toEqual(expected);
    expect(relations[heads.lastIndexOf(2)]).toBe('advcl');
    expect(tags[2]).toBe('VERB');
  });

  it('is within 5 MB', () => expect(statSync('models/parser/weights.safetensors').size).toBeLessThan(5e6));
});

it('proviso parser learns a treebank, and scores a parser on one', () => {
  const proviso = (...args) => spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });
  const [file, folder] = [fileOf(ENGLISH.repeat(4)), testFolder()];
  expect(proviso('parser', file, '--output', folder, '--epochs', '25').status).toBe(0);
  expect(proviso('parser', file, '--model', folder).stdout).toContain('1.000\t1.000\t1.000\t36\ten');
  expect(proviso('parser', file, '--model', 'fast').stderr).toContain('not a parser');
});
