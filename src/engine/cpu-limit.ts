import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return '';
  }
}

/** The CPUs that a container's quota allows, under cgroup v2 or v1. */
function quotaOf(cgroup: string): number | undefined {
  const unified = read(join(cgroup, 'cpu.max'));
  const [quota, period] = unified
    ? unified.split(' ')
    : ['cpu.cfs_quota_us', 'cpu.cfs_period_us'].map((file) => read(join(cgroup, 'cpu', file)));
  const cpus = Number(quota) / Number(period);
  return cpus > 0 ? cpus : undefined;
}

/** Each worker holds a copy of the model, so a large host's cores are not all taken unasked. */
const MOST_WITHOUT_QUOTA = 4;

/**
 * One worker for each CPU of the quota. Node 20 counts the host's cores even in a container limited to one. A fraction
 * is rounded down, as throttling shows up as latency.
 */
export function defaultWorkers(cgroup = '/sys/fs/cgroup', cores = availableParallelism()): number {
  return Math.max(1, Math.min(cores, Math.floor(quotaOf(cgroup) ?? MOST_WITHOUT_QUOTA)));
}
