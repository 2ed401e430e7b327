import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readFile, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { UserError, messageOf } from '../errors.js';
import type { PieceEncoderConfig } from '../mining/piece-encoder.js';
import { pieceSplitter, SPECIAL_PIECES, type PieceVocabulary } from '../mining/pieces.js';
import { readSafetensors } from '../network/safetensors.js';
import type { Weights } from '../network/weights.js';
import type { Sentence } from '../text/sentence.js';
import { mostFrequent, wordCounts } from './vocabulary.js';

export const DEFAULT_ENCODER = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';

const configSchema = z.object({
  model_type: z.enum(['bert', 'roberta', 'xlm-roberta']),
  hidden_act: z.literal('gelu'),
  hidden_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  intermediate_size: z.int(),
  layer_norm_eps: z.number(),
  max_position_embeddings: z.int().min(512),
});
const tokenizerSchema = z.object({
  model: z.object({ unk_id: z.literal(SPECIAL_PIECES.unknown), vocab: z.array(z.tuple([z.string(), z.number()])) }),
});

async function fileOf(source: string, name: string): Promise<Buffer> {
  if (existsSync(source)) return readFile(join(source, name));
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(source)) throw new Error('it is neither a folder nor a name like OWNER/MODEL');
  const cached = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'proviso', 'encoders', source, name);
  if (!existsSync(cached)) {
    const response = await fetch(
      `${process.env.HF_ENDPOINT ?? 'https://huggingface.co'}/${source}/resolve/main/${name}`,
    );
    if (!response.ok) throw new Error(`Hugging Face answered ${response.status}`);
    await mkdir(dirname(cached), { recursive: true });
    await pipeline(response.body!, createWriteStream(`${cached}.part`));
    await rename(`${cached}.part`, cached);
  }
  return readFile(cached);
}

async function readEncoder(source: string) {
  const read = <Content>(name: string, parse: (file: Buffer) => Content) =>
    fileOf(source, name)
      .then(parse)
      .catch((error: unknown) => {
        const cause =
          error instanceof z.ZodError
            ? `"${error.issues[0]!.path.join('.')}" is not as in XLM-RoBERTa`
            : messageOf(error);
        throw new UserError(`The ${name} of --encoder ${source} cannot be used: ${cause}.`);
      });
  return {
    config: await read('config.json', (file) => configSchema.parse(JSON.parse(file.toString()))),
    vocabulary: await read('tokenizer.json', (file) => tokenizerSchema.parse(JSON.parse(file.toString())).model.vocab),
    tensors: await read('model.safetensors', (file) => readSafetensors(file).tensors),
  };
}

/** The rows to keep: the special pieces, single letters so that any word can be spelt, and the pieces most used. */
function prune(vocabulary: PieceVocabulary, { sentences, pieces: size, capitals }: PretrainedOptions): number[] {
  const split = pieceSplitter(vocabulary);
  const counts = new Map<number, number>();
  vocabulary.forEach(([piece], id) => {
    if (id <= SPECIAL_PIECES.unknown || /^▁?[ -@[-~ß-ÿœ€£¿¡]?$/.test(piece)) counts.set(id, Infinity);
    // Room that the sentences leave goes to pieces in our alphabet that the encoder saw most.
    else if (/^▁?[a-zà-ü]+$/.test(capitals ? piece.toLowerCase() : piece)) counts.set(id, 1 / id);
  });
  for (const [word, { count }] of wordCounts(sentences))
    for (const id of split(word)) counts.set(id, (counts.get(id) ?? 0) + count);
  return mostFrequent(counts, size).sort((a, b) => a - b);
}

export interface PretrainedOptions {
  /** A Hugging Face name or a folder. */
  source: string;
  /** Text like that which the model will read, by which the vocabulary is pruned to `pieces`. */
  sentences: readonly Sentence[];
  pieces: number;
  /** The text keeps its capitals, so pieces that have them are worth a row. */
  capitals?: boolean;
  /** Keep only this many of the lowest layers. */
  layers?: number | undefined;
}

/** Loads a BERT or RoBERTa checkpoint that uses XLM-RoBERTa's tokenizer. */
export async function loadPretrained(
  options: PretrainedOptions,
): Promise<{ config: PieceEncoderConfig; weights: Weights }> {
  const { config, vocabulary, tensors } = await readEncoder(options.source);
  const width = config.hidden_size;
  const layers = Math.min(options.layers ?? Infinity, config.num_hidden_layers);
  const weights: Weights = new Map();
  for (const [stored, { data, shape }] of tensors) {
    const [, name, layer = -1] = /^(?:bert\.|roberta\.)?((?:embeddings|encoder\.layer\.(\d+))\..*)/.exec(stored) ?? [];
    if (name && Number(layer) < layers)
      weights.set(name, { data: name.includes('word_emb') ? (data as Float32Array) : Float32Array.from(data), shape });
  }
  const keepRows = (table: string, rows: number[], added?: Float32Array) => {
    const { data } = weights.get(`embeddings.${table}.weight`)!;
    const kept = new Float32Array(rows.length * width).map(
      (_, at) => data[rows[Math.floor(at / width)]! * width + (at % width)]! + (added?.[at % width] ?? 0),
    );
    weights.set(`embeddings.${table}.weight`, { data: kept, shape: [rows.length, width] });
  };

  const pieces = prune(vocabulary, options);
  keepRows('word_embeddings', pieces);
  // RoBERTa counts positions from 2. Every token is of the first type, whose embedding so joins the positions'.
  const positions = Array.from({ length: 512 }, (_, at) => at + (config.model_type === 'bert' ? 0 : 2));
  keepRows('position_embeddings', positions, weights.get('embeddings.token_type_embeddings.weight')!.data);
  weights.delete('embeddings.token_type_embeddings.weight');

  const shape = { heads: config.num_attention_heads, inner: config.intermediate_size, epsilon: config.layer_norm_eps };
  return {
    weights,
    config: {
      type: 'pieces',
      vocabulary: pieces.map((id) => [vocabulary[id]![0], Number(vocabulary[id]![1].toFixed(2))]),
      transformer: { pieces: pieces.length, positions: positions.length, width, layers, ...shape },
    },
  };
}
