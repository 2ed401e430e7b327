import { InvalidArgumentError } from 'commander';
import type { Moment } from '../kafka/offsets.js';
import { choice, list, required, text, withDefault, type OptionSpec } from './command.js';
import { CREDENTIAL_OPTIONS } from './credential-options.js';

/** The options of every command that talks to Kafka. */
export const KAFKA_OPTIONS = {
  brokers: required(list('HOST:PORT', 'brokers to ask for the rest of the cluster')),
  clientId: withDefault(text('NAME', "this client's name in the brokers' logs and quotas"), 'proviso'),
  ...CREDENTIAL_OPTIONS,
};

/** The options that `serve` and `replay` share, so that one environment serves both. */
export const DESTINATION_OPTIONS = {
  outputTopic: required(text('TOPIC', 'where annotated reviews go')),
  deadLetterTopic: text('TOPIC', 'where unreadable records go (default: the output topic with -dead-letters)'),
  group: withDefault(text('NAME', "the service's consumer group"), 'proviso'),
  logLevel: withDefault(choice(['debug', 'info', 'warn', 'error', 'silent'], 'the least that is logged'), 'info'),
};

/** A time without a zone would mean different records on different machines. */
const TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

export function moment(description: string): OptionSpec<Moment> {
  return {
    placeholder: 'earliest|latest|TIME',
    description,
    fallback: 'earliest',
    parse(value) {
      if (value === 'earliest' || value === 'latest') return value;
      if (/^\d{13}$/.test(value)) return Number(value);
      const [day, time] = [TIME.exec(value)?.[1], Date.parse(value)];
      // Date.parse takes 30 February as 2 March.
      if (day && time >= 0 && new Date(day).toISOString().startsWith(day)) return time;
      throw new InvalidArgumentError(
        'Use earliest, latest, a date (2026-03-01), a time with its zone (2026-03-01T09:00Z) or epoch milliseconds.',
      );
    },
  };
}
