import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A folder of src/ imports only from those before it. */
const LAYERS = [
  'text',
  'network',
  'mining',
  'papers',
  'records',
  'engine',
  'stream',
  'kafka',
  'service',
  'training',
  'playground',
  'cli',
];

const layering = LAYERS.map((layer, position) => ({
  files: [`src/${layer}/**`],
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        paths: layer === 'kafka' ? [] : [{ name: 'kafkajs', message: 'Only src/kafka imports kafkajs.' }],
        patterns: LAYERS.slice(position + 1).map((later) => ({
          regex: `^(\\.\\./)+${later}/`,
          message: `src/${layer} comes before src/${later}; see docs/architecture.md.`,
        })),
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  { languageOptions: { globals: globals.node } },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts', 'bench/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  layering,
);
