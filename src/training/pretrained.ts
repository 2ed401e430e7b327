import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readFile, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { UserError, messageOf } from '../errors.js';
import { SPECIAL_PIECES } from '../mining/pieces.js';
import { readSafetensors } from '../network/safetensors.js';
import type { Weights } from '../network/weights.js';
import { pruned, type PieceModel, type Pruning } from './pruning.js';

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

export interface PretrainedOptions extends Pruning {
  /** A Hugging Face name or a folder. */
  source: string;
}

/** Loads a BERT or RoBERTa checkpoint that uses XLM-RoBERTa's tokenizer. */
export async function loadPretrained(options: PretrainedOptions): Promise<PieceModel> {
  const { config, vocabulary, tensors } = await readEncoder(options.source);
  const weights: Weights = new Map();
  for (const [stored, { data, shape }] of tensors) {
    const name = /^(?:bert\.|roberta\.)?((?:embeddings|encoder\.layer)\..*)/.exec(stored)?.[1];
    if (name)
      weights.set(name, { data: name.includes('word_emb') ? (data as Float32Array) : Float32Array.from(data), shape });
  }

  // RoBERTa counts positions from 2. Every token is of the first type, whose embedding so joins the positions'.
  const [width, positions] = [config.hidden_size, 512];
  const first = config.model_type === 'bert' ? 0 : 2;
  const type = weights.get('embeddings.token_type_embeddings.weight')!.data;
  const data = weights
    .get('embeddings.position_embeddings.weight')!
    .data.subarray(first * width, (first + positions) * width)
    .map((value, at) => value + type[at % width]!);
  weights.set('embeddings.position_embeddings.weight', { data, shape: [positions, width] });
  weights.delete('embeddings.token_type_embeddings.weight');

  const transformer = {
    pieces: vocabulary.length,
    positions,
    width,
    layers: config.num_hidden_layers,
    heads: config.num_attention_heads,
    inner: config.intermediate_size,
    epsilon: config.layer_norm_eps,
  };
  return pruned({ weights, config: { type: 'pieces', vocabulary, transformer } }, options);
}
