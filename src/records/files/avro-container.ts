import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { deflateRaw } from 'node:zlib';
import avro from 'avsc';
import { OUTPUT_SCHEMA } from '../annotated-review.js';

const METADATA = avro.Type.forSchema({ type: 'map', values: 'string' });
const LONG = avro.Type.forSchema('long');

/** An object container file, from bodies that workers have encoded. avsc's own writer takes only unencoded records. */
export function createAvroContainer() {
  const sync = randomBytes(16);
  const metadata = METADATA.toBuffer({ 'avro.schema': OUTPUT_SCHEMA, 'avro.codec': 'deflate' });
  return {
    header: Buffer.concat([Buffer.from('Obj\x01'), metadata, sync]),
    async block(bodies: Buffer[]): Promise<Buffer> {
      const data = await promisify(deflateRaw)(Buffer.concat(bodies), { level: 1 });
      return Buffer.concat([LONG.toBuffer(bodies.length), LONG.toBuffer(data.length), data, sync]);
    },
  };
}
