import { isUtf8 } from 'node:buffer';
import type { Type, types } from 'avsc';
import { UnreadableRecord } from './unreadable.js';

const MAX_DEPTH = 200;
const FIXED_WIDTHS: Record<string, number> = { null: 0, boolean: 1, float: 4, double: 8 };

const invalid = (problem: string) => new UnreadableRecord('INVALID_AVRO', `The Avro value ${problem}.`);

/**
 * Walks `body` without building anything, and throws unless it is exactly one value of `root`. avsc trusts what it
 * reads: it allocates an array as long as five bytes claim, which aborts the process, and garbles bad UTF-8.
 */
export function checkBounds(root: Type, body: Buffer): void {
  let position = 0;
  // Nulls and empty records take no bytes, so running out of input alone would not end a hostile count.
  let valuesLeft = 10_000 + 16 * body.length;

  function skip(length: number): void {
    if (length < 0 || length > body.length - position) throw invalid('is cut short, or has a length past its end');
    position += length;
  }

  function readLong(): number {
    let zigzag = 0;
    for (let scale = 1; scale <= 2 ** 63; scale *= 128) {
      skip(1);
      const byte = body[position - 1]!;
      zigzag += (byte & 0x7f) * scale;
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    throw invalid('has a number longer than 64 bits');
  }

  function skipString(): void {
    const length = readLong();
    skip(length);
    if (!isUtf8(body.subarray(position - length, position))) {
      throw new UnreadableRecord('INVALID_UTF8', 'A string in the Avro value is not valid UTF-8.');
    }
  }

  function choose<Item>(items: readonly Item[]): Item {
    const item = items[readLong()];
    if (item === undefined) throw invalid('picks a union branch or enum symbol that its schema lacks');
    return item;
  }

  function skipBlocks(items: Type, keyed: boolean, depth: number): void {
    for (let count = readLong(); count !== 0; count = readLong()) {
      if (count < 0) readLong();
      for (let left = Math.abs(count); left > 0; left--) {
        if (keyed) skipString();
        walk(items, depth);
      }
    }
  }

  function walk(type: Type, depth: number): void {
    if (--valuesLeft < 0) throw invalid('claims far more items than it has bytes');
    if (depth > MAX_DEPTH) throw invalid(`is nested more than ${MAX_DEPTH} deep`);
    switch (type.typeName) {
      case 'string':
        return skipString();
      case 'int':
      case 'long':
        return void readLong();
      case 'bytes':
        return skip(readLong());
      case 'fixed':
        return skip((type as types.FixedType).size);
      case 'enum':
        return void choose((type as types.EnumType).symbols);
      case 'union:wrapped':
      case 'union:unwrapped':
        return walk(choose((type as types.WrappedUnionType).types), depth);
      case 'array':
        return skipBlocks((type as types.ArrayType).itemsType, false, depth + 1);
      case 'map':
        return skipBlocks((type as types.MapType).valuesType as Type, true, depth + 1);
      case 'record':
      case 'error':
        for (const field of (type as types.RecordType).fields) walk(field.type, depth + 1);
        return;
      default:
        return skip(FIXED_WIDTHS[type.typeName]!);
    }
  }

  walk(root, 0);
  if (position < body.length) throw invalid('has bytes left over that its schema does not explain');
}
