import { Command, InvalidArgumentError, Option } from 'commander';

/** One option. Its flag and environment variable both follow from its key: `inputTopic`, `--input-topic`, `PROVISO_INPUT_TOPIC`. */
export interface OptionSpec<Value> {
  description: string;
  /** Names the value in the help. A switch has none. */
  placeholder?: string;
  choices?: readonly string[];
  required?: boolean;
  fallback?: Value;
  parse(text: string, previous: unknown): Value;
}

export type OptionSpecs = Record<string, OptionSpec<unknown>>;
export type OptionValues<Specs extends OptionSpecs> = { [Key in keyof Specs]: ReturnType<Specs[Key]['parse']> };

export interface CommandSpec<Specs extends OptionSpecs = OptionSpecs> {
  name: string;
  summary: string;
  example: string;
  /** In commander's notation, such as `[FILE]` or `<FILE...>`. */
  operands?: { syntax: string; description: string };
  options: Specs;
  /** Imports what it needs when called, so that no command pays for another's start-up. */
  run(options: OptionValues<Specs>, operands: string[]): Promise<void>;
}

export const defineCommand = <Specs extends OptionSpecs>(spec: CommandSpec<Specs>): CommandSpec => spec;

export const flagOf = (key: string): string => '--' + key.replace(/[A-Z]/g, (letter) => '-' + letter.toLowerCase());
export const variableOf = (key: string): string => 'PROVISO_' + key.replace(/[A-Z]/g, '_$&').toUpperCase();

export function text(placeholder: string, description: string): OptionSpec<string | undefined> {
  return { placeholder, description, parse: (value) => value };
}

/** Repeatable, and comma-separated so that it also fits an environment variable. */
export function list(placeholder: string, description: string): OptionSpec<string[]> {
  const split = (value: string) => value.split(',').map((item) => item.trim());
  return {
    placeholder,
    description,
    fallback: [],
    parse: (value, previous) => [...((previous ?? []) as string[]), ...split(value).filter(Boolean)],
  };
}

export function choice<const Name extends string>(
  choices: readonly Name[],
  description: string,
): OptionSpec<Name | undefined> {
  return {
    placeholder: choices.join('|'),
    description,
    choices,
    parse(value) {
      const name = choices.find((candidate) => candidate === value);
      if (name === undefined) throw new InvalidArgumentError(`Use one of: ${choices.join(', ')}.`);
      return name;
    },
  };
}

function bounded(placeholder: string, noun: string, accepts: (value: number) => boolean) {
  return (description: string, min: number, max: number): OptionSpec<number | undefined> => ({
    placeholder,
    description,
    parse(digits) {
      const value = digits.trim() === '' ? NaN : Number(digits);
      if (accepts(value) && value >= min && value <= max) return value;
      throw new InvalidArgumentError(`Use ${noun} from ${min} to ${max}.`);
    },
  });
}

export const integer = bounded('N', 'a whole number', Number.isInteger);
export const decimal = bounded('X', 'a number', Number.isFinite);

/** A switch. Its environment variable is `true` or `false`. */
export function toggle(description: string): OptionSpec<boolean> {
  return {
    description,
    fallback: false,
    parse(value) {
      if (!/^(true|false|1|0)$/i.test(value)) throw new InvalidArgumentError('Use true or false.');
      return /^(true|1)$/i.test(value);
    },
  };
}

export function withDefault<Value>(spec: OptionSpec<Value | undefined>, fallback: NoInfer<Value>): OptionSpec<Value> {
  return { ...(spec as OptionSpec<Value>), fallback };
}

export function required<Value>(spec: OptionSpec<Value | undefined>): OptionSpec<Value> {
  return { ...(spec as OptionSpec<Value>), required: true, fallback: undefined };
}

function toOption(key: string, spec: OptionSpec<unknown>): Option {
  const isSwitch = spec.placeholder === undefined;
  const option = new Option(isSwitch ? flagOf(key) : `${flagOf(key)} <${spec.placeholder}>`, spec.description);
  option.env(variableOf(key)).makeOptionMandatory(spec.required ?? false);
  if (isSwitch) return option;
  const shown = spec.fallback !== undefined && !Array.isArray(spec.fallback);
  return (shown ? option.default(spec.fallback) : option).argParser((value, previous) => spec.parse(value, previous));
}

export function toCommand(spec: CommandSpec): Command {
  const command = new Command(spec.name).description(spec.summary);
  command.addHelpText('after', `\nExample:\n  ${spec.example}`);
  if (spec.operands) command.argument(spec.operands.syntax, spec.operands.description);
  for (const [key, option] of Object.entries(spec.options)) command.addOption(toOption(key, option));

  // Commander takes any value of a switch's variable, even "false", as true.
  const switchFromEnvironment = (key: string, option: OptionSpec<unknown>) => {
    try {
      return option.parse(process.env[variableOf(key)] ?? '', undefined);
    } catch {
      return command.error(`error: ${variableOf(key)} must be true or false.`);
    }
  };
  const valueOf = (key: string, option: OptionSpec<unknown>): unknown =>
    option.placeholder === undefined && command.getOptionValueSource(key) === 'env'
      ? switchFromEnvironment(key, option)
      : (command.getOptionValue(key) ?? option.fallback);

  return command.action(() => {
    const values = Object.entries(spec.options).map(([key, option]) => [key, valueOf(key, option)] as const);
    return spec.run(Object.fromEntries(values), command.args);
  });
}
