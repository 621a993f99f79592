import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { RelayPart, Work } from '../../engine/work.ts';
import { ALWAYS, isAlways, type Predicate, predicateSql, restrictTo } from '../../expr/predicate.ts';
import type { DataFile } from '../../format/manifest.ts';
import { compareRows } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { isChained } from '../chain/options.ts';
import { hidesLevel0, topLevel } from '../compact/options.ts';
import { pinSnapshot } from '../history/pins.ts';
import { startModeOf } from '../history/start-options.ts';
import { type ReadPoint, snapshotToRead } from '../history/travel.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import { openTable, type Table } from '../table.ts';
import { createdSince, partsOf } from '../tracking/ranges.ts';
import { countedRows } from './counted.ts';
import { placeFiles } from './deletion-vectors.ts';
import { mergeUnits } from './link.ts';
import { groupedEngine, mergedParts, mergeSections } from './merged.ts';
import { scanOptions } from './options.ts';
import { bucketPruner, matchingFiles } from './prune.ts';
import { noteRead } from './reads.ts';
import {
  allFields,
  IS_ROW,
  KIND_FIELD,
  mayRetract,
  type PlacedFile,
  readRecords,
  rowCountOf,
  type Section,
  unionAll,
} from './records.ts';
import { fetchForMerging, wavesOf } from './remote-files.ts';
import { inFewStretches } from './stretch-order.ts';

export interface TableRead {
  /** Positions in the table's fields. */
  readonly columns: readonly number[];
  /** Rows that fail it may be left out. */
  readonly filter: Predicate;
  /** Those after this many may be left out too. */
  readonly limit?: number | undefined;
  /** So may those that fail one of these conditions, in SQL, on the given fields. It spares reading their blobs. */
  readonly condition?: ((fields: readonly number[]) => string[]) | undefined;
}

export interface ScanMode {
  /** Of a primary-key table, only what the last full compaction left. */
  readonly topLevelOnly?: boolean;
  /** A deleted key gives its retraction, and the relation has kinds. */
  readonly keepRetractions?: boolean;
}

export interface TableScan extends Relation {
  /** For EXPLAIN. */
  readonly summary: string;
}

/** The rows of the snapshot that the table's options choose. */
export async function scanTable(work: Work, table: Table, read: TableRead, mode: ScanMode = {}): Promise<TableScan> {
  const buckets = await visibleBuckets(work, table, read.filter, mode);
  const scan = await scanBuckets(work, table, buckets, read, mode);
  const ownPartitions = (): Set<string> =>
    new Set(buckets.filter(({ files }) => files.length > 0).map(({ partition }) => partition.key));
  if (isChained(table)) {
    const own = ownPartitions();
    const rest = await (await import('../chain/scan.ts')).scanChain(work, table, read, mode, own);
    return own.size === 0 ? rest : joined(scan, 'its chain', rest);
  }
  const branch = scanOptions.fallbackBranch.read(table.options);
  if (!branch || branch === table.branch) return scan;
  const fallback = await openFallback(table, branch);
  const own = ownPartitions();
  const missing = (await visibleBuckets(work, fallback, read.filter, mode)).filter(
    ({ partition }) => !own.has(partition.key),
  );
  return joined(scan, `branch ${branch}`, await scanBuckets(work, fallback, missing, read, mode));
}

function joined(scan: TableScan, source: string, rest: TableScan): TableScan {
  const rowCount = (scan.rowCount ?? Number.POSITIVE_INFINITY) + (rest.rowCount ?? Number.POSITIVE_INFINITY);
  return {
    ...scan,
    sql: unionAll([scan.sql, rest.sql]),
    rowCount,
    summary: `${scan.summary}; ${source}: ${rest.summary}`,
  };
}

async function openFallback(table: Table, branch: string): Promise<Table> {
  const fallback = await openTable(table.context, { path: table.path, name: table.name, branch });
  const shape = ({ fields, primaryKey, partitionKey }: Table): string =>
    JSON.stringify([fields.map(({ name, type }) => [name, { ...type, nullable: true }]), primaryKey, partitionKey]);
  if (shape(fallback) !== shape(table)) {
    throw invalid(`table ${table.name} and its 'scan.fallback-branch' ${branch} must have the same columns and keys`);
  }
  return fallback;
}

/** The buckets of the matching partitions, with the files that a batch read sees. They stay until the work ends. */
export async function visibleBuckets(
  work: Work,
  table: Table,
  filter: Predicate,
  mode: ScanMode = {},
): Promise<BucketFiles[]> {
  const point = await snapshotToRead(table);
  if (startModeOf(table.options) === 'latest-full')
    noteRead(work, table, point.snapshot, restrictTo(filter, table.partitionKey));
  return bucketsAt(work, table, point, filter, mode);
}

export async function bucketsAt(
  work: Work,
  table: Table,
  { snapshot, filesCreatedSince }: ReadPoint,
  filter: Predicate,
  mode: ScanMode = {},
): Promise<BucketFiles[]> {
  requireSupport(table, 'read');
  pinSnapshot(work, table, snapshot);
  const keyed = table.primaryKey.length > 0;
  const lowestLevel = !keyed ? 0 : mode.topLevelOnly ? topLevel(table.options) : Number(hidesLevel0(table.options));
  const visible = (file: DataFile): boolean => file.level >= lowestLevel;
  const buckets = await liveBuckets(table, snapshot, filter);
  return buckets.map((bucket) => ({
    ...bucket,
    files: createdSince(table, bucket.files, filesCreatedSince).filter(visible),
  }));
}

