// Records are the table layer's currency: an engine query with a column `c<position>` for each field in play, `seq`
// (the sequence number) and `kind` (the row kind).

import { extname } from 'node:path';
import { column } from '../../engine/relation.ts';
import { engineType, literal } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { evolveSql } from '../../expr/evolve.ts';
import { ALWAYS, isAlways, mayMatch, type Predicate, predicateSql, restrictTo } from '../../expr/predicate.ts';
import type { LocalFile, ReadHints } from '../../files/file-format.ts';
import { fileFormat } from '../../files/formats.ts';
import type { DataFile } from '../../format/manifest.ts';
import type { Lifetime } from '../../storage/file-store.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { type DataType, type Field, isInteger, types } from '../../types/data-type.ts';
import { type Datum, RowKind } from '../../types/datum.ts';
import { corrupt, type LochanError } from '../../types/errors.ts';
import { contentFields, withContent } from '../blob/content.ts';
import type { BucketPlace } from '../log/paths.ts';
import type { Table } from '../table.ts';
import { readRanges } from '../tracking/read-ranges.ts';
import { fieldsIn, isTracking, rowIdColumn, storesRowIds, TRACKING_FIELDS } from '../tracking/row-ids.ts';
import { type Linked, RANK_STRIDE } from './link.ts';
import { type Mask, maskOf } from './masks.ts';
import type { TableRead } from './scan.ts';
import { rangeOfStats } from './stats-range.ts';
import { unmasked } from './unmasked.ts';

export interface PlacedFile {
  readonly bucket: BucketPlace & Linked;
  readonly file: DataFile;
  /** Records merge only within a group, which is a bucket or a part of one. See `groupField`. */
  readonly group?: number;
  /** The positions that its deletion vector marks. */
  readonly deleted?: Uint32Array | undefined;
  /** More rows to leave out of one read, such as those that newer files replace. */
  readonly hidden?: Mask | undefined;
  /** Only so many of its first rows are needed. Set for no file but the last of a read. */
  readonly firstRows?: number | undefined;
  /** With data evolution, all the files that hold columns of these rows, newest first. See `joinRanges`. */
  readonly parts?: readonly DataFile[] | undefined;
}

/** Files of one bucket that share no key with its others. */
export type Section = readonly PlacedFile[];

export const SEQUENCE_FIELD: Field = {
  name: '_SEQUENCE_NUMBER',
  id: 2147483646,
  type: { kind: 'BIGINT', nullable: false },
};
export const KIND_FIELD: Field = { name: '_VALUE_KIND', id: 2147483645, type: { kind: 'TINYINT', nullable: false } };

/** True of a record that leaves its key with a row. */
export const IS_ROW = `kind IN (${RowKind.insert}, ${RowKind.updateAfter})`;

/** A field after the table's own that holds each record's group, so that one query can serve many buckets. */
export const groupField = (table: Table): number => table.fields.length;

/** The fields that tell a key within its group. */
export const groupedKey = (table: Table): number[] => [groupField(table), ...table.trimmedKey];

export const allFields = (table: Table): number[] => table.fields.map((_, position) => position);

export const fieldType = (table: Table, position: number): DataType => table.fields[position]?.type ?? types.int;

export const columnList = (fields: readonly number[]): string => fields.map(column).join(', ');

export const recordColumns = (fields: readonly number[]): string => [...fields.map(column), 'seq', 'kind'].join(', ');

/** The records with just the columns that the merge engine takes. */
export const plainRecords = (records: string, fields: readonly number[]): string =>
  `SELECT ${recordColumns(fields)} FROM (${records})`;

export const withKind = (rows: string, kind: RowKind): string => `SELECT *, ${kind}::TINYINT AS kind FROM (${rows})`;

export const unionAll = (queries: readonly string[]): string =>
  queries.length === 1 ? queries[0]! : queries.map((query) => `(${query})`).join(' UNION ALL ');

export const pathOf = (table: Table, { bucket, file }: PlacedFile): string => table.paths.dataFile(bucket, file);

export const rowCountOf = (files: readonly PlacedFile[]): number =>
  files.reduce((sum, { file }) => sum + file.rowCount, 0);

export const mayRetract = (table: Table, { file }: PlacedFile): boolean =>
  table.primaryKey.length > 0 && file.deleteRowCount !== 0;

/** The engine copies a list, value by value, for every vector. */
const MAX_LISTED_VALUES = 64;

