import type { NetworkRunner } from '../network/runner.js';
import type { Sentence } from '../text/sentence.js';
import { batchesBySize, CHEAP_PADDING, runBatches } from './batching.js';
import { calibrated, sigmoid, type Calibration } from './calibration.js';
import type { Encoder } from './encoder.js';
import type { Candidate, LoadMiner } from './miner.js';
import type { PieceEncoderConfig } from './piece-encoder.js';
import { decodeSpans, type Opening } from './span-decoding.js';
import { CHANNELS, prepareStarts, sentenceNetwork, spanNetwork, type HeadConfig } from './span-heads.js';
import { wordEncoder, type WordEncoderConfig } from './word-encoder.js';

export interface RankerConfig {
  encoder: WordEncoderConfig | PieceEncoderConfig;
  head: HeadConfig;
  calibration: Calibration;
  /** What the training labels gave. A model never reports what it was not taught. */
  describes: { kind: boolean; consequent: boolean };
}

/** Starts less likely than this are not followed up. */
const LEAST_START = 0.1;
/** In one sentence, so that the cost of a token is bounded. */
const MOST_STARTS = 24;
/** Small enough for a batch's states to stay in the processor's cache. */
export const CPU_BATCH = 768;

interface Start extends Opening {
  length: number;
  states: Float32Array;
}

export async function encoderOf(config: RankerConfig['encoder']): Promise<Encoder> {
  return config.type === 'words' ? wordEncoder(config) : (await import('./piece-encoder.js')).pieceEncoder(config);
}

function likelyStarts({ tokens }: Sentence, logits: Float32Array, offset: number) {
  const starts: { start: number; probability: number }[] = [];
  const least = Math.log(LEAST_START / (1 - LEAST_START));
  for (let start = 0; start < tokens.length; start++) {
    const logit = logits[offset + start]!;
    if (logit >= least && !tokens[start]!.word.isMark) starts.push({ start, probability: sigmoid(logit) });
  }
  return starts.length > MOST_STARTS
    ? starts.sort((a, b) => b.probability - a.probability).slice(0, MOST_STARTS)
    : starts;
}

/** Fills in the logits of each start. */
async function readSpans(network: NetworkRunner, starts: Start[], width: number): Promise<void> {
  const time = starts.at(-1)!.length;
  const data = new Float32Array(starts.length * time * width);
  starts.forEach(({ states }, row) => data.set(states, row * time * width));
  const states = { data, shape: [starts.length, time, width] };
  const { logits } = await network.run({ states, ...prepareStarts(starts, time) });
  network.discard?.(states);
  starts.forEach(
    (start, row) => (start.logits = logits!.data.subarray(row * time * CHANNELS, (row + 1) * time * CHANNELS)),
  );
}

/** The span ranker behind `fast` and `accurate`: one pass over each sentence, then a small one for each likely start. */
export const loadRanker: LoadMiner = async (model, open) => {
  const { encoder: encoderConfig, head, calibration, describes } = model.config as RankerConfig;
  const encoder = await encoderOf(encoderConfig);
  const sentenceRunner = await open(sentenceNetwork(encoder, head), model.weights);
  const spanRunner = await open(spanNetwork(head), model.weights);
  const unread = new Float32Array();

  async function findStarts(batch: Sentence[], threshold: number): Promise<Start[][]> {
    const { starts, states } = await sentenceRunner.run(encoder.prepare(batch));
    const time = starts!.shape[1]!;
    const kept = batch.map((sentence, row) => {
      const found = likelyStarts(sentence, starts!.data, row * time);
      // No span can score more than all the starts together.
      const ceiling = 1 - found.reduce((none, { probability }) => none * (1 - probability), 1);
      if (found.length === 0 || calibrated(ceiling, calibration) < threshold) return [];
      const { length } = sentence.tokens;
      const own = states!.data.slice(row * time * head.states, (row * time + length) * head.states);
      return found.map(({ start, probability }) => ({ start, probability, length, states: own, logits: unread }));
    });
    sentenceRunner.discard?.(states!);
    return kept;
  }

  const finish = (candidate: Candidate): Candidate => ({
    ...candidate,
    score: calibrated(candidate.score, calibration),
    kind: describes.kind ? candidate.kind : null,
    consequent: describes.consequent ? candidate.consequent : null,
  });

  return {
    async mine(sentences, threshold) {
      const limits = { positions: CPU_BATCH, padding: encoder.padding };
      const starts = new Array<Start[]>(sentences.length);
      const batches = batchesBySize([...sentences.keys()], (at) => encoder.sizeOf(sentences[at]!), limits);
      await runBatches(sentenceRunner, batches, async (batch) => {
        const found = await findStarts(
          batch.map((at) => sentences[at]!),
          threshold,
        );
        batch.forEach((at, row) => (starts[at] = found[row]!));
      });
      const spanBatches = batchesBySize(starts.flat(), ({ length }) => length, {
        positions: CPU_BATCH,
        padding: CHEAP_PADDING,
      });
      await runBatches(spanRunner, spanBatches, (batch) => readSpans(spanRunner, batch, head.states));
      return starts.map((own, at) => (own.length ? decodeSpans(own, sentences[at]!.tokens).map(finish) : []));
    },
  };
};
