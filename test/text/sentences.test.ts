import { eld } from 'eld/extrasmall';
import fc from 'fast-check';
import snowball from 'snowball-stemmers';
import { describe, expect, test } from 'vitest';
import { eld as packed } from '../../dist/vendor/eld.js';
import { connectiveOf } from '../../src/text/connectives.js';
import { detectLanguage } from '../../src/text/detection.js';
import { declaredLanguage } from '../../src/text/language.js';
import { codePointOffsets } from '../../src/text/offsets.js';
import { readSentences } from '../../src/text/sentence.js';
import { tokenize } from '../../src/text/tokens.js';
import { wordOf } from '../../src/text/word.js';

const split = (text, language = 'en') =>
  readSentences(text, language).map(({ tokens }) => text.slice(tokens[0].start, tokens.at(-1).end));
const forms = (text, language = 'en') =>
  readSentences(text, language).map(({ tokens }) => tokens.map(({ word }) => word.form));

describe('sentences', () => {
  test.each([
    ['It works. It is loud!! Why?', ['It works.', 'It is loud!!', 'Why?']],
    ['It works.When it rains, it leaks.it is cheap', ['It works.', 'When it rains, it leaks.', 'it is cheap']],
    ['Dr. No costs 3.50, e.g. on sale. Fine.', ['Dr. No costs 3.50, e.g. on sale.', 'Fine.']],
    ["It didn't. we left", ["It didn't.", 'we left']],
    ['I gave it an A. Great value.', ['I gave it an A.', 'Great value.']],
    ['Pens, ink etc. when asked. Pens etc. Then more.', ['Pens, ink etc. when asked.', 'Pens etc.', 'Then more.']],
    ['If you can... buy it... Really.', ['If you can... buy it...', 'Really.']],
    [
      'It is loud (very!) when on. He said "no." We left.',
      ['It is loud (very!) when on.', 'He said "no."', 'We left.'],
    ],
    ['Great phone\nBad battery\n- cheap\n\nworks', ['Great phone', 'Bad battery', '- cheap', 'works']],
    ['It leaks when\r\nI tilt my\nCanon a bit.', ['It leaks when\r\nI tilt my\nCanon a bit.']],
    ['good<br /><br />bad<p>ugly</p>', ['good', 'bad', 'ugly']],
    ['See www.example.com/a.b or example.com. Done.', ['See www.example.com/a.b or example.com.', 'Done.']],
    ['!!! ... 🙂', []],
  ])('%j', (text, expected) => expect(split(text)).toEqual(expected));

  test('French spacing and Spanish opening marks', () => {
    expect(split('Il a dit « non ! » Quel prix ! Bof.', 'fr')).toEqual(['Il a dit « non ! »', 'Quel prix !', 'Bof.']);
    expect(split('¿Funciona? ¡Sí! La Sra. Lo sabe.', 'es')).toEqual(['¿Funciona?', '¡Sí!', 'La Sra. Lo sabe.']);
  });
});

