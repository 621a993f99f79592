import { extname } from 'node:path';
import {
  allowedValues,
  type ColumnRange,
  columnsOf,
  isAlways,
  mayMatch,
  type Predicate,
  rangeOfValue,
} from '../../expr/predicate.ts';
import { findFormat } from '../../files/formats.ts';
import { bucketOf } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { columnStatsOf } from '../../format/stats.ts';
import { withLifetime } from '../../storage/file-store.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { type Field, isFloating } from '../../types/data-type.ts';
import { compareDatums, type Datum } from '../../types/datum.ts';
import { pruneByIndexes } from '../file-index/prune.ts';
import type { BucketFiles } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import { holdersOf, isSideFile, type Schemas, schemasOf } from '../tracking/ranges.ts';
import { isTracking, rowIdColumn, rowIdRangeOf } from '../tracking/row-ids.ts';
import { keyRangeOf } from './key-ranges.ts';
import { localFileOf, type PlacedFile } from './records.ts';
import { rangeOfStats } from './stats-range.ts';

/** Hashing more keys than this to find their buckets would hardly rule any bucket out. */
export const MAX_BUCKET_KEYS = 1000;

/** Tells which fixed buckets can hold rows that match. */
export function bucketPruner(table: Table, filter: Predicate): (bucket: BucketFiles) => boolean {
  const keys = table.bucketMode === 'fixed' ? listedKeys(table, filter) : undefined;
  if (!keys) return () => true;
  const keyTypes = table.typesOf(table.bucketKey);
  const byCount = new Map<number, Set<number>>();
  return ({ bucket, totalBuckets: count }) => {
    if (count <= 0) return true;
    if (!byCount.has(count)) {
      byCount.set(count, new Set(keys.map((key) => bucketOf(key, keyTypes, count, table.bucketFunction))));
    }
    return byCount.get(count)!.has(bucket);
  };
}

function listedKeys(table: Table, filter: Predicate): Datum[][] | undefined {
  let keys: Datum[][] = [[]];
  for (const position of table.bucketKey) {
    const values = allowedValues(filter, position);
    // 0.0 and -0.0 are equal but hash differently.
    if (!values || isFloating(table.fields[position]!.type) || keys.length * values.length > MAX_BUCKET_KEYS)
      return undefined;
    keys = keys.flatMap((key) => values.map((value) => [...key, value]));
  }
  return table.bucketKey.length > 0 ? keys : undefined;
}

/** Those of the files that may hold a record that matches, by their statistics and then by their indexes. */
export async function matchingFiles(
  table: Table,
  files: readonly PlacedFile[],
  filter: Predicate,
): Promise<readonly PlacedFile[]> {
  if (isAlways(filter)) return files;
  const ownerOf = ({ bucket }: PlacedFile): Table => bucket.link?.table ?? table;
  const owners = [...new Set(files.map(ownerOf))];
  if (owners.length <= 1) return matchingOwnFiles(owners[0] ?? table, files, filter);
  const filesOf = (owner: Table): PlacedFile[] => files.filter((placed) => ownerOf(placed) === owner);
  return (await Promise.all(owners.map((owner) => matchingOwnFiles(owner, filesOf(owner), filter)))).flat();
}

async function matchingOwnFiles(
  table: Table,
  files: readonly PlacedFile[],
  filter: Predicate,
): Promise<readonly PlacedFile[]> {
  const schemas = await schemasOf(table, files);
  const columns = columnsOf(filter);
  const wantingNan = new Set(columns.filter((position) => mayWantNan(table, filter, position)));
  const mayHold = (placed: PlacedFile, boundsFloats: boolean): boolean => {
    const rangeOf = (position: number): ColumnRange | undefined => {
      const range = rangeIn(table, placed, schemas, position, boundsFloats);
      return range && !range.single && wantingNan.has(position) ? { ...range, max: Number.POSITIVE_INFINITY } : range;
    };
    const ranges = new Map(columns.map((position) => [position, rangeOf(position)]));
    return mayMatch(filter, (position) => ranges.get(position));
  };
  const inRange = files.filter((placed) => mayHold(placed, false));
  const floats = columns
    .flatMap((position) => (table.partitionKey.includes(position) ? [] : (table.fields[position] ?? [])))
    .filter(({ type }) => isFloating(type));
  const doubtful = floats.length > 0 ? inRange.filter((placed) => !mayHold(placed, true)) : [];
  const isSound = await overlapped(table.context.store, doubtful, (placed) =>
    hasSoundBounds(table, placed, schemas, floats),
  );
  const ruledOut = new Set(doubtful.filter((_, i) => isSound[i]));
  const left = inRange.filter((placed) => !ruledOut.has(placed));
  return pruneByIndexes(table, left, filter, schemas);
}

/** Bounds may leave NaN out, and against a decimal it is the greatest number. */
function mayWantNan(table: Table, filter: Predicate, position: number): boolean {
  const type = table.fields[position]?.type;
  const greatest = rangeOfValue(Number.POSITIVE_INFINITY);
  return (
    type !== undefined && isFloating(type) && mayMatch(filter, (other) => (other === position ? greatest : undefined))
  );
}

/** Only the file itself can tell that its writer has lost no values to a NaN. One that cannot be asked is read. */
async function hasSoundBounds(
  table: Table,
  placed: PlacedFile,
  schemas: Schemas,
  floats: readonly Field[],
): Promise<boolean> {
  for (const field of floats) {
    const file = holderOf(placed, field, schemas);
    const stored = file && schemas.get(file.schemaId)!.fields.find(({ id }) => id === field.id);
    const ask = file && findFormat(extname(file.name).slice(1))?.boundsFloats;
    if (!stored || !ask || !isFloating(stored.type)) continue;
    const asked = withLifetime((lifetime) => ask(localFileOf(lifetime, table, { ...placed, file }), stored));
    if (!(await asked.catch(() => false))) return false;
  }
  return true;
}

const holderOf = (placed: PlacedFile, field: Field, schemas: Schemas): DataFile | undefined =>
  placed.parts ? holdersOf(placed, field, schemas)[0] : placed.file;

function rangeIn(
  table: Table,
  placed: PlacedFile,
  schemas: Schemas,
  position: number,
  boundsFloats: boolean,
): ColumnRange | undefined {
  const field = table.fields[position];
  if (!field) return undefined;
  if (table.partitionKey.includes(position))
    return rangeOfValue(placed.bucket.partition.values[table.partitionKey.indexOf(position)]!);
  if (isTracking(table, position)) return position === rowIdColumn(table) ? rowIdRangeOf(placed.file) : undefined;
  const file = holderOf(placed, field, schemas);
  if (!file) return rangeOfValue(null);
  if (isSideFile(file)) return undefined;
  const schema = schemas.get(file.schemaId)!;
  const inKey = table.trimmedKey.indexOf(position);
  if (inKey >= 0 && !isFloating(field.type)) {
    // The first and last key bound a column exactly if they agree in all columns before it.
    const { first, last } = keyRangeOf(table, file);
    if (first.slice(0, inKey).every((value, i) => compareDatums(value, last[i]!) === 0)) {
      return { min: first[inKey]!, max: last[inKey]!, mayHaveNulls: false, mayHaveValues: true };
    }
  }
  const stored = schema.fields.findIndex(({ id }) => id === field.id);
  if (stored < 0) return rangeOfValue(null);
  const stats = columnStatsOf(file, schema.fields, stored);
  return rangeOfStats(stats, file.rowCount, schema.fields[stored]!.type, field.type, boundsFloats);
}
