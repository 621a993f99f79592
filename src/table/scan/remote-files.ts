// What a scan does about files that must be downloaded first.
import type { Work } from '../../engine/work.ts';
import type { LocalFile } from '../../files/file-format.ts';
import { fileFormat } from '../../files/formats.ts';
import { bytesIn } from '../../storage/cache/ranges.ts';
import type { ByteRange } from '../../storage/file-store.ts';
import { allDone } from '../../types/all-done.ts';
import type { Table } from '../table.ts';
import { partsOf } from '../tracking/ranges.ts';
import { KIND_FIELD, localFileOf, SEQUENCE_FIELD, type Section, stretchesOf } from './records.ts';

/** Two waves are on disk at a time, which leaves half of the cache to other statements. */
const WAVE_SHARE = 1 / 4;
const SAMPLED_FILES = 16;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);
const sizeOf = (files: Section): number => sum(files.flatMap(partsOf).map(({ size }) => size));

/** The sections in groups that are downloaded and read one after another. One group, if the disk cache holds all. */
export async function wavesOf(
  work: Work,
  table: Table,
  sections: readonly Section[],
  fields: readonly number[],
): Promise<(readonly Section[])[]> {
  const most = WAVE_SHARE * (table.context.store.cacheLimit ?? Number.POSITIVE_INFINITY);
  const files = sections.flat();
  if (sizeOf(files) <= 2 * most) return [sections];
  const share = await shareRead(work, table, files, fields);
  if (share * sizeOf(files) <= 2 * most) return [sections];
  const waves: Section[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const section of sections) {
    const own = share * sizeOf(section);
    if (bytes + own > most) {
      waves.push([]);
      bytes = 0;
    }
    waves.at(-1)!.push(section);
    bytes += own;
  }
  return waves;
}

/** Asks for all that merging will read. It would else fetch the keys, in a request for each row group, and then the rest. */
export async function fetchForMerging(
  work: Work,
  table: Table,
  sections: readonly Section[],
  fields: readonly number[],
): Promise<void> {
  if (!table.context.store.remote) return;
  const needs = await needsOf(work, table, sections.filter(({ length }) => length > 1).flat(), fields);
  // The read itself waits for these bytes, and meets any failure again.
  for (const { file, ranges } of needs) if (ranges) file.fetch?.(ranges).catch(() => undefined);
}

/** The part of their bytes that the files give to these fields, by a sample. */
async function shareRead(work: Work, table: Table, files: Section, fields: readonly number[]): Promise<number> {
  if (files[0]!.parts) return 1;
  const sample = files.filter((_, i) => i % Math.ceil(files.length / SAMPLED_FILES) === 0);
  const sampling = work.fork();
  const needs = await needsOf(sampling, table, sample, fields).finally(() => sampling.close());
  return sum(needs.map(({ file, ranges }) => (ranges ? bytesIn(ranges) : file.size))) / sizeOf(sample);
}

interface Need {
  readonly file: LocalFile;
  /** Undefined if the file's format cannot tell. */
  readonly ranges: readonly ByteRange[] | undefined;
}

async function needsOf(work: Work, table: Table, files: Section, fields: readonly number[]): Promise<Need[]> {
  const system = table.primaryKey.length > 0 ? [SEQUENCE_FIELD, KIND_FIELD] : [];
  const stretches = await stretchesOf(table, files, [...new Set([...fields, ...table.trimmedKey])]);
  return allDone(
    stretches.flatMap(({ format, stored, files: own }) =>
      own.map(async (placed) => {
        const file = localFileOf(work, table, placed);
        return { file, ranges: await fileFormat(format).rangesRead?.(file, [...stored.values(), ...system]) };
      }),
    ),
  );
}
