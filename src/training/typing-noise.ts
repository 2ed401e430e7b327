import type { TokenSpan } from '../mining/miner.js';
import { withoutAccents, wordOf } from '../text/word.js';
import type { LabelledSentence } from './corpus.js';
import type { Random } from './random.js';

const CHANCE = { accents: 0.1, commas: 0.12, finalStop: 0.15 };

/** The sentence as someone in a hurry might type it. Letter case needs no noise, since no model sees it. */
export function withTypingNoise(sentence: LabelledSentence, random: Random): LabelledSentence {
  const [noAccents, noCommas, noStop] = [
    random() < CHANCE.accents,
    random() < CHANCE.commas,
    random() < CHANCE.finalStop,
  ];
  if (!noAccents && !noCommas && !noStop) return sentence;
  const { language } = sentence;
  const tokens: LabelledSentence['tokens'] = [];
  const places = sentence.tokens.map((token, at) => {
    const { form, isMark } = token.word;
    const place = tokens.length;
    if (isMark && ((noCommas && form === ',') || (noStop && at === sentence.tokens.length - 1)) && at > 0) return place;
    const bare = noAccents && !isMark ? withoutAccents(form) : form;
    tokens.push(bare === form || bare === '' ? token : { ...token, word: wordOf(bare, language) });
    return place;
  });
  const moved = ({ start, end }: TokenSpan) => ({ start: places[start]!, end: places[end - 1]! + 1 });
  const conditions = sentence.conditions.map((label) => ({
    ...label,
    ...moved(label),
    consequent: label.consequent && moved(label.consequent),
  }));
  return { language, tokens, conditions };
}
