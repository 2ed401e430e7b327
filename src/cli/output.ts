import { fstatSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { messageOf, UserError } from '../errors.js';

export const wantsColour = (): boolean =>
  process.stdout.isTTY ? process.stdout.hasColors() : /^[123]$/.test(process.env.FORCE_COLOR ?? '');

/** Writing would destroy the file that is being read. */
export async function refuseSameFile(input: string | undefined, output: string): Promise<void> {
  // A path that cannot be looked at is reported when it is opened.
  const statOf = (path: string) => stat(path).catch(() => undefined);
  const read = input === undefined || input === '-' ? fstatSync(0) : await statOf(input);
  const written = await statOf(output);
  if (written?.isFile() && written.dev === read?.dev && written.ino === read.ino) {
    throw new UserError(`--output ${output} is the input. Name another file.`);
  }
}

/** Writes to a file, or to standard output. Resolves false if the reader stopped listening, as `| head` does. */
export async function writeAll(chunks: AsyncIterable<string | Buffer>, path?: string): Promise<boolean> {
  try {
    await pipeline(chunks, path === undefined ? process.stdout : (await open(path, 'w')).createWriteStream());
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'EPIPE') return false;
    if (syscall !== 'open' && syscall !== 'write') throw error;
    throw new UserError(`Cannot write ${path ?? 'the output'}: ${messageOf(error)}.`);
  }
}