/** The merged rows of the given files. */
export async function scanBuckets(
  work: Work,
  table: Table,
  buckets: readonly BucketFiles[],
  { columns, filter, limit, condition }: TableRead,
  { keepRetractions = false }: ScanMode = {},
): Promise<TableScan> {
  const sections = await planScan(table, buckets, filter);
  const files = sections.flat();
  const needed = limit === 0 || (limit && isAlways(filter)) ? firstSections(table, sections, limit) : sections;
  const fields = [...new Set(columns)];
  const rowsOnly = !keepRetractions && files.some((placed) => mayRetract(table, placed));
  const outputs = [...columns.map((position) => `merged.${column(position)}`), ...(keepRetractions ? ['kind'] : [])];
  const inOrder = (some: Section): Section =>
    scanOptions.sortPartitions.read(table.options) ? some : inFewStretches(some);
  const rowsOf = async (own: Work, some: readonly Section[], ...conditions: string[]): Promise<string> => {
    if (isAlways(filter) && limit === undefined) await fetchForMerging(own, table, some, fields);
    const bounds = { limit: isAlways(filter) ? limit : undefined, condition };
    const parts =
      table.primaryKey.length > 0
        ? await mergedParts(own, table, some, fields, filter)
        : [await readRecords(own, table, inOrder(some.flat()), fields, filter, bounds)];
    const where = [...conditions, ...(rowsOnly ? [IS_ROW] : [])].join(' AND ');
    return unionAll(
      parts.map((part) => `SELECT ${selectList(outputs)} FROM (${part}) AS merged${where && ` WHERE ${where}`}`),
    );
  };
  const counted = rowsOnly || keepRetractions ? undefined : await countedRows(work, table, needed, columns);
  const waves = counted ? [] : await wavesOf(work, table, needed, fields);
  const types = [...table.typesOf(columns), ...(keepRetractions ? [KIND_FIELD.type] : [])];
  // The engine cannot carry a filter across a relay.
  const wanted = keepRetractions ? ALWAYS : restrictTo(filter, fields);
  const partOf = (wave: readonly Section[]): RelayPart => ({
    rowCount: rowCountOf(wave.flat()),
    prepare: (own) => rowsOf(own, wave, `(${predicateSql(wanted, table.typesOf(allFields(table)))})`),
  });
  const rows = counted ?? (waves.length > 1 ? work.relay(types, waves.map(partOf)) : await rowsOf(work, needed));
  const total = buckets.reduce((sum, bucket) => sum + bucket.files.length, 0);
  const read = files.flatMap(partsOf).length;
  const merged = sections.filter((section) => section.length > 1).flat().length;
  return {
    sql: keepRetractions ? `SELECT * RENAME (${column(columns.length)} AS kind) FROM (${rows})` : rows,
    types: table.typesOf(columns),
    rowCount: files.reduce((sum, { file }) => sum + file.rowCount, 0),
    ...(keepRetractions && { changes: true }),
    summary: [
      `${count(new Set(buckets.map(({ partition }) => partition.key)).size, 'partition')}`,
      `${read} of ${count(total, 'file')} read`,
      `${total - read} pruned`,
      `${merged} merged`,
    ].join(', '),
  };
}

/** As many as surely give that many rows. */
function firstSections(table: Table, sections: readonly PlacedFile[][], limit: number): PlacedFile[][] {
  const chosen: PlacedFile[][] = [];
  let rows = 0;
  for (const section of sections) {
    if (rows >= limit) break;
    const most = section.reduce((max, { file, deleted }) => Math.max(max, file.rowCount - (deleted?.length ?? 0)), 0);
    const retractions = section.filter((placed) => mayRetract(table, placed)).map(({ file }) => file.deleteRowCount);
    const sure = Math.max(0, most - retractions.reduce<number>((sum, count) => sum + (count ?? most), 0));
    rows += sure;
    const first = section[0]!;
    // Leaving out a few rows does not pay, as the others are then decoded on one thread.
    const isCut = section.length === 1 && !first.parts && (rows - limit) * 2 > first.file.rowCount;
    chosen.push(isCut ? [{ ...first, firstRows: first.file.rowCount - (rows - limit) }] : section);
  }
  return chosen;
}

const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** The files that may give matching rows, in reading order, and in sections that merge. */
export async function planScan(
  table: Table,
  buckets: readonly BucketFiles[],
  filter: Predicate,
): Promise<PlacedFile[][]> {
  const chosen = buckets.filter(bucketPruner(table, filter));
  if (scanOptions.sortPartitions.read(table.options)) {
    chosen.sort((left, right) => compareRows(left.partition.values, right.partition.values));
  }
  const placed = await Promise.all(
    mergeUnits(chosen).map(async (unit, group) =>
      (await Promise.all(unit.map((bucket) => placeFiles(table, bucket, group)))).flat(),
    ),
  );
  if (table.primaryKey.length === 0) {
    return (await matchingFiles(table, placed.flatMap(inWriteOrder), filter)).map((file) => [file]);
  }
  // A file that fails a condition on values may still replace a row that passes it, so whole sections go or stay.
  const withKeys = new Set(await matchingFiles(table, placed.flat(), restrictTo(filter, table.primaryKey)));
  const sections = placed.flatMap((files) =>
    mergeSections(
      table,
      files.filter((file) => withKeys.has(file)),
    ),
  );
  const { keepsWholeRecords } = groupedEngine(table);
  const mayGo = (section: readonly PlacedFile[]): boolean => section.length === 1 || keepsWholeRecords;
  const matching = new Set(await matchingFiles(table, sections.filter(mayGo).flat(), filter));
  return sections.filter((section) => !mayGo(section) || section.some((file) => matching.has(file)));
}

/** The files of one bucket of an append table. */
export function inWriteOrder(files: readonly PlacedFile[]): PlacedFile[] {
  return files.toSorted((left, right) => Number(left.file.minSequence - right.file.minSequence));
}
