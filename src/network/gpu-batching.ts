// A GPU wants few, large launches, and compiles or plans each shape it meets. This gathers the small batches of all
// callers into a few fixed shapes.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import type { Network } from './network.js';
import { axesOf, copyOutputs, outputsLike, padRows, uniformBatch, type Outputs, type Row } from './padding.js';
import type { NetworkRunner } from './runner.js';

/** The lengths that sequences are padded to. The rare longer one goes to a multiple of the last. */
const SIZES = [16, 32, 48, 64, 128];
/** Positions in a batch, padding included. */
const BUDGETS = [256, 1024, 4096, 16_384];
/** Batches grow no further once one takes this long: the device is busy enough, and latency would suffer. */
const SLOW_MS = 50;

const OUT_OF_MEMORY =
  /out.of.(device.)?memory|failed to allocate|alloc_failed|\bOOM\b|resource.?exhausted|exceeds the max.* buffer/i;
const isOutOfMemory = (error: unknown) => OUT_OF_MEMORY.test(messageOf(error));

interface Call {
  count: number;
  left: number;
  time: number | undefined;
  outputs?: Outputs;
  resolve(outputs: Outputs): void;
  reject(error: unknown): void;
}

export interface GpuRunner extends NetworkRunner {
  /** Runs every shape once, and lets batches be as large as the device's speed and memory allow. */
  warmUp(): Promise<void>;
}

export function batchForGpu({ inputs: specs }: Network, runner: NetworkRunner): GpuRunner {
  const waiting = new Map<number, (Row & { call: Call })[]>();
  let largest = BUDGETS[0]!;
  let draining = false;

  const rowsIn = (budget: number, size: number) => Math.max(1, Math.floor(budget / size));

  /** The largest shape that the rows more than half fill, or else the smallest. */
  function countFor(rows: number, size: number): number {
    const counts = [...BUDGETS.filter((budget) => budget < largest), largest].map((budget) => rowsIn(budget, size));
    return counts.findLast((count) => 2 * rows > count) ?? counts[0]!;
  }

  async function runBatch(size: number, queue: (Row & { call: Call })[]): Promise<void> {
    const count = countFor(queue.length, size);
    const rows = queue.slice(0, count);
    try {
      const padded = await runner.run(padRows(specs, rows, count, size));
      rows.forEach(({ call, position }, at) => {
        copyOutputs(padded, at, (call.outputs ??= outputsLike(padded, call.count, call.time)), position);
        if (--call.left === 0) call.resolve(call.outputs);
      });
    } catch (error) {
      if (count > 1 && isOutOfMemory(error)) {
        largest = (count * size) / 2;
        return;
      }
      for (const { call } of rows) call.reject(error);
    }
    queue.splice(0, rows.length);
  }

  async function drain(): Promise<void> {
    draining = true;
    // Waiting a turn lets in the calls that arrived while the device ran. The sizes take turns, so none starves.
    for (await nextTurn(); waiting.size > 0; await nextTurn()) {
      const [size, queue] = waiting.entries().next().value!;
      await runBatch(size, queue);
      waiting.delete(size);
      if (queue.length > 0) waiting.set(size, queue);
    }
    draining = false;
  }

  return {
    run: (inputs) =>
      new Promise((resolve, reject) => {
        const axes = axesOf(specs, inputs);
        const [longest, step] = [Math.max(...Object.values(axes)), SIZES.at(-1)!];
        const size = SIZES.find((size) => size >= longest) ?? Math.ceil(longest / step) * step;
        const count = Object.values(inputs)[0]!.shape[0]!;
        const call = { count, left: count, time: axes.time, resolve, reject };
        if (!waiting.has(size)) waiting.set(size, []);
        for (let position = 0; position < count; position++) waiting.get(size)!.push({ inputs, position, call });
        if (!draining) void drain();
      }),

    async warmUp() {
      const runShape = (budget: number, size: number) => runner.run(uniformBatch(specs, rowsIn(budget, size), size, 1));
      for (const budget of BUDGETS) {
        try {
          for (const size of SIZES) await runShape(budget, size);
          largest = budget;
          const started = performance.now();
          await runShape(budget, SIZES[1]!);
          if (performance.now() - started > SLOW_MS) return;
        } catch (error) {
          if (isOutOfMemory(error)) return;
          throw error;
        }
      }
    },
  };
}
