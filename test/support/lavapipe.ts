import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describeNeeding } from './needs.js';

const PREFIX = process.env.TEST_LAVAPIPE ?? join(homedir(), '.cache/proviso/lavapipe');
const DRIVERS = join(PREFIX, 'share/vulkan/icd.d');
const driver = existsSync(DRIVERS) ? readdirSync(DRIVERS).find((name) => name.startsWith('lvp')) : undefined;

/** Mesa's Vulkan driver for the CPU, which runs the WebGPU path without a card. */
export const describeWithLavapipe = describeNeeding(
  `micromamba create -p ${PREFIX} -c conda-forge mesa-lavapipe libvulkan-loader`,
  driver !== undefined,
);
export const LAVAPIPE = { VK_ICD_FILENAMES: join(DRIVERS, driver ?? ''), LD_LIBRARY_PATH: join(PREFIX, 'lib') };
