import { decompress as decompressZstd } from 'fzstd';
import kafkajs from 'kafkajs';
import { decompressFrameSync } from 'lz4-napi';
import { uncompressSync } from 'snappy';

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

const snappyBlock = (block: Buffer) => uncompressSync(block, { asBuffer: true }) as Buffer;

/** librdkafka writes one raw block; Java writes xerial's header, then blocks that each follow their length. */
function decompressSnappy(bytes: Buffer): Buffer {
  if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return snappyBlock(bytes);
  const blocks: Buffer[] = [];
  for (let position = XERIAL_HEADER_BYTES; position < bytes.length;) {
    const start = position + 4;
    position = start + bytes.readUInt32BE(position);
    blocks.push(snappyBlock(bytes.subarray(start, position)));
  }
  return Buffer.concat(blocks);
}

/** Teaches kafkajs to read the codecs other than gzip. A topic's producers choose one, so a consumer needs them all. */
export function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  codecs[types.Snappy] = () => ({ decompress: decompressSnappy });
  codecs[types.LZ4] = () => ({ decompress: decompressFrameSync });
  codecs[types.ZSTD] = () => ({ decompress: (bytes: Buffer) => Buffer.from(decompressZstd(bytes)) });
}
