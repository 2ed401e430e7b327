import type { OpenNetwork } from '../../network/runner.js';
import { perLanguage, type Language } from '../../text/language.js';
import { withoutAccents, type Word } from '../../text/word.js';
import { loadParser } from '../parser/parser.js';
import { byWindows, type Reader, type TypedSentence } from './tagger.js';

/** A token is tagged from the tokens up to this far on each side. */
export const REACH = 2;
export const WINDOW = 2 * REACH + 1;
export const LONGEST_GRAM = 3;

/** A sentence as columns of one value a token: form, stem, shape, part of speech, time, name. Empty is "none". */
export type Columns = string[][];

const TIME_WORDS: Record<Language, Record<string, string>> = {
  en: {
    month: 'january february march april may june july august september october november december',
    day: 'monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight',
    period: 'morning afternoon evening night noon midnight weekend spring summer autumn winter christmas',
    unit: 'second seconds minute minutes hour hours day days week weeks month months year years decade century',
  },
  es: {
    month: 'enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre',
    day: 'lunes martes miercoles jueves viernes sabado domingo hoy ayer anoche',
    period: 'manana tarde noche mediodia madrugada primavera verano otono invierno navidad',
    unit: 'segundo segundos minuto minutos hora horas dia dias semana semanas mes meses ano anos decada siglo',
  },
  fr: {
    month: 'janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre',
    day: "lundi mardi mercredi jeudi vendredi samedi dimanche aujourd' demain hier",
    period: 'matin matinee midi soir soiree nuit minuit printemps automne hiver noel',
    unit: 'seconde secondes minute minutes heure heures jour jours semaine semaines mois an ans annee annees siecle',
  },
  it: {
    month: 'gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre',
    day: 'lunedi martedi mercoledi giovedi venerdi sabato domenica oggi domani ieri stasera',
    period: 'mattina mattino pomeriggio sera notte mezzogiorno primavera estate autunno inverno natale',
    unit: 'secondi minuto minuti ora ore giorno giorni settimana settimane mese mesi anno anni secolo',
  },
};
const timeWords = perLanguage(
  (language) =>
    new Map(
      Object.entries(TIME_WORDS[language]).flatMap(([tag, words]) => words.split(' ').map((word) => [word, tag])),
    ),
);

/** Stands in for HeidelTime. */
function timeOf({ form }: Word, language: Language): string {
  if (/^(19|20)\d\d$/.test(form)) return 'year';
  if (/^\d\d?([:h]\d\d|[ap]m)$/.test(form)) return 'clock';
  return timeWords[language].get(withoutAccents(form)) ?? '';
}

/** `McDonald's` is `XxXx'x`, and `2019` is `0`. */
const shapeOf = (typed: string) =>
  typed
    .slice(0, 20)
    .replace(/[\p{Ll}\p{Lo}\p{M}]+/gu, 'x')
    .replace(/\p{Lu}+/gu, 'X')
    .replace(/\p{N}+/gu, '0');

export function columnsOf({ tokens, language, typed }: TypedSentence, partsOfSpeech: string[]): Columns {
  const shapes = tokens.map(({ word }, at) => shapeOf(typed?.[at] ?? word.form));
  // Runs of proper nouns and of capitals inside the sentence stand in for an entity tagger.
  const isName = (at: number) => partsOfSpeech[at] === 'PROPN' || (at > 0 && shapes[at]!.startsWith('X'));
  return [
    tokens.map(({ word }) => word.form),
    tokens.map(({ word }) => word.stem),
    shapes,
    partsOfSpeech,
    tokens.map(({ word }) => timeOf(word, language)),
    tokens.map((_, at) => (isName(at) ? (isName(at - 1) ? 'I' : 'B') : '')),
  ];
}

export async function loadColumnReader(open: OpenNetwork): Promise<Reader<Columns>> {
  const parse = await loadParser(open);
  const tag = byWindows(async (windows) => (await parse(windows)).map(({ tags }) => tags));
  return async (sentences) => (await tag(sentences)).map((tags, at) => columnsOf(sentences[at]!, tags));
}

/** How many windows hold a gram. Its name starts with its length. */
export const windowsHolding = (gram: string): number => WINDOW + 1 - Number(gram[0]);

/**
 * Visits each run of one to three values of a column. `first` is the first token whose window holds all of it,
 * which near the start is a position before the sentence.
 */
export function forEachGram(columns: Columns, visit: (gram: string, first: number) => void): void {
  columns.forEach((values, column) => {
    for (let start = -1; start <= values.length; start++) {
      let [run, isEmpty] = ['', true];
      for (let last = start; last < start + LONGEST_GRAM && last <= values.length; last++) {
        run += '\t' + (values[last] ?? '¶');
        isEmpty &&= !values[last];
        if (!isEmpty) visit(`${last - start + 1}${column}${run}`, last - REACH);
      }
    }
  });
}