/** An expression that gives `values[index - first]`. */
export function valueAt(index: string, values: readonly Datum[], type: DataType, first = 0): string {
  if (values.every((value) => Object.is(value, values[0]))) return literal(values[0] ?? null, type);
  if (values.length > MAX_LISTED_VALUES) {
    const half = values.length >>> 1;
    const lower = valueAt(index, values.slice(0, half), type, first);
    return `CASE WHEN ${index} < ${first + half} THEN ${lower} ELSE ${valueAt(index, values.slice(half), type, first + half)} END`;
  }
  // One string parses far sooner than a literal for each number.
  const list =
    isInteger(type) && !values.includes(null)
      ? `CAST('[${values}]' AS ${engineType(type)}[])`
      : literal(values, types.array(type));
  return `${list}[${index} ${first === 0 ? '+ 1' : `- ${first - 1}`}]`;
}

/**
 * The files' records in order, unmerged, under the table's present schema, without those that deletion vectors mark.
 * Two more columns tell where each lies: `file`, an index into `files`, and `pos`. Records that fail `wanted` may be
 * left out, so it must not be able to fail for a record that replaces or merges with another. So may those after
 * the first `limit`, and those that fail `condition`.
 */
export async function readRecords(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  fields: readonly number[],
  wanted: Predicate = ALWAYS,
  { limit, condition }: Pick<TableRead, 'limit' | 'condition'> = {},
): Promise<string> {
  if (files.length === 0) return noRecords(table, fields);
  const records = await (files[0]!.parts ? readRanges : readFiles)(work, table, files, fields, wanted);
  const masks = files.map(({ file: { rowCount }, deleted, hidden }) => ({
    rowCount,
    mask: maskOf(rowCount, deleted, hidden),
  }));
  const readsAll = limit === undefined && (isAlways(wanted) || files.some(({ hidden }) => hidden));
  const shown = masks.some(({ mask }) => mask)
    ? `SELECT * FROM (${records}) WHERE ${unmasked(work, masks, readsAll)}`
    : records;
  const blobs = contentFields(table, fields);
  if (blobs.length === 0) return shown;
  const others = fields.filter((position) => !blobs.includes(position));
  const conditions = [
    predicateSql(restrictTo(wanted, others), table.typesOf(allFields(table))),
    ...(condition?.(others) ?? []),
  ];
  const needed = `SELECT * FROM (${shown}) WHERE ${conditions.join(' AND ')}`;
  return withContent(work, table, files, limit === undefined ? needed : `${needed} LIMIT ${limit}`, blobs);
}

/** As `readRecords`, of some files as they are stored, with no row hidden. A field that a file lacks is NULL. */
export async function readFiles(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  fields: readonly number[],
  wanted: Predicate,
): Promise<string> {
  const stored = fields.filter((position) => position !== groupField(table) && !table.partitionKey.includes(position));
  const stretches = await stretchesOf(table, files, stored);
  return unionAll(await Promise.all(stretches.map((stretch) => readStretch(work, table, stretch, fields, wanted))));
}

function noRecords(table: Table, fields: readonly number[]): string {
  const values = fields.map((position) => `${literal(null, fieldType(table, position))} AS ${column(position)}`);
  return `SELECT ${[...values, '0::BIGINT AS seq, 0::TINYINT AS kind, 0 AS file, 0::BIGINT AS pos'].join(', ')} WHERE false`;
}

/** Neighbouring files that one scan can read. */
interface Stretch {
  readonly layout: string;
  readonly format: string;
  /** By position in the table, the fields as these files hold them. A field added since is absent. */
  readonly stored: ReadonlyMap<number, Field>;
  readonly firstIndex: number;
  readonly files: PlacedFile[];
}

export async function stretchesOf(
  table: Table,
  files: readonly PlacedFile[],
  fields: readonly number[],
): Promise<Stretch[]> {
  const bySchema = new Map<string, { stored: Map<number, Field>; text: string }>();
  const stretches: Stretch[] = [];
  for (const [index, placed] of files.entries()) {
    const { schemaId, name, writeColumns } = placed.file;
    const hasIds = rowIdColumn(table) >= 0 && storesRowIds(placed.file);
    const owner = placed.bucket.link?.table ?? table;
    const schemaName = `${owner.branch}/${schemaId}/${hasIds}/${JSON.stringify(writeColumns)}`;
    if (!bySchema.has(schemaName)) {
      const schema = schemaId === owner.schema.id ? owner.schema : await owner.schemas.get(schemaId);
      const own = fieldsIn(placed.file, schema.fields).filter((field) => !TRACKING_FIELDS.includes(field));
      const byId = new Map([...own, ...(hasIds ? TRACKING_FIELDS : [])].map((field) => [field.id, field]));
      const pairs = fields.map((position) => {
        const { id, type, part } = table.fields[position]!;
        const field = byId.get(id);
        return [position, field && part ? { ...field, type, part } : field] as const;
      });
      const stored = new Map(pairs.filter((pair): pair is [number, Field] => pair[1] !== undefined));
      bySchema.set(schemaName, { stored, text: JSON.stringify([...stored]) });
    }
    const { stored, text } = bySchema.get(schemaName)!;
    const format = extname(name).slice(1);
    const layout = format + text;
    if (stretches.at(-1)?.layout !== layout) stretches.push({ layout, format, stored, firstIndex: index, files: [] });
    stretches.at(-1)!.files.push(placed);
  }
  return stretches;
}

