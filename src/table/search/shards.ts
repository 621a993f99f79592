// A global index is a set of files, called shards, that each cover a range of row ids.
import type { GlobalIndex, IndexEntry, ManifestEntry } from '../../format/manifest.ts';
import type { DataType, Field } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { BucketFiles } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import { searchOptions } from './options.ts';

/** Row ids, up to but not including `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface StoredShard extends Span {
  readonly entry: IndexEntry;
  readonly path: string;
}

/** Paimon's other global indexes. They may be of the same column, but cannot search it. */
const NOT_OF_VECTORS = /^(btree|bitmap|.*full-?text)$/;

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

const spanOf = ({ firstRowId, lastRowId }: GlobalIndex): Span => ({ start: firstRowId, end: lastRowId + 1 });

export const coverAlike = (a: GlobalIndex, b: GlobalIndex): boolean =>
  a.fieldId === b.fieldId && overlap(spanOf(a), spanOf(b));

/** Those of every type, by rising row id. */
export function shardsOf(table: Table, buckets: readonly BucketFiles[], field: Field): StoredShard[] {
  const shards = buckets.flatMap((place) =>
    place.indexes.flatMap((file): StoredShard[] => {
      if (!file.global || file.global.fieldId !== field.id) return [];
      const entry = { kind: 'add', partition: place.partition.bytes, bucket: place.bucket, file } as const;
      return [{ ...spanOf(file.global), entry, path: table.paths.indexFile(place, file) }];
    }),
  );
  return shards.sort((a, b) => a.start - b.start);
}

export const holdsVectors = ({ entry }: Pick<StoredShard, 'entry'>): boolean => !NOT_OF_VECTORS.test(entry.file.type);

export const holdsFloats = (type: DataType): boolean => type.kind === 'ARRAY' && type.element.kind === 'FLOAT';

export const removing = (entry: IndexEntry): IndexEntry => ({ ...entry, kind: 'delete' });

/** What is left of the spans without the holes. Both rise. */
export function without<T extends Span>(spans: readonly T[], holes: readonly Span[]): T[] {
  const left: T[] = [];
  let first = 0;
  for (const span of spans) {
    let { start } = span;
    while (first < holes.length && holes[first]!.end <= start) first++;
    for (let i = first; i < holes.length && holes[i]!.start < span.end; i++) {
      if (holes[i]!.start > start) left.push({ ...span, start, end: holes[i]!.start });
      start = Math.max(start, holes[i]!.end);
    }
    if (start < span.end) left.push({ ...span, start });
  }
  return left;
}

/** Equal parts, none longer than `most`. */
export function divided<T extends Span>(span: T, most: number): T[] {
  const count = Math.ceil((span.end - span.start) / most);
  const edge = (i: number): number => span.start + Math.floor(((span.end - span.start) * i) / count);
  return Array.from({ length: count }, (_, i) => ({ ...span, start: edge(i), end: edge(i + 1) }));
}

/** The shards, of any type, in whose rows the files give an indexed column new values. */
export function outdatedShards(
  table: Table,
  files: readonly ManifestEntry[],
  indexes: readonly IndexEntry[],
): IndexEntry[] {
  const updates = files.filter(
    ({ kind, file }) => kind === 'add' && file.source === 'write' && file.firstRowId !== undefined,
  );
  if (updates.length === 0) return [];
  return indexes.filter(({ kind, file: { global } }) => {
    if (kind !== 'add' || !global) return false;
    const ids = [global.fieldId, ...(global.extraFieldIds ?? [])];
    const names = table.fields.filter(({ id }) => ids.includes(id!)).map(({ name }) => name);
    return updates.some(({ file: { firstRowId, rowCount, writeColumns = names } }) => {
      const rows = { start: firstRowId!, end: firstRowId! + rowCount };
      return overlap(rows, spanOf(global)) && names.some((name) => writeColumns.includes(name));
    });
  });
}

/** The shards that must go with a commit of these files, so that no reader trusts them, and those of columns that are gone. */
export function shardsToDrop(table: Table, files: readonly ManifestEntry[], live: readonly IndexEntry[]): IndexEntry[] {
  const outdated = outdatedShards(table, files, live);
  const { onUpdate } = searchOptions;
  if (outdated.length > 0 && onUpdate.read(table.options) === 'THROW_ERROR') {
    throw invalid(
      `the update changes an indexed column of table ${table.name}, which '${onUpdate.key}' forbids; RESET that option, or drop the index`,
    );
  }
  return [...new Set([...outdated, ...live.filter((entry) => hasLostColumn(table, entry))])].map(removing);
}

/** Vectors of another type count as gone: a compaction converts them, and they would not be the same as FLOAT again. */
function hasLostColumn({ fields, schema }: Table, entry: IndexEntry): boolean {
  const { global } = entry.file;
  if (!global || global.fieldId > schema.highestFieldId) return false;
  const field = fields.find(({ id }) => id === global.fieldId);
  return !field || (holdsVectors({ entry }) && field.type.kind === 'ARRAY' && !holdsFloats(field.type));
}
