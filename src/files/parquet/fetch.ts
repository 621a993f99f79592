// Brings the parts of a remote Parquet file that a scan needs: the footer, and then some columns of some row groups.

import { LRUCache } from 'lru-cache';
import type { ColumnStats } from '../../format/stats.ts';
import type { ByteRange } from '../../storage/file-store.ts';
import { type DataType, type Field, isFloating, isNested, isText, isTimestamp, types } from '../../types/data-type.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';
import { fieldsOf, schemaColumns } from './file-schema.ts';
import { readFooter, TRAILER_SIZE } from './footer.ts';
import { footerChunksCodec, type LocatedChunk, Physical } from './metadata.ts';
import { chunkStats } from './statistics.ts';
import type { Decoded } from './thrift.ts';
import { partsRead } from './variant/layout.ts';

/** The first and the last position of some of a file's rows. */
export type RowSpan = readonly [first: number, last: number];

/** Smaller files come whole, which spares a round trip. */
const WHOLE_BYTES = 64 * 1024;
/** The footer is hoped to lie within a hundredth of the file, and these bounds. */
const TAIL_BYTES = { least: 16 * 1024, most: 512 * 1024 };
/** Parquet's largest, for writers that do not state a bloom filter's length. */
const MOST_BLOOM_BYTES = 2 ** 27;

interface Contents {
  readonly groups: Decoded<typeof footerChunksCodec>['rowGroups'];
  /** By name: the type, and the first of the column's chunks in a row group and the one after its last. */
  readonly columns: ReadonlyMap<string, StoredColumn>;
}

interface StoredColumn {
  readonly type: DataType;
  readonly from: number;
  readonly to: number;
}

const known = new LRUCache<string, Contents>({
  maxSize: 200_000,
  sizeCalculation: ({ groups }) => groups.reduce((sum, { columns }) => sum + columns.length, 1),
  ...forgetAfter(600_000),
});

async function fetchFooter(file: LocalFile): Promise<void> {
  const { size, fetch } = file;
  if (!fetch || size < TRAILER_SIZE || known.has(file.path)) return;
  const guess = Math.min(TAIL_BYTES.most, Math.max(TAIL_BYTES.least, Math.ceil(size / 100)));
  const tail = (length: number): ByteRange[] => [
    { offset: Math.max(0, size - length), length: Math.min(size, length) },
  ];
  await fetch(tail(size <= WHOLE_BYTES ? size : guess));
  const [trailer] = await readBytes(file, tail(TRAILER_SIZE));
  await fetch(tail(trailer!.readUInt32LE() + TRAILER_SIZE));
}

/** Gives the rows that have been fetched and may be read, if those are not all. */
export async function fetchColumns(
  file: LocalFile,
  fields: readonly Field[],
  wants: ReadHints['wants'],
): Promise<RowSpan | undefined> {
  if (!file.fetch) return undefined;
  await fetchFooter(file);
  const { groups, columns } = contentsOf(file);
  const stored = fields.map(({ name }) => columns.get(name));
  const isWanted = ({ columns: chunks, rowCount }: Contents['groups'][number]): boolean =>
    wants?.(
      stored.map((column, i) => column && boundsOf(chunks[column.from]?.chunk, column.type, fields[i]!.type)),
      rowCount,
    ) ?? true;
  const [first, last] = [groups.findIndex(isWanted), groups.findLastIndex(isWanted)];
  await file.fetch(rangesIn(file, { groups: groups.slice(Math.max(0, first), last + 1), columns }, fields));
  if (first === 0 && last === groups.length - 1) return undefined;
  const rowsBefore = (group: number): number => groups.slice(0, group).reduce((sum, { rowCount }) => sum + rowCount, 0);
  return first < 0 ? [0, -1] : [rowsBefore(first), rowsBefore(last + 1) - 1];
}

export async function rangesRead(file: LocalFile, fields: readonly Field[]): Promise<ByteRange[]> {
  await fetchFooter(file);
  return rangesIn(file, contentsOf(file), fields);
}