async function readStretch(
  work: Work,
  table: Table,
  stretch: Stretch,
  fields: readonly number[],
  wanted: Predicate,
): Promise<string> {
  const { files, stored, firstIndex } = stretch;
  const keyed = table.primaryKey.length > 0;
  const format = fileFormat(stretch.format);
  const local = files.map((placed) => localFileOf(work, table, placed));

  const read = [...stored.values(), ...(keyed ? [SEQUENCE_FIELD, KIND_FIELD] : [])];
  work.explainFailures(() => findLost(table, files));
  const indexes = new Map([...stored.keys()].map((position, index) => [position, index]));
  const wants: ReadHints['wants'] = (stats, rowCount) =>
    mayMatch(wanted, (position) => {
      const found = isTracking(table, position) ? undefined : stats[indexes.get(position) ?? -1];
      return found && rangeOfStats(found, rowCount, stored.get(position)!.type, fieldType(table, position));
    });
  const source = await format
    .read(work, local, read, {
      options: table.options,
      wants: isAlways(wanted) ? undefined : wants,
      rowCount: rowCountOf(files),
      lastRows: files.at(-1)!.firstRows,
    })
    .catch(async (error) => {
      throw (await findLost(table, files)) ?? error;
    });
  const value = (position: number): string => {
    const type = fieldType(table, position);
    const perFile = (of: (placed: PlacedFile) => Datum): string => valueAt('stored.file', files.map(of), type);
    if (position === groupField(table)) return perFile(({ group = 0 }) => group);
    // As in Java, the manifest decides: the files of a migrated table do not hold their partition's values.
    const partitionIndex = table.partitionKey.indexOf(position);
    if (partitionIndex >= 0) return perFile(({ bucket }) => (bucket.link ?? bucket).partition.values[partitionIndex]!);
    const field = stored.get(position);
    if (isTracking(table, position)) {
      const implied =
        position === rowIdColumn(table)
          ? `${perFile(({ file }) => BigInt(file.firstRowId ?? 0))} + stored.pos`
          : perFile(({ file }) => file.maxSequence);
      return field ? `coalesce(stored.${column(indexes.get(position)!)}, ${implied})` : implied;
    }
    if (!field) return literal(null, type);
    return evolveSql(`stored.${column(indexes.get(position)!)}`, field.type, type, work);
  };
  const offsets = files.map(({ bucket }) => BigInt(bucket.link?.rank ?? 0) * RANK_STRIDE);
  const offset = offsets.some(Boolean) ? ` + ${valueAt('stored.file', offsets, types.bigint)}` : '';
  const selected = [
    ...fields.map((position) => `${value(position)} AS ${column(position)}`),
    `${keyed ? `stored.${column(stored.size)}` : 'stored.pos'}${offset} AS seq`,
    `${keyed ? `stored.${column(stored.size + 1)}` : '0::TINYINT'} AS kind`,
    `stored.file${firstIndex > 0 ? ` + ${firstIndex}` : ''} AS file, stored.pos AS pos`,
  ];
  return `SELECT ${selected.join(', ')} FROM (${source.sql}) AS stored`;
}

export function localFileOf(lifetime: Lifetime, table: Table, { bucket, file }: PlacedFile): LocalFile {
  const copy = table.context.store.localCopy(table.paths.dataFile(bucket, file), file.size, lifetime);
  return { ...copy, size: file.size, immutable: true };
}

const RESTORE = "restore it from a backup, or see 'lochan doctor'";

export async function findLost(table: Table, files: readonly PlacedFile[]): Promise<LochanError | undefined> {
  const { store } = table.context;
  const losses = await overlapped(store, files, async ({ bucket, file }) => {
    const path = table.paths.dataFile(bucket, file);
    const status = await store.status(path);
    if (!status)
      return corrupt(
        `the data file ${path} is missing; its snapshot may have expired during the read, so try again, or else ${RESTORE}`,
      );
    if (status.size !== file.size)
      return corrupt(`the data file ${path} has ${status.size} bytes, not ${file.size}; ${RESTORE}`);
    return undefined;
  });
  return losses.find((loss) => loss !== undefined);
}
