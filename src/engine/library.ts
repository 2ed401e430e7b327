import { UserError } from '../errors.js';
import { MAX_TEXT_LENGTH, type Annotation, type ModelInfo, type Text } from '../mining/annotation.js';
import type { Review } from '../records/review.js';
import { startEngine } from './pool.js';
import { portionsOf } from './portions.js';

export interface MinerOptions {
  /** `fast` (the default), `accurate`, or a model folder. */
  model?: string | undefined;
  /** Default: `onnx`. */
  runtime?: 'onnx' | 'tensorflow' | undefined;
  /** Default: `cpu`. A missing GPU is an error. */
  device?: 'cpu' | 'cuda' | 'webgpu' | undefined;
  /** Worker threads. Default: 1. */
  workers?: number | undefined;
  /** The lowest score kept, from 0 to 1. Default: the model's own. */
  threshold?: number | undefined;
}

export interface AnnotateOptions {
  /** Replaces the miner's threshold for this call. */
  threshold?: number | undefined;
}

/** A sentence or a whole review, alone or with its language. */
export type Input = string | null | Text;

export interface AnnotatedText extends Annotation {
  text: string | null;
}

/** A model loaded in worker threads. Calls may overlap, and an idle miner does not keep the process alive. */
export interface ConditionMiner {
  readonly model: ModelInfo;
  annotate(text: Input, options?: AnnotateOptions): Promise<AnnotatedText>;
  /** One result for each text, in order. */
  annotate(texts: readonly Input[], options?: AnnotateOptions): Promise<AnnotatedText[]>;
  /** Frees the workers once the calls under way have finished. */
  close(): Promise<void>;
}

function demand(holds: boolean, name: string, value: unknown, expected: string): void {
  if (!holds) throw new UserError(`${name} must be ${expected}, not ${typeof value} ${String(value).slice(0, 40)}.`);
}

function checkThreshold(threshold: unknown): void {
  const holds = threshold === undefined || (typeof threshold === 'number' && threshold >= 0 && threshold <= 1);
  demand(holds, 'threshold', threshold, 'a number from 0 to 1');
}

function toReview(input: Input, name: string): Review {
  const { text, language = null } = typeof input === 'object' && input !== null ? input : { text: input };
  demand(text === null || typeof text === 'string', name, text, 'a string, null or { text, language }');
  demand(language === null || typeof language === 'string', `The language of ${name}`, language, 'a code such as "en"');
  if (text !== null && text.length > MAX_TEXT_LENGTH) {
    if (text.length > 2 * MAX_TEXT_LENGTH || [...text].length > MAX_TEXT_LENGTH) {
      throw new UserError(`${name} is longer than the limit of ${MAX_TEXT_LENGTH} characters. Split it.`);
    }
  }
  return { id: '', text, language, fields: {}, source: null };
}

/** Resolves once the model is loaded and has run. A wrong option or an unusable model rejects with a `UserError`. */
export async function loadMiner(options: MinerOptions = {}): Promise<ConditionMiner> {
  demand(typeof options === 'object', 'The options', options, "an object such as { model: 'accurate' }");
  const { model = 'fast', runtime = 'onnx', device = 'cpu', workers = 1, threshold } = options;
  demand(typeof model === 'string', 'model', model, 'fast, accurate or a folder');
  demand(['onnx', 'tensorflow'].includes(runtime), 'runtime', runtime, 'onnx or tensorflow');
  demand(['cpu', 'cuda', 'webgpu'].includes(device), 'device', device, 'cpu, cuda or webgpu');
  demand(
    Number.isInteger(workers) && workers >= 1 && workers <= 256,
    'workers',
    workers,
    'a whole number from 1 to 256',
  );
  checkThreshold(threshold);
  const engine = await startEngine({ model, runtime, device, workers, threshold });

  async function annotate(input: Input | readonly Input[], { threshold }: AnnotateOptions = {}) {
    checkThreshold(threshold);
    const many = Array.isArray(input);
    const reviews = many
      ? Array.from(input as Input[], (text, position) => toReview(text, `texts[${position}]`))
      : [toReview(input as Input, 'text')];
    const batches = await Promise.all(portionsOf(reviews).map((portion) => engine.annotate(portion, threshold)));
    const results = batches
      .flat()
      .map(({ text, language, status, sentences, conditions }) => ({ text, language, status, sentences, conditions }));
    return many ? results : results[0];
  }

  return { model: engine.model, annotate: annotate as ConditionMiner['annotate'], close: () => engine.close() };
}
