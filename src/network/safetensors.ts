import { UserError } from '../errors.js';

export interface StoredTensor {
  data: Float32Array | Int8Array;
  shape: readonly number[];
}

export interface Safetensors {
  tensors: Map<string, StoredTensor>;
  metadata: Record<string, string>;
}

interface Entry {
  dtype: string;
  shape: readonly number[];
  data_offsets: [number, number];
}

export const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** Reads the float32 and int8 tensors of a safetensors file, as views of `file` where they are aligned. */
export function readSafetensors(file: Buffer): Safetensors {
  const body = 8 + Number(file.readBigUInt64LE(0));
  const { __metadata__: metadata = {}, ...entries } = JSON.parse(file.toString('utf8', 8, body)) as Record<
    string,
    unknown
  >;
  const tensors = new Map<string, StoredTensor>();
  for (const [
    name,
    {
      dtype,
      shape,
      data_offsets: [from, to],
    },
  ] of Object.entries(entries as Record<string, Entry>)) {
    const view = file.subarray(body + from, body + to);
    if (dtype === 'I8') {
      tensors.set(name, { data: new Int8Array(view.buffer, view.byteOffset, view.length), shape });
    } else if (dtype === 'F32') {
      const aligned = view.byteOffset % 4 === 0 ? view : new Uint8Array(view);
      tensors.set(name, { data: new Float32Array(aligned.buffer, aligned.byteOffset, view.length / 4), shape });
    } else if (dtype.includes('F')) {
      throw new UserError(`The weight "${name}" is ${dtype}. Use a checkpoint saved as float32.`);
    }
  }
  return { tensors, metadata: metadata as Record<string, string> };
}

export function writeSafetensors({ tensors, metadata }: Safetensors): Buffer {
  // Widest type first, so that every tensor is aligned.
  const ordered = [...tensors].sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  let offset = 0;
  const entries = ordered.map(([name, { data, shape }]): [string, Entry] => [
    name,
    { dtype: data instanceof Int8Array ? 'I8' : 'F32', shape, data_offsets: [offset, (offset += data.byteLength)] },
  ]);
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) });
  const header = Buffer.alloc(8 + Math.ceil(Buffer.byteLength(json) / 8) * 8, ' ');
  header.writeBigUInt64LE(BigInt(header.length - 8));
  header.write(json, 8);
  return Buffer.concat([header, ...ordered.map(([, { data }]) => bytesOf(data))]);
}
