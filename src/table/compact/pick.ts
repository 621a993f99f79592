// Which files of a bucket to compact: universal compaction, with Paimon's thresholds, so that Java and Lochan agree on
// when a bucket is in good shape.
import { wallClockAt } from '../history/wall-clock.ts';
import type { PlacedFile } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { compactionOptions, topLevel } from './options.ts';

/** Until its commit, the level of files that a lookup has settled: older than level 0, newer than level 1. */
export const JUST_SETTLED = 0.5;

interface Run {
  readonly level: number;
  readonly files: PlacedFile[];
}

export interface Picked {
  readonly files: readonly PlacedFile[];
  readonly level: number;
  /** No older file stays behind. */
  readonly full: boolean;
}

const sizeOf = (runs: readonly Run[]): number =>
  runs.flatMap(({ files }) => files).reduce((sum, { file }) => sum + file.size, 0);

/** Newest first: each level-0 file, then each higher level. */
function runsOf(files: readonly PlacedFile[]): Run[] {
  const runs: Run[] = [];
  const ordered = files.toSorted(
    ({ file: a }, { file: b }) => a.level - b.level || Number(b.maxSequence - a.maxSequence),
  );
  for (const placed of ordered) {
    const { level } = placed.file;
    if (level === 0 || runs.at(-1)?.level !== level) runs.push({ level, files: [] });
    runs.at(-1)!.files.push(placed);
  }
  return runs;
}

export function pickCompaction(table: Table, files: readonly PlacedFile[], full: boolean): Picked | undefined {
  const runs = runsOf(files);
  const top = Math.max(topLevel(table.options), runs.at(-1)?.level ?? 0);
  let count = full || fullIsDue(table, runs) ? runs.length : runsDue(table, runs);
  if (count === 0) return undefined;
  // The output goes just below the next run, and level 0 is only for what has not been compacted.
  let level = (runs[count]?.level ?? 0) - 1;
  while (level < 1 && count < runs.length) level = runs[count++]!.level;
  const all = count === runs.length;
  return { files: runs.slice(0, count).flatMap((run) => run.files), level: all ? top : level, full: all };
}

function fullIsDue({ options, context }: Table, runs: readonly Run[]): boolean {
  if (runs.length < 2) return false;
  const interval = compactionOptions.fullInterval.read(options);
  const oldest = runs.at(-1)!.files[0]!.file;
  return (
    sizeOf(runs) < (compactionOptions.fullBelowSize.read(options) ?? 0) ||
    (interval !== undefined && wallClockAt(context.environment.now()) - (oldest.creationTime ?? 0) > interval)
  );
}

/** How many of the newest runs to compact. */
function runsDue({ options }: Table, runs: readonly Run[]): number {
  const trigger = compactionOptions.runTrigger.read(options);
  const ratio = 1 + compactionOptions.sizeRatio.read(options) / 100;
  const withSimilar = (least: number): number => {
    let count = least;
    for (
      let size = sizeOf(runs.slice(0, count));
      count < runs.length && sizeOf([runs[count]!]) <= size * ratio;
      count++
    ) {
      size += sizeOf([runs[count]!]);
    }
    return count;
  };
  const leavesLevel0 = compactionOptions.leaveLevel0.read(options);
  let least = runs.filter(({ level }) => level === JUST_SETTLED || (level === 0 && leavesLevel0)).length;
  if (runs.length >= trigger) {
    const amplification = compactionOptions.maxAmplification.read(options) / 100;
    if (sizeOf(runs.slice(0, -1)) > amplification * sizeOf(runs.slice(-1))) return runs.length;
    if (runs.length > trigger) least = Math.max(least, runs.length - trigger + 1);
    else if (withSimilar(1) > 1) least = Math.max(least, 1);
  }
  return least === 0 ? 0 : withSimilar(least);
}