describe('words', () => {
  test('stems and classes', () => {
    const stems = (text, language) => tokenize(text, language).map(({ word }) => word.stem);
    expect(stems('Running 1,299.50 me@example.org https://example.org/x?y=1', 'en')).toEqual([
      'run',
      'NUMBER',
      'EMAIL',
      'URL',
    ]);
    expect(stems('cargándolo', 'es')).toEqual(['carg']);
  });

  test.each([
    'L’été, c’est «très» chaud.',
    'L\'été, c\'est "très" chaud.'.normalize('NFD'),
    'L\'ÉTÉ, C\'EST "TRÈS" CHAUD.',
    'L&#39;&eacute;t&eacute;, c&amp;#39;est &quot;<b>très</b>&quot;&nbsp;chaud.',
    'L\'été 👩‍👩‍👧, c\'est "très" ❤️ :) cha\u00adud.',
  ])('%j reads as the clean text', (typed) => {
    expect(forms(typed, 'fr')).toEqual([["l'", 'été', ',', "c'", 'est', '"', 'très', '"', 'chaud', '.']]);
  });

  test('a comparison is not taken for a tag', () => {
    expect(forms('a <b and c> d & e')[0].join(' ')).toBe('a < b and c > d & e');
  });

  test('tokens are in order, inside the input, and never cut a code point', () => {
    const part = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom('<br>', '&amp;', '&#x1d400;', '. ', 'é', 'a@b.com', '\n', "'", 'word'),
    );
    fc.assert(
      fc.property(fc.array(part, { maxLength: 30 }), (parts) => {
        const text = parts.join('');
        const point = codePointOffsets(text);
        let position = 0;
        for (const { start, end } of readSentences(text, 'it').flatMap(({ tokens }) => tokens)) {
          expect(start).toBeGreaterThanOrEqual(position);
          expect(end).toBeGreaterThan(start);
          expect([...text].slice(point(start), point(end)).join('')).toBe(text.slice(start, end));
          position = end;
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

test.each([
  ['en', 'only if it rains', 'if'],
  ['en', 'Even If it rains', 'even if'],
  ['en', 'press it too hard', null],
  ['es', 'sobre todo despues de que llueva', 'después de que'],
  ['fr', 'lorsqu’il pleut', "lorsqu'"],
  ['it', 'anche se piove', 'anche se'],
  ['it', 'anche per chi corre', 'per'],
])('the connective of %s %j is %j', (language, text, connective) => {
  expect(connectiveOf(tokenize(text, language), language)).toBe(connective);
});

describe('language', () => {
  test('tags', () => {
    expect(['fr-FR', 'FR', ' fr_CA', 'French', 'de-AT', '', 'und', null].map(declaredLanguage)).toEqual([
      'fr',
      'fr',
      'fr',
      'fr',
      'de',
      null,
      null,
      null,
    ]);
  });

  test.each([
    ['The flash is horrible when used indoors.', 'en'],
    ['La batería se calienta al cargarla.', 'es'],
    ['LE FOUR FAIT DU BRUIT QUAND IL CHAUFFE', 'fr'],
    ['Ottimo prodotto', 'it'],
    ['10/10', 'en'],
    ['Der Akku wird sehr heiß, wenn man ihn über Nacht auflädt.', 'de'],
    ['A bateria aquece muito quando uso o telemóvel durante a noite, não recomendo.', 'pt'],
    [
      'Der Film The Good and the Bad ist viel zu lang, wenn man ihn am Abend sieht, und die Musik hat mir auch nicht besonders gut gefallen, obwohl sie berühmt ist.',
      'de',
    ],
    ['电池很好', 'zh'],
  ])('%j is %s', (text, language) => expect(detectLanguage(text)).toBe(language));
});

test("the detector's packed table scores as the published one does", () => {
  const words = [
    'the',
    'flash',
    'cuando',
    'mañana',
    'très',
    'perché',
    'não',
    'größer',
    'вода',
    '日本語',
    'ภาษาไทย',
    '😀',
  ];
  const texts = fc.array(fc.oneof(fc.constantFrom(...words), fc.string({ unit: 'grapheme' })), { minLength: 1 });
  fc.assert(
    fc.property(texts, (parts) => {
      expect(packed.detect(parts.join(' ')).getScores()).toEqual(eld.detect(parts.join(' ')).getScores());
    }),
    { seed: 1 },
  );
  expect(packed.detect('Die Batterie hält nicht lange').language).toBe('de');
});

test.each([
  ['en', 'english', 'ational ingly edly ies sses ement y ness', 'running', 'run'],
  ['es', 'spanish', 'ándoselo amente iéramos ación idades yendo gue', 'comprándolo', 'compr'],
  ['fr', 'french', 'issements amment ière aient ité euses aux', 'continuellement', 'continuel'],
  ['it', 'italian', 'andoglielo azione erebbero amente ità chi', 'abbandonata', 'abbandon'],
])("the build's copy of the %s stemmer gives the published one's stems", (language, name, endings, word, stem) => {
  const published = snowball.newStemmer(name);
  const words = fc.tuple(fc.stringMatching(/^[a-zaeiouéèáíñçù]{1,9}$/), fc.constantFrom('', ...endings.split(' ')));
  fc.assert(
    fc.property(words, (parts) => {
      expect(wordOf(parts.join(''), language).stem).toBe(published.stem(parts.join('')));
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(wordOf(word, language).stem).toBe(stem);
});
