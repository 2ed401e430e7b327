import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { messageOf, UserError } from '../errors.js';
import { unframe } from './framing.js';
import { openRegistry, type RegisteredSchema, type Registry, type RegistryOptions } from './registry.js';
import { UnreadableRecord } from './unreadable.js';
import { compileWriterSchema, type WriterSchema } from './writer-schema.js';

export interface AvroInputOptions extends RegistryOptions {
  /** Paths of writer schemas, for values that are not registry-framed. */
  inputSchema?: readonly string[] | undefined;
}

const MAX_CACHED_SCHEMAS = 1000;
/** An id that the registry lacks may appear later, for example while it is being restored. */
const UNKNOWN_SCHEMA_TTL_MS = 30_000;

const unknownSchema = (message: string) => new UnreadableRecord('UNKNOWN_SCHEMA', message);

/** Thrown when a value's schema must be fetched first. Read the value again once `arrival` resolves. */
export class SchemaPending extends Error {
  constructor(readonly arrival: Promise<unknown>) {
    super('The schema is being fetched.');
  }
}

/** The schemas that `root` refers to, directly or not: each once, after those that it uses itself. */
async function referencesOf(registry: Registry, root: RegisteredSchema, seen = new Set<string>()): Promise<string[]> {
  const schemas: string[] = [];
  for (const { subject, version } of root.references ?? []) {
    const name = `version ${version} of ${subject}`;
    if (seen.has(name)) continue;
    seen.add(name);
    const referenced = await registry.schemaByVersion(subject, version);
    if (!referenced) throw unknownSchema(`The schema refers to ${name}, which the registry lacks.`);
    schemas.push(...(await referencesOf(registry, referenced, seen)), referenced.schema);
  }
  return schemas;
}

async function fetchWriterSchema(registry: Registry, id: number): Promise<WriterSchema> {
  const registered = id < 2 ** 31 ? await registry.schemaById(id) : null;
  if (!registered) throw unknownSchema(`The registry has no schema with id ${id}. Check --schema-registry.`);
  if ((registered.schemaType ?? 'AVRO') !== 'AVRO') {
    throw unknownSchema(`Schema ${id} is ${registered.schemaType}, not Avro. Check --input-format.`);
  }
  const references = await referencesOf(registry, registered);
  try {
    return compileWriterSchema(registered.schema, [...new Set(references)]);
  } catch (error) {
    throw unknownSchema(`Schema ${id} is not valid Avro: ${messageOf(error).slice(0, 200)}`);
  }
}

function cacheSchemas(registry: Registry): (id: number) => WriterSchema {
  const cache = new LRUCache<number, WriterSchema | UnreadableRecord>({ max: MAX_CACHED_SCHEMAS });
  const pending = new Map<number, SchemaPending>();

  async function load(id: number): Promise<void> {
    try {
      cache.set(id, await fetchWriterSchema(registry, id));
    } catch (error) {
      if (!(error instanceof UnreadableRecord)) throw error;
      cache.set(id, error, { ttl: UNKNOWN_SCHEMA_TTL_MS });
    } finally {
      pending.delete(id);
    }
  }

  return (id) => {
    const cached = cache.get(id);
    if (cached instanceof UnreadableRecord) throw cached;
    if (cached) return cached;
    if (!pending.has(id)) pending.set(id, new SchemaPending(load(id)));
    throw pending.get(id)!;
  };
}

function readSchemaFile(path: string): WriterSchema {
  try {
    return compileWriterSchema(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new UserError(`--input-schema ${path} is not a readable Avro schema: ${messageOf(error).split('\n')[0]}`);
  }
}

/** Reads Avro values, each with the schema that wrote it. The reader throws `UnreadableRecord` or `SchemaPending`. */
export function createAvroReader(options: AvroInputOptions): (value: Buffer) => unknown {
  const registry = openRegistry(options);
  const registered = registry && cacheSchemas(registry);
  const files = (options.inputSchema ?? []).map(readSchemaFile);
  if (!registry && files.length === 0) throw new UserError('Reading Avro needs --schema-registry or --input-schema.');
  // A bare value names no schema, so it is read only where there is no doubt which one is meant.
  const bare = !registry && files.length === 1 ? files[0] : undefined;

  return (value) => {
    const framed = unframe(value);
    if (framed.framing === 'confluent' && registered) return registered(framed.schemaId).read(framed.body);
    if (framed.framing === 'single-object') {
      const schema = files.find(({ fingerprint }) => fingerprint === framed.fingerprint);
      if (!schema) throw unknownSchema(`No --input-schema has the fingerprint ${framed.fingerprint}.`);
      return schema.read(framed.body);
    }
    try {
      if (bare) return bare.read(value);
      throw new UnreadableRecord('INVALID_AVRO', 'The value has no Avro header.');
    } catch (error) {
      // A bare value may open with a zero byte too, so this is said only of one that does not fit.
      if (framed.framing !== 'confluent') throw error;
      throw unknownSchema('The value is damaged, or is registry-framed and needs --schema-registry.');
    }
  };
}
