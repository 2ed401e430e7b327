import { UserError } from '../errors.js';
import { defineCommand, integer, text, withDefault } from './command.js';

export const parser = defineCommand({
  name: 'parser',
  summary: "score or train the dependency parser that the papers' systems use",
  example: 'proviso parser en_ewt-ud-test.conllu',
  operands: { syntax: '<FILE...>', description: 'CoNLL-U treebanks, one language each, plain or .gz' },
  options: {
    model: withDefault(text('NAME|FOLDER', 'the parser to score'), 'parser'),
    output: text('FOLDER', 'train a parser on the files and write it here'),
    epochs: withDefault(integer('passes over the files', 1, 10_000), 8),
    seed: withDefault(integer('the same seed, files and machine give the same parser', 0, 2 ** 31 - 1), 1),
  },
  async run({ model: name, output, epochs, seed }, files) {
    const { readModel, writeModel } = await import('../mining/model-folder.js');
    const { readTreebank } = await import('../training/papers/treebank.js');
    const { scoreParser, trainParser } = await import('../training/papers/parser-training.js');
    const treebanks = await Promise.all(files.map(readTreebank));
    const trees = treebanks.flat();

    if (output !== undefined) {
      const tf = await (await import('../network/tensorflow.js')).loadTensorFlow();
      const parts = await trainParser(tf, trees, { epochs, patience: epochs, seed, report: console.error });
      const training = { settings: { seed, epochs }, sentences: trees.length };
      return writeModel(output, { name: 'parser', version: '1.0.0', system: 'parser', threshold: 0, training }, parts);
    }

    const model = await readModel(name);
    if (model.manifest.system !== 'parser')
      throw new UserError(`--model ${name} is a ${model.manifest.system} model, not a parser.`);
    const open = (await import('../network/open.js')).openNetwork({ runtime: 'onnx', device: 'cpu' });
    const parse = await (await import('../papers/parser/parser.js')).loadParser(open, model);
    const languages = [...new Set(trees.map(({ language }) => language))];
    const groups = [
      ...treebanks.map((own, at) => [files[at]!, own] as const),
      ...languages.map((code) => [code, trees.filter(({ language }) => language === code)] as const),
    ];
    console.log(['UAS', 'LAS', 'tags', 'tokens', 'file or language'].join('\t'));
    for (const [label, own] of groups) {
      const { unlabelled, labelled, tags, tokens } = await scoreParser(parse, own);
      console.log([...[unlabelled, labelled, tags].map((share) => share.toFixed(3)), tokens, label].join('\t'));
    }
  },
});
