const [SEED, MIX] = [0x9747b28c, 0x5bd1e995];

/** Where Java's producer puts a key: by its MurmurHash2. kafkajs's, on BigInt, is quadratic in the key's length. */
export function partitionOf(key: Buffer, partitions: number): number {
  const tail = key.length % 4;
  let hash = SEED ^ key.length;
  for (let at = 0; at < key.length - tail; at += 4) {
    const word = Math.imul(key.readInt32LE(at), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (tail > 0) hash = Math.imul(hash ^ key.readUIntLE(key.length - tail, tail), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}
