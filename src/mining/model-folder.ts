import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { UserError, messageOf } from '../errors.js';
import { readSafetensors, writeSafetensors } from '../network/safetensors.js';
import type { StoredWeights } from '../network/weights.js';

const MANIFEST = 'manifest.json';
/** The weights file of each format. */
const WEIGHTS = { 1: 'weights.safetensors', 2: 'weights.safetensors.gz' };
const [PLAIN, COMPRESSED] = [1, 2] as const;
const SHIPPED = fileURLToPath(new URL('../../models', import.meta.url));

export interface Manifest {
  name: string;
  version: string;
  /** Which miner reads the weights. */
  system: string;
  threshold: number;
  /** How the weights were made. Nothing reads it. */
  training?: Record<string, unknown>;
}

/** What a miner is built from. `config` is the system's own: sizes, vocabulary, calibration. */
export interface ModelParts<Config = unknown> {
  config: Config;
  weights: StoredWeights;
}

export interface Model<Config = unknown> extends ModelParts<Config> {
  /** `checksum` is the start of the weights file's SHA-256. */
  manifest: Manifest & { checksum: string };
}

const sha256Of = (file: Buffer) => createHash('sha256').update(file).digest('hex');

async function locate(nameOrFolder: string): Promise<string> {
  const shipped = (await readdir(SHIPPED).catch((): string[] => [])).filter((name) =>
    existsSync(join(SHIPPED, name, MANIFEST)),
  );
  if (shipped.includes(nameOrFolder)) return join(SHIPPED, nameOrFolder);
  if (existsSync(join(nameOrFolder, MANIFEST))) return nameOrFolder;
  throw new UserError(
    `The model "${nameOrFolder}" is neither one of ${shipped.join(', ')} nor a folder with a ${MANIFEST}.`,
  );
}

/** Reads a shipped model by its name, or a model folder. */
export async function readModel(nameOrFolder: string): Promise<Model> {
  const folder = await locate(nameOrFolder);
  const damaged = (cause: string) =>
    new UserError(`The model in ${folder} is damaged: ${cause}. Copy the folder again.`);
  const read = <Content>(name: string, parse: (file: Buffer) => Content) =>
    readFile(join(folder, name))
      .then(parse)
      .catch((error: unknown) =>
        Promise.reject(damaged(`${name} cannot be read (${messageOf(error).split('\n')[0]})`)),
      );

  const fields = await read(
    MANIFEST,
    (file) => ({ ...JSON.parse(new TextDecoder().decode(file)) }) as Record<string, unknown>,
  );
  const { format, sha256, ...manifest } = fields;
  if (typeof format === 'number' && format > COMPRESSED) {
    throw new UserError(
      `The model in ${folder} has format ${format}, and this Proviso reads up to ${COMPRESSED}. Upgrade Proviso.`,
    );
  }
  const invalid = (key: string) => damaged(`${MANIFEST} has no valid "${key}"`);
  const missing = ['name', 'version', 'system', 'sha256'].find((key) => typeof fields[key] !== 'string');
  if (missing) throw invalid(missing);
  if (format !== PLAIN && format !== COMPRESSED) throw invalid('format');
  const { threshold } = manifest;
  if (typeof threshold !== 'number' || threshold < 0 || threshold > 1) throw invalid('threshold');

  const file = await read(WEIGHTS[format], (content) => content);
  const actual = sha256Of(file);
  if (actual !== sha256) throw damaged(`${WEIGHTS[format]} does not match the checksum in ${MANIFEST}`);
  const { tensors, metadata } = readSafetensors(format === COMPRESSED ? gunzipSync(file) : file);
  return {
    manifest: { ...(manifest as unknown as Manifest), checksum: actual.slice(0, 8) },
    config: JSON.parse(metadata.config!),
    weights: tensors,
  };
}

export async function writeModel(
  folder: string,
  manifest: Manifest,
  { config, weights }: ModelParts,
  { compress = false } = {},
): Promise<void> {
  // The config is kept inside the weights file, where the checksum covers it.
  const plain = writeSafetensors({ tensors: weights, metadata: { config: JSON.stringify(config) } });
  const format = compress ? COMPRESSED : PLAIN;
  // Weights have no repeats worth finding: all the gain is in giving short codes to the common levels.
  const file = compress ? gzipSync(plain, { strategy: constants.Z_HUFFMAN_ONLY }) : plain;
  const { training, ...identity } = manifest;
  const description = JSON.stringify({ format, ...identity, sha256: sha256Of(file), training }, null, 2) + '\n';
  await mkdir(folder, { recursive: true });
  for (const [name, content] of [
    [WEIGHTS[format], file],
    [MANIFEST, description],
  ] as const) {
    await writeFile(join(folder, `${name}.part`), content);
    await rename(join(folder, `${name}.part`), join(folder, name));
  }
  await rm(join(folder, WEIGHTS[compress ? PLAIN : COMPRESSED]), { force: true });
}
