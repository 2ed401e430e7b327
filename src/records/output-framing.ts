import { UserError } from '../errors.js';
import { OUTPUT_SCHEMA, OUTPUT_TYPE } from './annotated-review.js';
import { confluentHeader, singleObjectHeader, type Framing } from './framing.js';
import { openRegistry, type RegistryOptions } from './registry.js';

export interface FramingOptions extends RegistryOptions {
  outputFraming?: Framing | undefined;
  registryReadOnly?: boolean | undefined;
}

/** Turns an Avro body into a value for the output topic. */
export type Framer = (body: Buffer) => Buffer;

async function outputSchemaId(options: FramingOptions, subject: string): Promise<number> {
  const registry = openRegistry(options);
  if (!registry) throw new UserError('--output-framing confluent needs --schema-registry.');
  const id = await registry.find(subject, OUTPUT_SCHEMA);
  if (id !== null) return id;
  if (!options.registryReadOnly) return registry.register(subject, OUTPUT_SCHEMA);
  throw new UserError(
    `The subject ${subject} lacks Proviso's schema. Register schemas/annotated-review.avsc there, or drop --registry-read-only.`,
  );
}

/** Call it once, at start-up: only this call needs the registry, so a later outage does not hold up the output. */
export async function createFramer(options: FramingOptions, outputTopic: string): Promise<Framer> {
  const framing = options.outputFraming ?? (options.schemaRegistry === undefined ? 'single-object' : 'confluent');
  if (framing === 'bare') return (body) => body;
  const header =
    framing === 'confluent'
      ? confluentHeader(await outputSchemaId(options, `${outputTopic}-value`))
      : singleObjectHeader(OUTPUT_TYPE);
  return (body) => Buffer.concat([header, body]);
}
