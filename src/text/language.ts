export const LANGUAGES = ['en', 'es', 'fr', 'it'] as const;
export type Language = (typeof LANGUAGES)[number];

export const isSupported = (code: string | null): code is Language => (LANGUAGES as readonly unknown[]).includes(code);

export function perLanguage<Value>(create: (language: Language) => Value): Record<Language, Value> {
  return Object.fromEntries(LANGUAGES.map((language) => [language, create(language)])) as Record<Language, Value>;
}

const ALIASES = new Map(
  Object.entries({
    en: 'eng english',
    es: 'spa spanish español espanol castellano',
    fr: 'fra fre french français francais',
    it: 'ita italian italiano',
  }).flatMap(([code, names]) => names.split(' ').map((name) => [name, code])),
);
const UNDECLARED = new Set(['', 'und', 'unknown', 'auto']);

/** The language that a tag such as `fr-FR`, `FR` or `French` names, or null if it names none. */
export function declaredLanguage(tag: string | null | undefined): string | null {
  const primary = (tag ?? '').trim().toLowerCase().split(/[-_]/, 1)[0]!;
  return UNDECLARED.has(primary) ? null : (ALIASES.get(primary) ?? primary);
}
