import { basename } from 'node:path';
import { defineCommand, integer, text, toggle, withDefault } from './command.js';

export const corpus = defineCommand({
  name: 'corpus',
  summary: 'describe labelled JSON Lines: counts, lengths, connectives and likely mistakes',
  example: 'proviso corpus labelled.jsonl --output corpus.html',
  operands: { syntax: '<FILE...>', description: 'labelled JSON Lines' },
  options: {
    output: text('FILE', 'write the tables, with plots, to this HTML file'),
    mapSize: withDefault(integer("most conditions on a language's similarity map", 20, 3000), 800),
    json: toggle('print the analysis as JSON'),
  },
  async run({ output, mapSize, json }, files) {
    const save = await (await import('./report-file.js')).reportFile(output, files);
    const texts = await (await import('../training/corpus.js')).readCorpus(files, { anyQuality: true });
    const { analyseCorpus } = await import('../training/studies/corpus-analysis.js');
    const { corpusSections } = await import('../training/studies/corpus-report.js');
    const { toPage, toText } = await import('../training/studies/page.js');
    // The map takes most of the time, and the terminal cannot show it.
    const analysis = analyseCorpus(texts, json || save ? mapSize : 0);
    const sections = corpusSections(analysis);
    console.log(json ? JSON.stringify(analysis) : toText(sections));
    await save?.(
      toPage('Corpus', `${texts.length} texts in ${files.map((file) => basename(file)).join(', ')}.`, sections),
    );
  },
});
