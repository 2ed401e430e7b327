import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { defaultWorkers } from '../../src/engine/cpu-limit.js';

const v1 = (quota) => ({ 'cpu/cpu.cfs_quota_us': `${quota}\n`, 'cpu/cpu.cfs_period_us': '100000\n' });

it.each([
  ['a quota of two', { 'cpu.max': '200000 100000\n' }, 64, 2],
  ['a quota of sixteen', { 'cpu.max': '1600000 100000\n' }, 64, 16],
  ['a fractional quota', { 'cpu.max': '250000 100000\n' }, 64, 2],
  ['half a CPU', { 'cpu.max': '50000 100000\n' }, 64, 1],
  ['a quota above the cores', { 'cpu.max': '800000 100000\n' }, 2, 2],
  ['no quota on a large host', { 'cpu.max': 'max 100000\n' }, 64, 4],
  ['a cgroup v1 quota', v1(300000), 64, 3],
  ['cgroup v1 without a quota', v1(-1), 2, 2],
  ['no cgroups', {}, 3, 3],
])('starts the right number of workers with %s', (_name, files, cores, expected) => {
  const cgroup = mkdtempSync(join(tmpdir(), 'cgroup-'));
  onTestFinished(() => rmSync(cgroup, { recursive: true }));
  mkdirSync(join(cgroup, 'cpu'));
  for (const [file, content] of Object.entries(files)) writeFileSync(join(cgroup, file), content);
  expect(defaultWorkers(cgroup, cores)).toBe(expected);
});
