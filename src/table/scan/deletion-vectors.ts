import { LRUCache } from 'lru-cache';
import type { Work } from '../../engine/work.ts';
import { decodeDeletionVector } from '../../format/deletion-vector.ts';
import { type DataFile, type IndexFile, IndexType } from '../../format/manifest.ts';
import { types } from '../../types/data-type.ts';
import { corrupt } from '../../types/errors.ts';
import type { BucketFiles } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import { joinRanges } from '../tracking/ranges.ts';
import type { PlacedFile } from './records.ts';

/** The rising positions of deleted rows, by the name of their data file. */
export type DeletionVectors = ReadonlyMap<string, Uint32Array>;

const cache = new LRUCache<string, DeletionVectors>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: (vectors) => [...vectors.values()].reduce((sum, positions) => sum + positions.byteLength, 1024),
});

export function vectorIndexesOf(bucket: BucketFiles): IndexFile[] {
  return bucket.indexes.filter((index) => index.type === IndexType.deletionVectors);
}

/** Saves decoding an index file that this process has just written. */
export function rememberVectors(path: string, vectors: DeletionVectors): void {
  cache.set(path, vectors);
}

export async function readIndexFile(table: Table, path: string): Promise<Buffer> {
  const bytes = await table.context.store.read(path);
  if (!bytes) throw corrupt(`the index file ${path} is missing; its snapshot may have expired during the read`);
  return bytes;
}

/** Files of a bucket, each with its deletion vector. With data evolution, each stands for a range of rows. */
export async function placeFiles(
  table: Table,
  bucket: BucketFiles,
  group: number,
  files: readonly DataFile[] = bucket.files,
): Promise<PlacedFile[]> {
  const indexes = files.length === 0 ? [] : vectorIndexesOf(bucket);
  const vectors = await Promise.all(indexes.map((index) => readVectors(table, bucket, index)));
  const placed = files.map((file) => ({
    bucket,
    file,
    group,
    deleted: vectors.find((byFile) => byFile.has(file.name))?.get(file.name),
  }));
  return joinRanges(table, placed);
}

async function readVectors(table: Table, bucket: BucketFiles, index: IndexFile): Promise<DeletionVectors> {
  const path = table.paths.indexFile(bucket, index);
  const known = cache.get(path);
  if (known) return known;
  const bytes = await readIndexFile(table, path);
  const vectors = new Map<string, Uint32Array>();
  for (const range of index.vectors ?? []) vectors.set(range.dataFile, await decodeDeletionVector(bytes, range, path));
  rememberVectors(path, vectors);
  return vectors;
}

/** The file with more positions marked. They rise, and none is marked yet. */
function withDeleted(placed: PlacedFile, positions: readonly number[]): PlacedFile {
  const old = placed.deleted ?? new Uint32Array();
  const deleted = new Uint32Array(old.length + positions.length);
  for (let i = 0, j = 0; i + j < deleted.length; ) {
    deleted[i + j] = j === positions.length || old[i]! < positions[j]! ? old[i++]! : positions[j++]!;
  }
  return { ...placed, deleted };
}

/** Marks the rows that `records` lists by `file` and `pos`. Files that it does not touch come back as they are. */
export async function markDeleted(work: Work, files: readonly PlacedFile[], records: string): Promise<PlacedFile[]> {
  const positions = files.map((): number[] => []);
  const sql = `SELECT file::INTEGER, pos::INTEGER FROM (${records}) ORDER BY ALL`;
  for await (const [fileVector, positionVector] of work.vectors({ sql, types: [types.int, types.int] })) {
    const [indexes, rows] = [fileVector!.view(Int32Array), positionVector!.view(Int32Array)];
    for (let i = 0; i < rows.length; i++) positions[indexes[i]!]!.push(rows[i]!);
  }
  return files.map((placed, i) => (positions[i]!.length > 0 ? withDeleted(placed, positions[i]!) : placed));
}
