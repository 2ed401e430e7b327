import { annotateTexts } from '../mining/annotate.js';
import type { Annotation, ModelInfo } from '../mining/annotation.js';
import { readModel } from '../mining/model-folder.js';
import type { OpenNetwork } from '../network/runner.js';
import type { AnnotatedReview, Review } from '../records/review.js';
import type { EngineOptions } from './engine.js';
import { portionsOf } from './portions.js';
import { loadSystem } from './systems.js';

/** A model at work in the thread that loaded it. */
export interface Annotator {
  model: ModelInfo;
  annotate(reviews: Review[], threshold?: number): Promise<AnnotatedReview[]>;
}

export async function loadAnnotator(options: EngineOptions, open: OpenNetwork): Promise<Annotator> {
  const folder = await readModel(options.model);
  const miner = await loadSystem(folder, open);
  const { name, version, checksum } = folder.manifest;
  const info = { name, version, checksum, threshold: options.threshold ?? folder.manifest.threshold };

  // The first call pays for lazy loading and the runtime's allocations, and shows whether the model runs at all.
  await annotateTexts(miner, [{ text: 'The flash is horrible when used indoors.', language: 'en' }], info.threshold);

  return {
    model: info,
    async annotate(reviews, threshold = info.threshold) {
      const annotations: Annotation[] = [];
      for (const portion of portionsOf(reviews)) annotations.push(...(await annotateTexts(miner, portion, threshold)));
      const model = { ...info, threshold };
      const processedAt = Date.now();
      return annotations.map(({ language, status, sentences, conditions }, position) => {
        const { id, text, fields, source } = reviews[position]!;
        return { id, text, language, status, sentences, conditions, fields, model, source, processedAt };
      });
    },
  };
}
