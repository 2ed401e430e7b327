import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { unescape } from 'node:querystring';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, UserError } from '../errors.js';
import { isObject } from './fields.js';

export interface RegistryOptions {
  schemaRegistry?: string | undefined;
  registryUsername?: string | undefined;
  registryPassword?: string | undefined;
  registryPasswordFile?: string | undefined;
  registryToken?: string | undefined;
  registryTokenFile?: string | undefined;
  registryCaFile?: string | undefined;
  registryCertFile?: string | undefined;
  registryKeyFile?: string | undefined;
  registryTimeoutMs?: number | undefined;
}

/**
 * The registry gave no verdict: it is down, slow, or refuses our credentials. No record is at fault, so a running
 * service tries again. At start-up it ends the command with its one line, like any `UserError`.
 */
export class RegistryUnavailable extends UserError {
  override name = 'RegistryUnavailable';
}

export interface RegisteredSchema {
  schema: string;
  /** Absent for Avro. */
  schemaType?: string;
  references?: { subject: string; version: number }[];
}

/** The part of Confluent's REST API that Proviso needs. Every call may reject with `RegistryUnavailable`. */
export interface Registry {
  /** Null if the registry says that it has no such schema. */
  schemaById(id: number): Promise<RegisteredSchema | null>;
  schemaByVersion(subject: string, version: number): Promise<RegisteredSchema | null>;
  /** The schema's id if it is already a version of the subject. Needs no right to write. */
  find(subject: string, schema: string): Promise<number | null>;
  /** Never touches the subject's compatibility setting. */
  register(subject: string, schema: string): Promise<number>;
}

export const DEFAULT_REGISTRY_TIMEOUT_MS = 10_000;
const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json';
/** The API's codes for no such subject, version and schema. Any other 404 is a proxy's, or a wrong URL. */
const NOT_FOUND = [40401, 40402, 40403];

function readOptionFile(path: string | undefined, flag: string): string | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path, 'utf8');
  } catch (error) {
    throw new UserError(`Cannot read ${flag}: ${messageOf(error)}`);
  }
}

/** Secret files are read for each request, so that a rotated one takes effect without a restart. */
function authorization(options: RegistryOptions, url: URL): { authorization?: string } {
  const token = readOptionFile(options.registryTokenFile, '--registry-token-file')?.trim() ?? options.registryToken;
  const username = options.registryUsername ?? unescape(url.username);
  const password =
    readOptionFile(options.registryPasswordFile, '--registry-password-file')?.replace(/\r?\n$/, '') ??
    options.registryPassword ??
    unescape(url.password);
  if (token && username) throw new UserError('Give the schema registry a token or a user name, not both.');
  if (password && !username) throw new UserError("The schema registry's password needs --registry-username.");
  if (token) return { authorization: `Bearer ${token}` };
  return username ? { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` } : {};
}

function parseObject(body: string): Record<string, unknown> {
  try {
    const answer: unknown = JSON.parse(body);
    return isObject(answer) ? answer : {};
  } catch {
    return {};
  }
}

/** Undefined without `--schema-registry`. Makes no request yet. */
export function openRegistry(options: RegistryOptions): Registry | undefined {
  if (options.schemaRegistry === undefined) return undefined;
  const url = URL.parse(options.schemaRegistry);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new UserError('--schema-registry must be a URL that starts with http:// or https://.');
  }
  const base = url.origin + url.pathname.replace(/\/+$/, '');
  const timeout = options.registryTimeoutMs ?? DEFAULT_REGISTRY_TIMEOUT_MS;
  const connection = () => ({
    ca: readOptionFile(options.registryCaFile, '--registry-ca-file'),
    cert: readOptionFile(options.registryCertFile, '--registry-cert-file'),
    key: readOptionFile(options.registryKeyFile, '--registry-key-file'),
    headers: { accept: `${MEDIA_TYPE}, application/json`, 'content-type': MEDIA_TYPE, ...authorization(options, url) },
  });
  connection();
  const unavailable = (problem: string) => new RegistryUnavailable(`The schema registry at ${base} ${problem}`);

  // Node's fetch takes no certificates.
  async function exchange(path: string, schema?: string) {
    const signal = AbortSignal.timeout(timeout);
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        (base.startsWith('https:') ? https : http)
          .request(base + path, { ...connection(), method: schema ? 'POST' : 'GET', signal }, resolve)
          .on('error', reject)
          .end(schema && JSON.stringify({ schema }));
      });
      return { status: response.statusCode, answer: parseObject(await text(response)) };
    } catch (error) {
      if (signal.aborted) throw unavailable(`did not answer within --registry-timeout-ms (${timeout}).`);
      const cause = messageOf(error).trim() || (error as NodeJS.ErrnoException).code;
      throw unavailable(`cannot be reached: ${cause}. Check --schema-registry and, for TLS, --registry-ca-file.`);
    }
  }

  async function call<Answer>(path: string, expected: keyof Answer & string, schema?: string): Promise<Answer | null> {
    const { status, answer } = await exchange(path, schema);
    if (status === 200 && expected in answer) return answer as Answer;
    if (status === 404 && NOT_FOUND.includes(Number(answer.error_code))) return null;
    if (status === 401 || status === 403) {
      throw unavailable(`refused the credentials for ${path} (${status}). Check the --registry-… options.`);
    }
    const detail = typeof answer.message === 'string' ? `: ${answer.message.replace(/\s+/g, ' ').slice(0, 300)}` : '';
    if (schema && (status === 409 || status === 422)) {
      throw new UserError(`The schema registry at ${base} rejected the schema for ${path}${detail}`);
    }
    throw unavailable(`gave an unexpected answer to ${path} (${status}${detail}). Check --schema-registry.`);
  }

  const subjectPath = (subject: string) => `/subjects/${encodeURIComponent(subject)}`;
  const schemaByVersion = (subject: string, version: number) =>
    call<RegisteredSchema & { id: number }>(`${subjectPath(subject)}/versions/${version}`, 'schema');

  return {
    schemaById: (id) => call<RegisteredSchema>(`/schemas/ids/${id}`, 'schema'),
    schemaByVersion,
    async find(subject, schema) {
      const found = await call<{ id: number }>(subjectPath(subject), 'id', schema);
      if (found) return found.id;
      // Apicurio looks for the very same text, but whoever registered the file may have minified it.
      for (const version of (await call<number[]>(`${subjectPath(subject)}/versions`, 'length')) ?? []) {
        const stored = await schemaByVersion(subject, version);
        if (stored && isDeepStrictEqual(parseObject(stored.schema), parseObject(schema))) return stored.id;
      }
      return null;
    },
    async register(subject, schema) {
      const registered = await call<{ id: number }>(`${subjectPath(subject)}/versions`, 'id', schema);
      if (!registered) throw unavailable(`did not create the subject ${subject}.`);
      return registered.id;
    },
  };
}
