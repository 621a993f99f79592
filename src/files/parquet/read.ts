import { LRUCache } from 'lru-cache';
import { isFatal } from '../../engine/engine-error.ts';
import type { Relation } from '../../engine/relation.ts';
import { emptyRelation, engineType, literal, quoteText, raise, selectList } from '../../engine/sql-text.ts';
import { NEEDS_OPTIMIZER } from '../../engine/wide-query.ts';
import type { Work } from '../../engine/work.ts';
import { allDone } from '../../types/all-done.ts';
import {
  type DataType,
  type Field,
  isBinary,
  isFloating,
  isText,
  isTimestamp,
  isVariant,
  type TypeOf,
  types,
} from '../../types/data-type.ts';
import { corrupt, type LochanError } from '../../types/errors.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import { positionsOfName } from '../../types/search.ts';
import { exactPath } from '../exact-path.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import { containsType, convertSql, holdsVariants } from './convert-sql.ts';
import { fetchColumns } from './fetch.ts';
import { fieldsOf, schemaColumns } from './file-schema.ts';
import { readFooter } from './footer.ts';
import { isNanosecond } from './int96.ts';
import { footerSchemaCodec, footerWriterCodec, PAIMON_ROOT, type SchemaElement } from './metadata.ts';
import { type StoredVariant, variantPartSql, variantSql } from './variant/read.ts';

const MOST_SINGLE_SCANS = 64;

const schemas = new LRUCache<string, SchemaElement[]>({
  maxSize: 200_000,
  sizeCalculation: (schema) => schema.length + 1,
  ...forgetAfter(60_000),
});

const writers = new LRUCache<string, string>({ max: 10_000, ...forgetAfter(60_000) });

function schemaOf({ path, immutable }: LocalFile): SchemaElement[] {
  const schema = schemas.get(path) ?? readFooter(path, footerSchemaCodec).schema;
  if (immutable) schemas.set(path, schema);
  return schema;
}

/** The columns of a Parquet file, whoever wrote it. */
export async function parquetFields(file: LocalFile, int96 = types.timestamp(9)): Promise<Field[]> {
  return fieldsOf(schemaColumns(schemaOf(file), file.path), int96);
}

/** A field that the files lack reads as NULL, as in Flink and Paimon. */
export async function readParquet(
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
  { wants, rowCount }: ReadHints = {},
): Promise<Relation> {
  work.explainFailures((error) => findUnreadable(work, error, files, fields));
  if (!files.some((file) => file.fetch)) return scanOf(work, files, fields, rowCount);
  // The engine skips row groups by position only in a scan of one file.
  const isFew = files.length <= MOST_SINGLE_SCANS;
  const spans = await allDone(files.map((file) => fetchColumns(file, fields, isFew ? wants : undefined)));
  if (spans.every((span) => !span)) return scanOf(work, files, fields, rowCount);
  const scans = await Promise.all(files.map((file) => scanOf(work, [file], fields)));
  const parts = scans.map(({ sql }, i) => {
    const where = spans[i] ? ` WHERE pos BETWEEN ${spans[i].join(' AND ')}` : '';
    return `SELECT * REPLACE (${i} AS file) FROM (${sql})${where}`;
  });
  return { ...scans[0]!, sql: parts.join(' UNION ALL ') };
}

/** The engine does not name the file in which it finds a page damaged. */
async function findUnreadable(
  work: Work,
  error: LochanError,
  files: readonly LocalFile[],
  fields: readonly Field[],
): Promise<LochanError | undefined> {
  // Some impossible numbers in a footer trip the engine's own assertions.
  const isSuspect = error.kind === 'corrupt' || isFatal(error.cause);
  if (!isSuspect || files.some(({ path }) => error.message.includes(path))) return undefined;
  for (const file of files) {
    await fetchColumns(file, fields, undefined);
    try {
      await work.run(`SELECT max(hash(*COLUMNS(*))) FROM (${(await scanOf(work, [file], fields)).sql})`);
    } catch (cause) {
      work.signal.throwIfAborted();
      return corrupt(`the Parquet file ${file.path} is damaged; restore it from a backup`, { cause });
    }
  }
  return undefined;
}

/** Each file lays its variants out in its own way, and one scan of the engine can read only those that agree. */
async function scanOf(
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
  rowCount?: number,
): Promise<Relation> {
  const names = new Set(fields.filter((field) => field.part || holdsVariants([field])).map(({ name }) => name));
  if (names.size === 0 || files.length < 2) return scanAlike(work, files, fields, rowCount);
  const layouts = files.map((file) => {
    const columns = schemaColumns(schemaOf(file), file.path).filter(({ element }) => names.has(element.name));
    return JSON.stringify([isOwn(file), columns]);
  });
  const starts = layouts.flatMap((layout, i) => (layout === layouts[i - 1] ? [] : [i]));
  const scans = await Promise.all(starts.map((start, i) => scanAlike(work, files.slice(start, starts[i + 1]), fields)));
  const parts = scans.map(({ sql }, i) => `SELECT * REPLACE (file + ${starts[i]} AS file) FROM (${sql})`);
  return scans.length === 1 ? scans[0]! : { ...scans[0]!, sql: parts.join(' UNION ALL ') };
}

/** Java gives its files the same root, and the engine's other users give them another. */
function isOwn(file: LocalFile): boolean {
  const writer = writers.get(file.path) ?? readFooter(file.path, footerWriterCodec).createdBy ?? '';
  if (file.immutable) writers.set(file.path, writer);
  return writer.startsWith('DuckDB') && schemaOf(file)[0]?.name === PAIMON_ROOT;
}

