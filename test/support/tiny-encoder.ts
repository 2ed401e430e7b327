import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSafetensors } from '../../src/network/safetensors.js';
import { seededRandom } from '../../src/training/random.js';
import { testFolder } from './proviso-process.js';

/** A one-layer checkpoint in Hugging Face's layout, which knows letters only. Unless `whole`, training adds most of it. */
export function tinyEncoder(width, { whole = false } = {}) {
  const folder = testFolder();
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const vocab = ['<s>', '<pad>', '</s>', '<unk>', '▁', '日本', ...letters, ...letters.map((letter) => `▁${letter}`)];
  const random = seededRandom(1);
  const tensors = new Map();
  const add = (name, ...shape) =>
    tensors.set(`roberta.${name}`, {
      shape,
      data: new Float32Array(shape.reduce((a, b) => a * b)).map(() => random() - 0.5),
    });
  for (const [table, rows] of Object.entries({ word: vocab.length, position: 514, token_type: 1 }))
    add(`embeddings.${table}_embeddings.weight`, rows, width);
  add('encoder.layer.0.attention.self.query.weight', width, width);
  const layer = (name, ...shape) => (add(`${name}.weight`, ...shape), add(`${name}.bias`, shape[0]));
  if (whole) {
    for (const name of ['self.query', 'self.key', 'self.value', 'output.dense'])
      layer(`encoder.layer.0.attention.${name}`, width, width);
    layer('encoder.layer.0.intermediate.dense', 32, width);
    layer('encoder.layer.0.output.dense', width, 32);
    for (const name of ['embeddings', 'encoder.layer.0.attention.output', 'encoder.layer.0.output']) {
      layer(`${name}.LayerNorm`, width);
      tensors.get(`roberta.${name}.LayerNorm.weight`).data.fill(1);
    }
  }
  const config = {
    model_type: 'xlm-roberta',
    hidden_act: 'gelu',
    hidden_size: width,
    num_hidden_layers: 1,
    num_attention_heads: 2,
  };
  writeFileSync(
    join(folder, 'config.json'),
    JSON.stringify({ ...config, intermediate_size: 32, layer_norm_eps: 1e-5, max_position_embeddings: 514 }),
  );
  writeFileSync(
    join(folder, 'tokenizer.json'),
    JSON.stringify({ model: { unk_id: 3, vocab: vocab.map((piece) => [piece, -1]) } }),
  );
  writeFileSync(join(folder, 'model.safetensors'), writeSafetensors({ tensors, metadata: {} }));
  return folder;
}
