import { decompress as decompressZstd } from 'fzstd';
import kafkajs from 'kafkajs';
import { compressFrameSync, decompressFrameSync } from 'lz4-napi';
import { compressSync, uncompressSync } from 'snappy';

/** kafkajs hands a codec its encoder, not the bytes. */
interface Encoded {
  buffer: Buffer;
}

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

/**
 * Teaches kafkajs the codecs other than its own gzip. It is a topic's producers that choose one, so a consumer needs
 * them all. zstd can only be read.
 */
export function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  codecs[types.Snappy] = () => ({
    compress: ({ buffer }: Encoded) => compressSync(buffer),
    decompress: decompressSnappy,
  });
  codecs[types.LZ4] = () => ({
    compress: ({ buffer }: Encoded) => compressFrameSync(buffer),
    decompress: decompressFrameSync,
  });
  codecs[types.ZSTD] = () => ({ decompress: (bytes: Buffer) => Buffer.from(decompressZstd(bytes)) });
}