async function scanAlike(
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
  rowCount = 0,
): Promise<Relation> {
  const wanted = fields.map((field) => field.type);
  const [first] = files;
  if (!first)
    return { sql: `SELECT *, 0 AS file, 0::BIGINT AS pos FROM (${emptyRelation(wanted).sql})`, types: wanted };
  const holds = (test: (type: DataType) => boolean): boolean => wanted.some((type) => containsType(type, test));
  const nanos = holds(isNanosecond);
  // INT96 is read in nanoseconds only on demand, as their range is small.
  const stored = await parquetFields(first, types.timestamp(nanos ? 9 : 6));
  const source = (from: readonly Field[], { name }: Field): number => positionsOfName(from, name)[0] ?? -1;
  const foreign = holds(isString) && files.map(schemaOf).some(([root]) => root?.name !== PAIMON_ROOT);
  const values = fields.map((field) => {
    const position = source(stored, field);
    if (position < 0) return literal(null, field.type);
    const name = `stored${position}`;
    const { type } = stored[position]!;
    const subject = `column '${field.name}' of ${first.path}`;
    const scalar = (sql: string, from: DataType, to: DataType): string =>
      isVariant(to)
        ? variantSql(variant(sql, from))
        : readScalar(isNanosecond(from) ? inRange(`CAST(${sql} AS TIMESTAMP_NS)`, field) : sql, from, to);
    const variant = (sql: string, layout: DataType): StoredVariant => ({
      work,
      sql,
      type: layout,
      subject,
      isOwn: isOwn(first),
      scalar: (part, from) => scalar(part, from, from),
    });
    if (field.part) return NEEDS_OPTIMIZER + variantPartSql(variant(name, type), field.part, field.type);
    const value = foreign && containsType(field.type, isString) ? unfiltered(name) : name;
    return convertSql(value, type, field.type, { source, subject, scalar });
  });
  const parameters = [
    `[${files.map((file) => exactPath(file.path)).join(', ')}]`,
    'hive_partitioning = false',
    // The engine would take every file to be as large as the first.
    ...(files.length > 1 && rowCount > 0 ? [`explicit_cardinality = ${rowCount}`] : []),
    ...(nanos ? ["int96_as = 'timestamp_ns'"] : []),
    // Some writers leave NaN out of their bounds.
    ...(holds(isFloating) ? ['can_have_nan = true'] : []),
  ];
  // Columns are named by position: the engine ignores letter case, and a column may be called `file_index`.
  const scan = `read_parquet(${parameters.join(', ')}) AS stored(${stored.map((_, i) => `stored${i}`).join(', ')})`;
  return {
    sql: `SELECT ${selectList(values)}, file_index::INTEGER AS file, file_row_number AS pos FROM ${scan}`,
    types: wanted,
  };
}

const isString = (type: DataType): boolean => isText(type) || isBinary(type);

/**
 * Keeps filters out of the engine's scan. There, a page whose header bounds it to one string is taken to have no NULL,
 * and a filter that accepts NULL gets all of its rows as NULL. Arrow writes such headers; Java and Lochan do not.
 */
const unfiltered = (sql: string): string => `CASE WHEN file_row_number >= 0 THEN ${sql} END`;

/** The engine reads an INT96 that it cannot hold as infinity. */
function inRange(sql: string, field: Field): string {
  const message = `column '${field.name}' holds a timestamp outside 1677 to 2262, the range for a precision above 6`;
  return `CASE WHEN isinf(${sql}) THEN ${raise(quoteText(message), 'unsupported')} ELSE ${sql} END`;
}

/** The engine drops a cast to a column's own type, so filters on the result still reach the row groups. */
function readScalar(sql: string, from: DataType, to: DataType): string {
  if (isTimestamp(from) && isTimestamp(to)) return readTimestamp(sql, from, to);
  const cast = `CAST(${sql} AS ${engineType(to)})`;
  // The engine would answer MAX over a bare column from its bounds, and the upper one is always NaN here.
  if (isFloating(from) && isFloating(to)) return `CASE WHEN isnan(${cast}) THEN 'NaN' ELSE ${cast} END`;
  if (from.kind === 'TIME' && to.kind === 'TIME' && from.precision > 3) {
    return `TIME '00:00:00' + to_milliseconds(epoch_ns(${sql}) // 1000000)`;
  }
  return cast;
}

type Timestamp = TypeOf<'TIMESTAMP' | 'TIMESTAMP_LTZ'>;

function readTimestamp(sql: string, from: Timestamp, to: Timestamp): string {
  if (isNanosecond(to)) return `CAST(${sql} AS TIMESTAMP_NS)`;
  // The engine's casts round.
  if (to.precision <= 3 && from.precision > 3) {
    return `date_trunc('millisecond', ${readTimestamp(sql, from, { ...to, precision: 6 })})`;
  }
  if (isNanosecond(from)) return `make_timestamp(epoch_ns(${sql}) // 1000 - (epoch_ns(${sql}) % 1000 < 0)::INTEGER)`;
  // The cast from an instant would consult the calendar for every row.
  return from.kind === 'TIMESTAMP_LTZ' ? `make_timestamp(epoch_us(${sql}))` : `CAST(${sql} AS TIMESTAMP)`;
}
