import { messageOf, UserError } from '../errors.js';
import type { Entrant } from '../training/studies/comparison.js';
import { defineCommand, flagOf, integer, list, required, text, toggle, withDefault } from './command.js';
import { BIO_LANGUAGE, isBio, LABEL_FORMAT } from './label-options.js';
import { train } from './train.js';

/** The options of `train` that name files or would let a system see more than its fold. */
const NOT_SETTINGS = /^(output|system|from|teacher|model|soft|checkpoint|bfloat16|labelFormat|bioLanguage)/;

/** Reads `NAME:SETTING=VALUE:…`, with the options of `train` as its settings. */
function entrantOf(label: string, shared: string[], seed: number): Entrant {
  const options = Object.entries(train.options).filter(([key]) => !NOT_SETTINGS.test(key));
  const settings = { ...Object.fromEntries(options.map(([key, { fallback }]) => [key, fallback])), seed };
  const [system, ...own] = label.split(':');
  for (const setting of [...shared, ...own]) {
    const [name, value = 'true'] = setting.split(/=(.*)/);
    const [key, option] = options.find(([key]) => flagOf(key) === `--${name}`) ?? [];
    if (!key || !option) {
      const known = options.map(([key]) => flagOf(key).slice(2)).join(', ');
      throw new UserError(`There is no setting "${name}". Use one of: ${known}.`);
    }
    try {
      Object.assign(settings, { [key]: option.parse(value, undefined) });
    } catch (error) {
      throw new UserError(`The setting ${setting} is not valid. ${messageOf(error)}`);
    }
  }
  return { label, system: system!, settings: settings as Entrant['settings'] };
}

export const compare = defineCommand({
  name: 'compare',
  summary: 'train and test systems on the same folds, and rank them',
  example: 'proviso compare labelled.jsonl --systems fast,crf,cnn-bigru:epochs=3 --output report.html',
  operands: { syntax: '<FILE...>', description: 'labelled JSON Lines, or BIO files' },
  options: {
    systems: required(list('NAME[:SETTING=VALUE]', 'the systems; a setting is an option of "train"')),
    settings: list('SETTING=VALUE', 'settings for all the systems, such as negatives=0.3'),
    output: text('FILE', 'write the tables, with plots, to this HTML file'),
    folds: withDefault(integer('parts of the cross-validation', 2, 100), 4),
    firstFolds: integer('run only this many of the folds', 1, 100),
    sample: integer('use only this many texts of the files, drawn at random', 10, 1e9),
    holdOutTopics: toggle('keep whole topics out of each fold, and test on them too'),
    inDomain: list('FILE', 'test on these instead of cross-validating'),
    outOfDomain: list('FILE', 'test on these too, as texts from elsewhere'),
    runs: text('FILE', 'keep finished runs here, and do not repeat those it holds'),
    seed: withDefault(integer('for the sample, the folds and the training', 0, 2 ** 31 - 1), 1),
    labelFormat: LABEL_FORMAT,
    bioLanguage: BIO_LANGUAGE,
    json: toggle('print the scores and every run as JSON'),
  },
  async run({ systems, settings, output, runs: runsFile, labelFormat, bioLanguage, json, ...split }, files) {
    if (systems.length === 0) throw new UserError('--systems is empty. Name some, such as fast,crf.');
    const entrants = [...new Set(systems)].map((label) => entrantOf(label, settings, split.seed));
    const inputs = [...files, ...split.inDomain, ...split.outOfDomain, ...(runsFile ? [runsFile] : [])];
    const save = await (await import('./report-file.js')).reportFile(output, inputs);
    const { runComparison } = await import('../training/studies/comparison.js');
    const { scoreComparison } = await import('../training/studies/comparison-scores.js');
    const { comparisonSections, describeDesign } = await import('../training/studies/comparison-report.js');
    const { toPage, toText } = await import('../training/studies/page.js');
    const { bioTask, CONDITIONS } = await import('../training/studies/tasks.js');

    const bio = isBio(labelFormat, files);
    const design = { files, ...split };
    const progress = { runsFile, report: (line: string) => console.error(line) };
    const comparison = await (bio
      ? runComparison(bioTask(bioLanguage), entrants, design, progress)
      : runComparison(CONDITIONS, entrants, design, progress));
    const scores = scoreComparison(comparison, bio);
    const sections = comparisonSections(comparison, scores, bio);
    const introduction = describeDesign(comparison, settings);
    console.log(json ? JSON.stringify({ ...comparison, scores }) : `${introduction}\n\n${toText(sections)}`);
    await save?.(toPage('Comparison', introduction, sections));
  },
});
