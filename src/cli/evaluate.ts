import { writeFile } from 'node:fs/promises';
import { portionsOf } from '../engine/portions.js';
import { UserError, messageOf } from '../errors.js';
import { decimal, defineCommand, text, toggle } from './command.js';
import { isBio, LABEL_FORMAT } from './label-options.js';
import { MINER_OPTIONS } from './miner-options.js';

export const evaluate = defineCommand({
  name: 'evaluate',
  summary: 'score a model on labelled JSON Lines, by language, kind and topic',
  example: 'proviso evaluate held-out.jsonl --model my-model',
  operands: { syntax: '<FILE...>', description: 'labelled JSON Lines, or BIO files' },
  options: {
    ...MINER_OPTIONS,
    detectLanguage: toggle('hide each text\'s "language" from the model'),
    validationShare: decimal('score only the texts that "train" sets aside with this share', 0.001, 0.5),
    mistakes: text('FILE', 'write each missed, false or inexact condition here, as JSON Lines'),
    labelFormat: LABEL_FORMAT,
    predictions: text('FILE', 'BIO files: write each token with its labelled and predicted tag here, for conlleval'),
    json: toggle('print the scores as JSON'),
  },
  async run(options, files) {
    const bio = isBio(options.labelFormat, files);
    if ((bio ? options.mistakes : options.predictions) !== undefined)
      throw new UserError('Use --predictions with BIO files, and --mistakes with JSON Lines.');
    if (bio) return (await import('./evaluate-bio.js')).evaluateBio(options, files);
    const { refuseSameFile } = await import('./output.js');
    if (options.mistakes !== undefined) for (const file of files) await refuseSameFile(file, options.mistakes);
    const { readCorpus, splitCorpus } = await import('../training/corpus.js');
    const { compareAll } = await import('../training/evaluation.js');
    const { formatReport, reportOn } = await import('../training/report.js');
    const corpus = await readCorpus(files);
    const texts = options.validationShare ? splitCorpus(corpus, options.validationShare).validation : corpus;

    const engine = await (await import('../engine/pool.js')).startEngine(options);
    const { threshold } = engine.model;
    const reviews = texts.map(({ id, text, language }) => ({
      id,
      text,
      language: options.detectLanguage ? null : language,
      fields: {},
      source: null,
    }));
    const calls = portionsOf(reviews).map((portion) => engine.annotate(portion, 0));
    const predictions = (await Promise.all(calls).finally(() => engine.close()))
      .flat()
      .map(({ conditions }) => conditions);

    const report = reportOn(texts, predictions, threshold);
    console.log(options.json ? JSON.stringify(report) : formatReport(report));
    if (options.mistakes === undefined) return;
    const lines = compareAll(texts, predictions, threshold)
      .filter(({ isExact }) => !isExact)
      .map(
        ({ text: { id, language, text }, expected, found }) =>
          JSON.stringify({ id, language, text, expected, found }) + '\n',
      );
    await writeFile(options.mistakes, lines).catch((error: unknown) =>
      Promise.reject(new UserError(`--mistakes: ${messageOf(error)}`)),
    );
  },
});
