import { FRAMINGS } from '../records/framing.js';
import { choice, integer, list, text, toggle, withDefault } from './command.js';

/** Where a review's parts are, in a topic's records or a file's rows. */
export const FIELD_OPTIONS = {
  textField: text('PATH', 'the field with the text, such as review.body (default: text)'),
  idField: text('PATH', "the field with the id, or @key for a Kafka record's key (default: id)"),
  languageField: text('PATH', 'the field with the language, which is otherwise detected (default: language)'),
  keepField: list('PATH', "a field to copy to the output's fields; repeatable"),
};

export const REGISTRY_OPTIONS = {
  schemaRegistry: text('URL', "a schema registry with Confluent's API"),
  registryUsername: text('NAME', "user name or API key for the registry's basic authentication"),
  registryPassword: text('SECRET', 'its password; prefer the variable or the file'),
  registryPasswordFile: text('FILE', 'a file that holds that password'),
  registryToken: text('SECRET', 'a bearer token for the registry; prefer the variable or the file'),
  registryTokenFile: text('FILE', 'a file that holds that token, read again for each request'),
  registryCaFile: text('FILE', "PEM certificates to trust for the registry, in place of the system's"),
  registryCertFile: text('FILE', 'a PEM client certificate for the registry'),
  registryKeyFile: text('FILE', "that certificate's private key"),
  registryTimeoutMs: withDefault(integer('how long the registry may take to answer', 1, 600_000), 10_000),
};

/** The options of every command that decodes an input topic and writes the output topic. */
export const RECORD_OPTIONS = {
  inputFormat: withDefault(choice(['json', 'avro', 'text'], "how the input's values are encoded"), 'json'),
  inputSchema: list('FILE', 'a writer schema (.avsc) for Avro input without a registry; repeatable'),
  ...FIELD_OPTIONS,
  keyFormat: withDefault(choice(['text', 'integer', 'avro'], 'how keys are encoded, for @key'), 'text'),
  outputFraming: choice(
    FRAMINGS,
    'header of each Avro record (default: confluent with a registry, else single-object)',
  ),
  ...REGISTRY_OPTIONS,
  registryReadOnly: toggle("never register the output's schema; it must be there already"),
};

/** The options of every command that reads reviews from a file. */
export const FILE_OPTIONS = {
  inputFormat: choice(['jsonl', 'json', 'csv', 'tsv', 'text'], "the file's format (default: from its extension)"),
  encoding: withDefault(text('NAME', "the file's encoding, such as windows-1252 or utf-16le"), 'utf-8'),
  ...FIELD_OPTIONS,
};
