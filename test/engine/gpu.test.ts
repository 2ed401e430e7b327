import { spawnSync } from 'node:child_process';
import { describe, expect, it, vi } from 'vitest';
import { agreement, loadOnGpu } from '../../src/engine/gpu-model.js';
import { probeTexts } from '../../src/engine/probe-texts.js';
import { loadSystem } from '../../src/engine/systems.js';
import { annotateTexts } from '../../src/mining/annotate.js';
import { readModel } from '../../src/mining/model-folder.js';
import { batchForGpu } from '../../src/network/gpu-batching.js';
import { openNetwork } from '../../src/network/open.js';
import { describeWithLavapipe, LAVAPIPE } from '../support/lavapipe.js';

const cpu = openNetwork({ runtime: 'onnx', device: 'cpu' }, 'float32');
const LONG = { text: 'It works well if you keep it dry and '.repeat(12), language: 'en' };
const TEXTS = [...probeTexts().filter((_, at) => at % 5 === 0), LONG];

describe('batches for a GPU', () => {
  it.each(['fast', 'accurate'])('give %s the results of its own batches', async (name) => {
    const model = await readModel(name);
    const gathered = async (network, weights) => ({
      ...batchForGpu(network, await cpu(network, weights)),
      overlap: 64,
    });
    const annotate = async (open) => annotateTexts(await loadSystem(model, open), TEXTS, 0.2);
    const [found, expected] = [await annotate(gathered), await annotate(cpu)];
    const conditions = expected.flatMap(({ conditions }) => conditions);
    expect(conditions.length).toBeGreaterThan(10);
    expect(found.flatMap(({ conditions }) => conditions)).toEqual(
      conditions.map((one) => ({ ...one, score: expect.closeTo(one.score, 3) })),
    );
  });

  /** A device that returns its input, and has room for so many positions. */
  async function echoDevice() {
    const device = { room: Infinity, shapes: [], failure: 'CUDA failure 2: out of memory' };
    const run = async ({ x }) => {
      device.shapes.push(x.shape.join());
      if (x.data.length > device.room) throw new Error(device.failure);
      return { y: x };
    };
    const runner = batchForGpu({ inputs: { x: { type: 'float32', shape: ['batch', 'time', 1] } } }, { run });
    const stopped = vi.spyOn(performance, 'now').mockReturnValue(0);
    await runner.warmUp();
    stopped.mockRestore();
    const echo = async (rows, time) => {
      const x = { data: Float32Array.from({ length: rows * time }, (_, at) => at + time), shape: [rows, time, 1] };
      expect(await runner.run({ x })).toEqual({ y: x });
    };
    return { device, warmed: new Set(device.shapes.splice(0)), echo };
  }

  it('gather many calls into few launches, all of warmed shapes', async () => {
    const { device, warmed, echo } = await echoDevice();
    await Promise.all(Array.from({ length: 120 }, (_, at) => echo(7, at + 1)));
    expect(warmed.size).toBe(20);
    expect(device.shapes.length).toBeLessThan(30);
    expect(device.shapes.filter((shape) => !warmed.has(shape))).toEqual([]);
  });

  it('are halved when memory runs out, and stay so', async () => {
    const { device, echo } = await echoDevice();
    device.room = 5000;
    await echo(512, 30);
    expect(device.shapes.splice(0)).toEqual(['512,32,1', '256,32,1', ...Array(4).fill('128,32,1')]);
    await echo(512, 30);
    expect(device.shapes).toEqual(Array(4).fill('128,32,1'));
  });

  it('fail when one row does not fit, or on any other error, and go on afterwards', async () => {
    const { device, echo } = await echoDevice();
    Object.assign(device, { room: 10, failure: 'illegal address' });
    await expect(echo(64, 16)).rejects.toThrow('illegal address');
    expect(device.shapes).toHaveLength(1);
    device.failure = 'Failed to allocate memory';
    await expect(echo(64, 16)).rejects.toThrow('Failed to allocate');
    device.room = Infinity;
    await echo(3, 16);
  });
});

describe('the check of a device against the CPU', () => {
  /** The CPU as a GPU that computes NaN in some precisions. */
  const load = async (faulty) =>
    loadOnGpu(
      await readModel('fast'),
      { runtime: 'onnx', device: 'cuda' },
      ({ device }, precision) =>
        async (...args) => {
          const runner = await cpu(...args);
          const spoil = (outputs) => (Object.values(outputs).forEach(({ data }) => data.fill(NaN)), outputs);
          return device !== 'cpu' && faulty.includes(precision)
            ? { run: (inputs) => runner.run(inputs).then(spoil) }
            : runner;
        },
    );

  it('gives up half precision when its spans differ', async () => {
    expect((await load(['float16'])).precision).toBe('float32');
  });

  it('refuses a device that is wrong in full precision too', async () => {
    await expect(load(['float16', 'float32'])).rejects.toThrow(/agrees with the CPU on only/);
  });
});

function annotate(options, env = {}) {
  const args = ['dist/cli/main.js', 'annotate', '--input-format', 'jsonl', ...options];
  const input = TEXTS.map((text) => JSON.stringify(text)).join('\n');
  return spawnSync(process.execPath, args, { input, encoding: 'utf8', env: { ...process.env, ...env } });
}

it.runIf(process.platform === 'linux').each(['cuda', 'webgpu'])('makes a missing %s device an error', (device) => {
  const { status, stdout, stderr } = annotate(['--device', device], {
    CUDA_VISIBLE_DEVICES: '-1',
    VK_ICD_FILENAMES: '/none',
  });
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(new RegExp(`^error: --device ${device} is not available .* It needs `, 'm'));
});

describeWithLavapipe('--device webgpu', () => {
  it('finds the spans that the CPU finds, from two workers', { timeout: 180_000 }, () => {
    const [gpu, expected] = [annotate(['--device', 'webgpu', '--workers', '2'], LAVAPIPE), annotate([])];
    expect(gpu.status, gpu.stderr).toBe(0);
    const records = ({ stdout }) =>
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    expect(records(gpu)).toHaveLength(TEXTS.length);
    expect(agreement(records(gpu), records(expected))).toBeGreaterThan(0.98);
  });
});
