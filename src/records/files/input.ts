import { fstatSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { TextDecoder } from 'node:util';
import { createGunzip } from 'node:zlib';
import { messageOf, UserError } from '../../errors.js';

/** A file or standard input, unzipped and decoded. */
export interface Input {
  name: string;
  /** Each piece is passed on as soon as it arrives. Throws `UserError`. */
  text: AsyncIterable<string>;
  /** How much has been read, from 0 to 1. Undefined for a pipe. */
  fractionRead(): number | undefined;
  /** Lets go of a pipe that is still open, which would keep the process alive. */
  close(): void;
}

const CHUNK_BYTES = 64 * 1024;

/** Reads until `isEnough` holds or the input ends. Returns what it read, and the input again from its start. */
export async function peek<Piece>(
  pieces: AsyncIterable<Piece>,
  isEnough: (head: Piece[]) => boolean,
): Promise<[Piece[], AsyncIterable<Piece>]> {
  const iterator = pieces[Symbol.asyncIterator]();
  const head: Piece[] = [];
  while (!isEnough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
  }
  async function* again() {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head, again()];
}

async function* unzipped(stream: Readable, name: string): AsyncGenerator<Buffer> {
  try {
    const [head, chunks] = await peek<Buffer>(stream, (head) => Buffer.concat(head).length >= 2);
    const isGzip = Buffer.concat(head).toString('hex', 0, 2) === '1f8b';
    // The gunzip stream's iterator reports the pipeline's errors.
    yield* isGzip ? pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : chunks;
  } catch (error) {
    const damaged = (error as NodeJS.ErrnoException).code?.startsWith('Z_');
    throw new UserError(`${name} ${damaged ? 'is a damaged gzip file' : 'cannot be read'}: ${messageOf(error)}.`);
  }
}

async function* decoded(chunks: AsyncIterable<Buffer>, decoder: TextDecoder, name: string): AsyncGenerator<string> {
  let line = 1;
  const decode = (bytes?: Buffer) => {
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      // UTF-16 without a byte-order mark passes for UTF-8 with a zero after every letter.
      return line === 1 && /\0.\0/s.test(text) ? null : text;
    } catch {
      return null;
    }
  };
  const invalid = () =>
    new UserError(
      `${name} line ${line} is not ${decoder.encoding} text. Name its encoding with --encoding, such as windows-1252 or utf-16le.`,
    );

  for await (const chunk of chunks) {
    let text = '';
    // A line at a time, so that an error can say where it is and the lines before it still count.
    for (let start = 0, end; start < chunk.length; start = end) {
      end = chunk.indexOf(0x0a, start) + 1 || chunk.length;
      const piece = decode(chunk.subarray(start, end));
      if (piece === null) {
        if (text) yield text;
        throw invalid();
      }
      text += piece;
      if (piece.includes('\n')) line++;
    }
    yield text;
  }
  if (decode() === null) throw invalid();
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new UserError(`--encoding ${encoding} is not known. Use a name such as utf-8, windows-1252 or utf-16le.`);
  }
}

/** Without a path, or with `-`, standard input. */
export async function openInput(path: string | undefined, encoding = 'utf-8'): Promise<Input> {
  const decoder = decoderFor(encoding);
  const isStdin = path === undefined || path === '-';
  const file = isStdin
    ? undefined
    : await open(path).catch((error: NodeJS.ErrnoException) => {
        throw new UserError(error.code === 'ENOENT' ? `${path} does not exist.` : `${path}: ${error.message}`);
      });
  const name = isStdin ? 'stdin' : basename(path);
  const stats = fstatSync(file?.fd ?? 0);
  const stream: Readable & { bytesRead: number } =
    file?.createReadStream({ highWaterMark: CHUNK_BYTES }) ?? process.stdin;
  return {
    name,
    text: decoded(unzipped(stream, name), decoder, name),
    fractionRead: () => (stats.isFile() && stats.size > 0 ? stream.bytesRead / stats.size : undefined),
    close: () => void stream.destroy(),
  };
}
