import { access, constants, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { messageOf, UserError } from '../errors.js';
import { refuseSameFile, writeAll } from './output.js';

/** Checks `--output` before the work, which may take hours, and returns what writes to it. */
export async function reportFile(output: string | undefined, inputs: readonly string[]) {
  if (output === undefined) return undefined;
  for (const input of inputs) await refuseSameFile(input, output);
  const existing = await stat(output).catch(() => null);
  if (existing?.isDirectory()) throw new UserError(`--output ${output} is a folder. Name an HTML file.`);
  await access(existing ? output : dirname(output), constants.W_OK).catch((error: unknown) =>
    Promise.reject(new UserError(`Cannot write ${output}: ${messageOf(error)}.`)),
  );
  return (page: string) => writeAll(Readable.from([page]), output);
}
