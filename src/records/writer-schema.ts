import avro from 'avsc';
import { checkBounds } from './avro-bounds.js';
import { fingerprintOf } from './framing.js';

/** Reads bodies written with someone else's schema, as plain data. */
export interface WriterSchema {
  fingerprint: string;
  read(body: Buffer): unknown;
}

const BIG_LONG = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: () => Buffer.alloc(8),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: () => 0,
});

/** A price or a rating from a database reads as its digits, not as bytes. */
class Decimal extends avro.types.LogicalType {
  private readonly scale: number;

  constructor(schema: avro.Schema, options: unknown) {
    const { type, scale = 0 } = schema as { type: string; scale?: number };
    // avsc then reads the underlying type, as the specification says of an invalid logical type.
    if (!['bytes', 'fixed'].includes(type) || !(scale >= 0 && scale <= 1000)) throw new Error('Not a valid decimal.');
    super(schema, options);
    this.scale = scale;
  }

  protected override _fromValue(bytes: Buffer): string {
    const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(this.scale + 1, '0');
    const point = digits.length - this.scale;
    return (unscaled < 0n ? '-' : '') + digits.slice(0, point) + (this.scale > 0 ? `.${digits.slice(point)}` : '');
  }
}

/** A rating of 4.3 reads as 4.3, not as the 4.300000190734863 that 32 bits hold. */
class ShortFloat extends avro.types.LogicalType {
  protected override _fromValue(value: number): number {
    const roundings = [6, 7, 8].map((digits) => Number(value.toPrecision(digits)));
    return roundings.find((rounded) => Math.fround(rounded) === value) ?? value;
  }
}

const SHORT_FLOAT = new ShortFloat('float', {});

function exactNumbers(schema: avro.Schema): avro.Type | undefined {
  const name: unknown = typeof schema === 'string' ? schema : (schema as { type?: unknown }).type;
  return name === 'long' ? BIG_LONG : name === 'float' ? SHORT_FLOAT : undefined;
}

/** Defaults play no part in reading with the writer's schema, and avsc refuses some that Java lets through. */
const parseWithoutDefaults = (schema: string) =>
  JSON.parse(schema, (key, value: unknown) => (key === 'default' ? undefined : value)) as avro.Schema;

function compile(schemas: readonly string[], options: Partial<avro.ForSchemaOptions>): avro.Type {
  // The only mode that admits every union. The wrapping comes off when a field is picked.
  const shared = { registry: {}, wrapUnions: true, omitRecordMethods: true, ...options };
  return schemas.map((schema) => avro.Type.forSchema(parseWithoutDefaults(schema), shared)).at(-1)!;
}

/** `references` define the named types that `schema` uses, each after those that it uses itself. */
export function compileWriterSchema(schema: string, references: readonly string[] = []): WriterSchema {
  const layout = compile([...references, schema], {});
  const reader = compile([...references, schema], { typeHook: exactNumbers, logicalTypes: { decimal: Decimal } });
  return {
    fingerprint: fingerprintOf(layout),
    read(body) {
      checkBounds(layout, body);
      return reader.fromBuffer(body) as unknown;
    },
  };
}
