import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** What is watched, and by how much each may rise beyond `TOLERANCE` and still be noise. */
const NOISE = {
  rssMb: 0,
  heapMb: 1,
  buffersMb: 4,
  descriptors: 4,
  handles: 4,
  temporaryMb: 2,
  temporaryFiles: 8,
  warehouseMb: 4,
  warehouseFiles: 100,
};
const TOLERANCE = 0.05;

export type Sample = Record<keyof typeof NOISE, number>;

export interface Trend {
  readonly measure: string;
  /** The medians of the run's second and last quarters. The first is warm-up. */
  readonly early: number;
  readonly late: number;
  readonly highest: number;
  readonly flat: boolean;
}

const megabytes = (bytes: number): number => Math.round(bytes / 2 ** 20 / 0.1) / 10;

function usageOf(folder: string): { bytes: number; files: number } {
  const usage = { bytes: 0, files: 0 };
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const inner = entry.isDirectory() ? usageOf(path) : undefined;
      usage.bytes += inner?.bytes ?? statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      usage.files += 1 + (inner?.files ?? 0);
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  return usage;
}

/** Key indexes are files that are open and have no name. */
function namelessBytes(descriptor: string): number {
  const status = statSync(`/dev/fd/${descriptor}`, { throwIfNoEntry: false });
  return status?.isFile() && status.nlink === 0 ? status.size : 0;
}

/** Of this process. */
export function takeSample(temporaryFolder: string, warehouse: string): Sample {
  const rss = process.memoryUsage.rss();
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  const [temporary, stored] = [usageOf(temporaryFolder), usageOf(warehouse)];
  const descriptors = readdirSync('/dev/fd');
  return {
    rssMb: megabytes(rss),
    heapMb: megabytes(heapUsed),
    buffersMb: megabytes(external),
    descriptors: descriptors.length,
    handles: process.getActiveResourcesInfo().length,
    temporaryMb: megabytes(descriptors.reduce((sum, one) => sum + namelessBytes(one), temporary.bytes)),
    temporaryFiles: temporary.files,
    warehouseMb: megabytes(stored.bytes),
    warehouseFiles: stored.files,
  };
}

export function trendsOf(samples: readonly Sample[]): Trend[] {
  const quarter = Math.floor(samples.length / 4);
  return Object.entries(NOISE).map(([measure, noise]) => {
    const values = samples.map((sample) => sample[measure as keyof Sample]);
    const middleOf = (start: number): number =>
      values.slice(start, start + quarter).sort((a, b) => a - b)[quarter >> 1] ?? Number.NaN;
    const [early, late] = [middleOf(quarter), middleOf(values.length - quarter)];
    return { measure, early, late, highest: Math.max(...values), flat: late <= early * (1 + TOLERANCE) + noise };
  });
}