function rangesIn({ size }: LocalFile, { groups, columns }: Contents, fields: readonly Field[]): ByteRange[] {
  const read = fields.flatMap((field) => (columns.has(field.name) ? leavesRead(columns.get(field.name)!, field) : []));
  const chunks = groups.flatMap((group) => read.flatMap(({ from, to }) => group.columns.slice(from, to)));
  return chunks.flatMap(({ chunk }) => rangesOf(chunk, size));
}

/** Java adds up the bounds of the row groups, and passes over one that has a NaN. */
export async function boundsFloats(file: LocalFile, { name }: Field): Promise<boolean> {
  await fetchFooter(file);
  const { groups, columns } = contentsOf(file);
  const column = columns.get(name);
  if (!column) return false;
  return groups.every(({ columns: chunks, rowCount }) => {
    const { min, max, nullCount } = chunkStats([chunks[column.from]!.chunk], column.type);
    return nullCount === rowCount || [min, max].every((bound) => bound !== null && !Number.isNaN(bound));
  });
}

/** For a part of a variant, only some of the column's. The engine reads a list whole. */
function leavesRead(column: StoredColumn, { part }: Field): StoredColumn[] {
  if (!part) return [column];
  return partsRead(column.type, part.path).map(({ route }) => {
    let { type, from } = column;
    for (const position of route) {
      if (type.kind !== 'ROW') break;
      from += type.fields.slice(0, position).reduce((sum, field) => sum + leavesOf(field.type), 0);
      type = type.fields[position]!.type;
    }
    return { type, from, to: from + leavesOf(type) };
  });
}

function leavesOf(type: DataType): number {
  if (type.kind === 'ROW') return type.fields.reduce((sum, field) => sum + leavesOf(field.type), 0);
  return type.kind === 'ARRAY'
    ? leavesOf(type.element)
    : type.kind === 'MAP'
      ? leavesOf(type.key) + leavesOf(type.value)
      : 1;
}

function contentsOf({ path }: LocalFile): Contents {
  const cached = known.get(path);
  if (cached) return cached;
  const { schema, rowGroups } = readFooter(path, footerChunksCodec);
  const nodes = schemaColumns(schema, path);
  let to = 0;
  const columns = fieldsOf(nodes, types.timestamp(9)).map(({ name, type }) => {
    const from = to;
    to += leavesOf(type);
    return [name, { type, from, to }] as const;
  });
  const contents = { groups: rowGroups, columns: new Map(columns) };
  known.set(path, contents);
  return contents;
}

/** The engine also consults a bloom filter, and would take a hole for one that rules everything out. */
function rangesOf(
  { dataOffset, dictionaryOffset, size, bloomOffset, bloomSize }: LocatedChunk,
  fileSize: number,
): ByteRange[] {
  const within = (offset: number, length: number): ByteRange[] =>
    offset >= 0 && offset < fileSize ? [{ offset, length: Math.min(length, fileSize - offset) }] : [];
  return [
    ...within(dictionaryOffset ? Math.min(dictionaryOffset, dataOffset) : dataOffset, size),
    ...(bloomOffset ? within(bloomOffset, bloomSize ?? MOST_BLOOM_BYTES) : []),
  ];
}

/** Only where the stored bounds are values of the wanted type, whoever wrote them. Some writers leave NaN out. */
function boundsOf(chunk: LocatedChunk | undefined, stored: DataType, wanted: DataType): ColumnStats | undefined {
  if (!chunk || isNested(stored) || isFloating(stored) || chunk.type === Physical.int96) return undefined;
  const isSame =
    stored.kind === 'DECIMAL' && wanted.kind === 'DECIMAL'
      ? stored.scale === wanted.scale && chunk.type !== Physical.bytes
      : isTimestamp(stored) && isTimestamp(wanted)
        ? stored.precision === Math.max(3, Math.ceil(wanted.precision / 3) * 3)
        : (isText(stored) && isText(wanted)) || (stored.kind === wanted.kind && stored.kind !== 'TIME');
  try {
    return isSame ? chunkStats([chunk], wanted) : undefined;
  } catch {
    // A bound of the wrong length is no bound.
    return undefined;
  }
}
