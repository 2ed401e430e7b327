// Control characters move a terminal's cursor or start its escape sequences; the others reorder what is shown.
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]+/gu;

/** A user's text as one line that a terminal only displays. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, ' ');

/** A file's columns or fields, for a message. */
export function listNames(names: readonly string[]): string {
  const list = printable(
    names
      .map((name) => name.trim())
      .filter(Boolean)
      .join(', '),
  );
  return list.length > 300 ? `${list.slice(0, 300)}…` : list;
}
