import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { UserError } from '../errors.js';

export interface Checkpoint {
  file: string;
  /** Identifies the data and the settings. A checkpoint of another run is refused. */
  run: string;
}

export async function saveCheckpoint({ file, run }: Checkpoint, state: unknown): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(`${file}.part`, serialize({ run, state }));
  await rename(`${file}.part`, file);
}

export async function loadCheckpoint<State>({ file, run }: Checkpoint): Promise<State | null> {
  if (!existsSync(file)) return null;
  const saved = await readFile(file)
    .then((bytes) => deserialize(bytes) as { run: string; state: State })
    .catch(() => null);
  if (saved?.run === run) return saved.state;
  throw new UserError(
    `${file} is not a checkpoint of a run with these files and settings. Delete it, or name another with --checkpoint.`,
  );
}
