/** Each is the option of the same name. */
export const STREAM_DEFAULTS = {
  batchSize: 512,
  batchWaitMs: 2,
  drainTimeoutMs: 20_000,
  stallTimeoutMs: 120_000,
  skipInputCheck: false,
};

export type StreamSettings = typeof STREAM_DEFAULTS;
