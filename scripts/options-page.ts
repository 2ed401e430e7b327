// Writes docs/options.md from the commands' own declarations: `npm run docs`.
import { writeFileSync } from 'node:fs';
import { format } from 'prettier';
import { flagOf, variableOf, type CommandSpec, type OptionSpec } from '../src/cli/command.js';
import { COMMANDS } from '../src/cli/commands.js';

export const PAGE = new URL('../docs/options.md', import.meta.url);

const INTRODUCTION = `# Commands and options

<!-- Written by \`npm run docs\` from the declarations in src/cli/. Edit those. -->

Every option is also an environment variable; a flag wins over its variable. A switch's variable is \`true\` or \`false\`.
A list is given by repeating the flag, or with commas. \`proviso COMMAND --help\` prints the same facts.`;

const code = (text: string) => '`' + text.replaceAll('|', '\\|') + '`';
const prose = (text: string) => text.replace(/[|<*]/g, '\\$&');

function row([key, { placeholder, description, required, fallback }]: [string, OptionSpec<unknown>]): string {
  const flag = placeholder ? `${flagOf(key)} ${placeholder}` : flagOf(key);
  const shown = typeof fallback === 'string' || typeof fallback === 'number' ? code(String(fallback)) : '';
  return `| ${code(flag)} | ${code(variableOf(key))} | ${required ? 'required' : shown} | ${prose(description)} |`;
}

function section({ name, summary, example, operands, options }: CommandSpec): string {
  const table = ['| option | variable | default | meaning |', '|-|-|-|-|', ...Object.entries(options).map(row)];
  return [
    `## ${name}`,
    `${code(['proviso', name, '[options]', operands?.syntax].filter(Boolean).join(' '))}: ${prose(summary)}.`,
    '```sh\n' + example.replace(/^ +/gm, '') + '\n```',
    ...(operands ? [`${code(operands.syntax)}: ${prose(operands.description)}.`] : []),
    table.join('\n'),
  ].join('\n\n');
}

export function optionsPage(): Promise<string> {
  const contents = COMMANDS.map(({ name }) => `[${name}](#${name})`).join(' · ');
  return format([INTRODUCTION, contents, ...COMMANDS.map(section)].join('\n\n'), { parser: 'markdown' });
}

if (process.argv.includes('--write')) writeFileSync(PAGE, await optionsPage());
