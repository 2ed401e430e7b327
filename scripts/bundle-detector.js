// Bundles eld with its n-gram table packed. As published, the table is 60,000 object literals, which take each worker
// 85 MB and a third of a second to load.
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** Runs in the bundle. A row is a language's number and its score, a character each, for every language it has. */
function unpack(rows) {
  const table = new Map(rows);
  const scoresOf = (row = '') => {
    const scores = [];
    for (let at = 0; at < row.length; at += 2) scores[row.charCodeAt(at)] = row.charCodeAt(at + 1);
    return scores;
  };
  return new Proxy({}, { get: (_, gram) => scoresOf(table.get(gram)) });
}

async function packTable({ path }) {
  const { ngrams, ...rest } = (await import(pathToFileURL(path).href)).ngramsData;
  const rows = Object.entries(ngrams).map(([gram, scores]) => [
    gram,
    String.fromCharCode(...Object.entries(scores).flat()),
  ]);
  const table = `(${unpack})(JSON.parse(${JSON.stringify(JSON.stringify(rows))}))`;
  return { contents: `export const ngramsData = { ...${JSON.stringify(rest)}, ngrams: ${table} };` };
}

export const bundleDetector = (root) =>
  build({
    absWorkingDir: root,
    entryPoints: { eld: 'eld/extrasmall' },
    outdir: 'dist/vendor',
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: '// eld, copyright 2023 Nito T.M., Apache-2.0. Changed: its n-gram table is packed.' },
    plugins: [{ name: 'pack', setup: ({ onLoad }) => onLoad({ filter: /ngrams[\\/]extrasmall\.js$/ }, packTable) }],
    logLevel: 'warning',
  });
