import { Readable } from 'node:stream';
import { readModel } from '../mining/model-folder.js';
import { openNetwork } from '../network/open.js';
import type { RuntimeChoice } from '../network/runner.js';
import { splitCorpus } from '../training/corpus.js';
import { readBio } from '../training/protest/bio-files.js';
import { bioReport, formatBioReport, formatPredictions, loadBioTagger } from '../training/protest/bio.js';
import { refuseSameFile, writeAll } from './output.js';

interface BioOptions extends RuntimeChoice {
  model: string;
  validationShare: number | undefined;
  predictions: string | undefined;
  json: boolean;
}

export async function evaluateBio(options: BioOptions, files: string[]): Promise<void> {
  const { model, validationShare, predictions } = options;
  if (predictions !== undefined) for (const file of files) await refuseSameFile(file, predictions);
  const { language, tag } = await loadBioTagger(await readModel(model), openNetwork(options));
  const corpus = await readBio(files, language);
  const sentences = validationShare ? splitCorpus(corpus, validationShare).validation : corpus;
  const tags = await tag(sentences);
  const report = bioReport(sentences, tags);
  console.log(options.json ? JSON.stringify(report) : formatBioReport(report));
  if (predictions !== undefined) await writeAll(Readable.from(formatPredictions(sentences, tags)), predictions);
}
