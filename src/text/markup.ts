import { decodeHTMLStrict } from 'entities/decode';

/** Text as a reader sees it, and the way back to the input. */
export interface PlainText {
  text: string;
  /** For each UTF-16 unit of `text`, where its source starts and ends in the input. Null when nothing changed. */
  source: { starts: number[]; ends: number[] } | null;
}

const BLOCK_TAGS = 'p|div|li|ul|ol|h[1-6]|tr|td|table|blockquote|hr';
const INLINE_TAGS = 'a|b|i|u|em|strong|span|font|img|sup|sub|small';
const MARKUP = new RegExp(
  `</?(?:(br)|(${BLOCK_TAGS})|${INLINE_TAGS})(?:\\s[^<>=]{0,40}=[^<>]{0,1000})?\\s?/?>|&(?:amp;)?(#?\\w{1,31};)`,
  'gi',
);

function replacementOf([whole, lineBreak, block, entity]: RegExpExecArray): string {
  if (!entity) return lineBreak ? '\n' : block ? '\n\n' : '';
  // Lower case too, for text that was put into capitals after it was escaped.
  const decoded = decodeHTMLStrict('&' + entity);
  return decoded.length < entity.length ? decoded : decodeHTMLStrict(whole.toLowerCase());
}

/** Turns the HTML tags and entities that review sites leave behind into what they stand for. */
export function plainText(input: string): PlainText {
  if (!/[<&]/.test(input)) return { text: input, source: null };
  const source = { starts: [] as number[], ends: [] as number[] };
  let text = '';
  let copied = 0;
  const copyUpTo = (end: number) => {
    text += input.slice(copied, end);
    for (; copied < end; copied++) {
      source.starts.push(copied);
      source.ends.push(copied + 1);
    }
  };
  for (const match of input.matchAll(MARKUP)) {
    copyUpTo(match.index);
    const replacement = replacementOf(match);
    text += replacement;
    copied += match[0].length;
    for (let unit = 0; unit < replacement.length; unit++) {
      source.starts.push(match.index);
      source.ends.push(copied);
    }
  }
  copyUpTo(input.length);
  return { text, source };
}
