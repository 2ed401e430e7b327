import type { Condition } from '../mining/annotation.js';
import { printable } from './printable.js';
import type { AnnotatedReview } from './review.js';

const STYLES = { plain: '', condition: '1;33', consequent: '4;36', note: '2' };
type Style = keyof typeof STYLES;

const STATUS_NOTES: Record<string, string> = {
  UNSUPPORTED_LANGUAGE: 'not looked at: unsupported language',
  NO_TEXT: 'no text',
};

/** A record for a person to read: its text with conditions and consequents marked, then a line for each condition. */
export function highlight(record: AnnotatedReview, colour: boolean): string {
  function paint(style: Style, text: string): string {
    const shown = printable(text);
    if (!colour) return style === 'condition' ? `[${shown}]` : shown;
    return style === 'plain' ? shown : `\x1b[${STYLES[style]}m${shown}\x1b[0m`;
  }

  const characters = Array.from(record.text ?? '');
  const styles = new Array<Style>(characters.length).fill('plain');
  // One condition may lie inside another's consequent, and wins there.
  for (const { consequent } of record.conditions)
    if (consequent) styles.fill('consequent', consequent.start, consequent.end);
  for (const { start, end } of record.conditions) styles.fill('condition', start, end);
  let text = '';
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (styles[end] === styles[start]) continue;
    text += paint(styles[start]!, characters.slice(start, end).join(''));
    start = end;
  }

  const describe = ({ text, kind, score, consequent }: Condition) =>
    `  ${paint('condition', text)} ${paint('note', `(${kind ? `${kind.toLowerCase()}, ` : ''}${score.toFixed(2)})`)}` +
    (consequent ? ` → ${paint('consequent', consequent.text)}` : '');
  const fields = Object.entries(record.fields).map(([name, value]) => `${name}=${value}`);
  const heading = [record.id, record.language, ...fields, STATUS_NOTES[record.status]].filter(Boolean).join(' · ');
  return [paint('note', heading), text, ...record.conditions.map(describe)].filter(Boolean).join('\n') + '\n\n';
}
