// Copies snowball-stemmers without two habits of its translation from Java, which take over half of its time.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Each field is a getter that supplies its first value, and a setter. That value on the prototype does the same. */
const LAZY_FIELD =
  /get: function get\(\) \{\s*return Object\.prototype\.hasOwnProperty.* = (null|0|false|"");\s*\},\s*set: [^}]*\}/g;
/** Each call copies its arguments to an array, to choose among overloads of which there is one. */
const OVERLOADED_CALL = 'this.current.charAt(';

export function bundleStemmers(root) {
  const source = readFileSync(createRequire(import.meta.url).resolve('snowball-stemmers'), 'utf8')
    .replace(LAZY_FIELD, 'value: $1')
    .replaceAll(OVERLOADED_CALL, () => 'this.current.charAt$esjava$1(');
  const banner = '// snowball-stemmers, by Oleg Mazko, ISC licence. Changed: plain fields and direct calls.\n';
  mkdirSync(join(root, 'dist/vendor'), { recursive: true });
  writeFileSync(join(root, 'dist/vendor/snowball-stemmers.cjs'), banner + source);
}
