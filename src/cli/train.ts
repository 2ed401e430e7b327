import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { UserError, messageOf } from '../errors.js';
import { decimal, defineCommand, integer, list, required, text, toggle, withDefault } from './command.js';
import { BIO_LANGUAGE, isBio, LABEL_FORMAT } from './label-options.js';

export const train = defineCommand({
  name: 'train',
  summary: 'train a model on labelled JSON Lines',
  example: 'proviso train labelled.jsonl --from fast --output my-model',
  operands: { syntax: '<FILE...>', description: 'labelled JSON Lines, or BIO files for crf and residual-bilstm' },
  options: {
    output: required(text('FOLDER', 'where the model is written')),
    system: text('NAME', 'what to train (default: fast, or the system of --from)'),
    from: text('NAME|FOLDER', 'a model to go on from'),
    labelFormat: LABEL_FORMAT,
    bioLanguage: BIO_LANGUAGE,
    modelName: text('NAME', "the name in output records (default: the folder's)"),
    modelVersion: withDefault(text('VERSION', 'the version in output records'), '1.0.0'),
    seed: withDefault(integer('the same seed, files and machine give the same model', 0, 2 ** 31 - 1), 1),
    epochs: integer("passes over the files (default: the system's own)", 1, 10_000),
    patience: withDefault(integer('stop after this many epochs without gain', 1, 10_000), 6),
    validationShare: withDefault(
      decimal('share of the texts kept for early stopping and the threshold', 0.001, 0.5),
      0.08,
    ),
    learningRate: decimal("peak learning rate (default: the system's own)", 1e-8, 1),
    batchTokens: integer("tokens in a batch (default: the system's own)", 1, 1_000_000),
    negatives: decimal('share of the sentences without a condition that an epoch draws', 0, 1),
    softLabels: list('FILE', 'a teacher\'s output, from "proviso annotate --threshold 0", to learn from as well'),
    softPerEpoch: integer('sentences of --soft-labels in an epoch (default: all)', 0, 1e9),
    teacher: text('NAME|FOLDER', "fast, accurate: also learn a stronger model's states, on the first 60,000 sentences"),
    vocabulary: integer('most rows in the embedding table', 500, 1_000_000),
    encoder: text(
      'NAME|FOLDER',
      'a pretrained encoder, by its Hugging Face name or from a folder; fast takes only its word vectors',
    ),
    layers: integer("accurate, residual-bilstm: keep only this many of the encoder's layers", 1, 100),
    frozenLayers: integer('accurate: leave the embeddings and this many layers as they are', 0, 100),
    bits: decimal('fast, accurate: store large matrices in about this many bits a weight, not 8', 2, 7),
    units: integer('residual-bilstm: units in each direction of each layer (default: 128)', 1, 4096),
    trials: integer('crf: pairs of penalties that the random search tries (default: 8)', 1, 1000),
    paperSettings: toggle("a published system: train with its paper's settings, not those that work best"),
    bfloat16: toggle('multiply large matrices in bfloat16, on a processor that has it'),
    checkpoint: text('FILE', 'save progress here, and resume from it'),
  },
  async run({ output, modelName, modelVersion, checkpoint: file, labelFormat, bioLanguage, ...options }, files) {
    const { readModel, writeModel } = await import('../mining/model-folder.js');
    const { readCorpus } = await import('../training/corpus.js');
    const from = options.from === undefined ? undefined : await readModel(options.from);
    const system = options.system ?? from?.manifest.system ?? 'fast';
    if (from && from.manifest.system !== system) {
      throw new UserError(
        `--from ${options.from} is a ${from.manifest.system} model, not ${system}. Leave out --system.`,
      );
    }
    const teacher = options.teacher === undefined ? undefined : await readModel(options.teacher);
    if (teacher && [system, teacher.manifest.system].some((name) => name !== 'fast' && name !== 'accurate'))
      throw new UserError('With --teacher, both it and the model to train must be of the system fast or accurate.');
    const { corpus, learn } = isBio(labelFormat, files)
      ? await (await import('../training/protest/bio.js')).bioJob(system, files, options.validationShare, bioLanguage)
      : await (await import('../training/trainers.js')).conditionJob(system, files, options.validationShare);
    const softLabels = await readCorpus(options.softLabels);
    // Before hours of training, not after them.
    await mkdir(output, { recursive: true }).catch((error: unknown) => {
      throw new UserError(`--output ${output} cannot be made a folder: ${messageOf(error)}`);
    });

    const tf = await (await import('../network/tensorflow.js')).loadTensorFlow();
    if (options.bfloat16) (await import('../training/bfloat16.js')).multiplyInBfloat16(tf);
    const started = Date.now();
    const report = (line: string) => console.error(`[${Math.round((Date.now() - started) / 1000)} s] ${line}`);
    const sizes = { training: corpus.training.length, validation: corpus.validation.length, soft: softLabels.length };
    report(
      `training ${system} on ${sizes.training} texts, validating on ${sizes.validation}, with the ${tf.getBackend()} backend`,
    );

    const run = createHash('sha256')
      .update(JSON.stringify([options, corpus, sizes]))
      .digest('hex');
    const checkpoint = file === undefined ? undefined : { file, run };
    const { validation, ...parts } = await learn(tf, { ...options, from, teacher, softLabels, checkpoint, report });

    const { threshold } = validation;
    const settings = {
      ...options,
      from: from?.manifest.checksum,
      teacher: teacher?.manifest.checksum,
      softLabels: undefined,
    };
    const manifest = { name: modelName ?? basename(resolve(output)), version: modelVersion, system, threshold };
    await writeModel(output, { ...manifest, training: { settings, texts: sizes, validation } }, parts, {
      compress: options.bits !== undefined,
    });
    report(
      'f1' in validation
        ? `wrote ${output}: entity F1 ${validation.f1.toFixed(3)} on the validation sentences`
        : `wrote ${output}: overlap F1 ${validation.overlap.toFixed(3)} on the validation texts, at threshold ${threshold}`,
    );
  },
});
