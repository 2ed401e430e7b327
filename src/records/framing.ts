import type { Type } from 'avsc';

export const FRAMINGS = ['confluent', 'single-object', 'bare'] as const;
export type Framing = (typeof FRAMINGS)[number];

/** An Avro body, and what its header says of its schema. */
export type Framed =
  | { framing: 'confluent'; schemaId: number; body: Buffer }
  | { framing: 'single-object'; fingerprint: string; body: Buffer }
  | { framing: 'bare'; body: Buffer };

export function unframe(value: Buffer): Framed {
  if (value[0] === 0 && value.length >= 5) {
    return { framing: 'confluent', schemaId: value.readUInt32BE(1), body: value.subarray(5) };
  }
  if (value[0] === 0xc3 && value[1] === 0x01 && value.length >= 10) {
    return { framing: 'single-object', fingerprint: value.toString('hex', 2, 10), body: value.subarray(10) };
  }
  return { framing: 'bare', body: value };
}

export function confluentHeader(schemaId: number): Buffer {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(schemaId, 1);
  return header;
}

export const singleObjectHeader = (type: Type): Buffer => Buffer.from(`c301${fingerprintOf(type)}`, 'hex');

const RABIN = 0xc15d213aa4d7a795n;

/** The specification's CRC-64-AVRO of the schema's canonical form, in hex, in wire order. avsc has only MD5 and SHA. */
export function fingerprintOf(type: Type): string {
  let crc = RABIN;
  for (const byte of Buffer.from(JSON.stringify(type.schema()))) {
    crc ^= BigInt(byte);
    for (let bit = 0; bit < 8; bit++) crc = (crc >> 1n) ^ (crc & 1n ? RABIN : 0n);
  }
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(crc);
  return bytes.toString('hex');
}
