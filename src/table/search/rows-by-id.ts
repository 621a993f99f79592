// The values of a few rows, without the engine, which would decode a row group for each. A column that searches keep
// asking for gets a disposable copy in which any row costs one small read.
import { LRUCache } from 'lru-cache';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { type DataType, isNumeric, isText, isTimestamp } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import { lastNotAbove } from '../../types/search.ts';
import { type PlacedFile, readRecords, rowCountOf } from '../scan/records.ts';
import { RowBlocks } from '../scan/row-blocks.ts';
import type { Table } from '../table.ts';
import { isTracking, rowIdColumn } from '../tracking/row-ids.ts';
import { IDLE_TIME, roomFor } from './cache.ts';
import { columnKey, loadPiece, piecesOf, sized, vectorAt } from './exact.ts';
import { holdsFloats } from './shards.ts';
import { rangeWith, type VectorColumn } from './vectors.ts';

const BLOCK_ROWS = 8;
/** A copy costs about this many reads through the engine, so it is made once as many have been spent. */
const READS_PER_COPY = 3;

const copies = new LRUCache<string, RowBlocks>({
  max: 512,
  maxSize: 16 * 2 ** 30,
  sizeCalculation: (blocks) => blocks.size + 1,
  ...forgetAfter(IDLE_TIME),
  dispose: (blocks) => blocks.close(),
});
const reads = new LRUCache<string, number>({ max: 10_000, ...forgetAfter(IDLE_TIME) });

const isPlain = (type: DataType): boolean =>
  isNumeric(type) || isText(type) || isTimestamp(type) || ['BOOLEAN', 'DATE', 'TIME'].includes(type.kind);

type Searched = VectorColumn & { readonly dimension: number };

/** One array for each column; undefined if the engine should read them. `ranges` rise, and hold all the ids. */
export async function valuesAt(
  work: Work,
  searched: Searched,
  ranges: readonly PlacedFile[],
  columns: readonly number[],
  ids: readonly number[],
): Promise<Datum[][] | undefined> {
  const { table } = searched;
  const isWithinReach = (position: number): boolean => {
    const { type } = table.fields[position]!;
    if (position !== searched.position)
      return position === rowIdColumn(table) || (isPlain(type) && !isTracking(table, position));
    // The vectors share the cache with the index, which may be as large.
    return holdsFloats(type) && 2 * 4 * searched.dimension * rowCountOf(ranges) <= roomFor(work);
  };
  if (!columns.every(isWithinReach)) return undefined;
  const values: (Datum[] | undefined)[] = [];
  for (const position of columns) {
    if (position === rowIdColumn(table)) values.push(ids.map(BigInt));
    else if (position === searched.position) values.push(await vectorsAt(work, searched, ranges, ids));
    else values.push(await copiedAt(work, table, ranges, position, ids));
  }
  return values.every((each) => each !== undefined) ? values : undefined;
}

async function vectorsAt(
  work: Work,
  source: Searched,
  ranges: readonly PlacedFile[],
  ids: readonly number[],
): Promise<Datum[] | undefined> {
  const { dimension } = source;
  const pieces = sized(work, piecesOf(ranges), dimension);
  const vectors: Datum[] = [];
  for (const id of ids) {
    const piece = pieces[lastNotAbove(pieces.length, (i) => pieces[i]!.start - id)]!;
    const vector = vectorAt(await loadPiece(work, source, piece, 'l2', dimension), id - piece.start);
    if (!vector) return undefined;
    vectors.push([...vector]);
  }
  return vectors;
}

async function copiedAt(
  work: Work,
  table: Table,
  ranges: readonly PlacedFile[],
  position: number,
  ids: readonly number[],
): Promise<Datum[] | undefined> {
  const values = new Array<Datum>(ids.length);
  const holders = ids.map((id) => rangeWith(ranges, id));
  let isWhole = true;
  for (const range of new Set(holders)) {
    const key = await columnKey({ table, position }, range);
    if (!copies.has(key)) await noteRead(work, table, range, position, key);
    const blocks = copies.get(key);
    isWhole &&= blocks !== undefined;
    ids.forEach((id, i) => {
      const row = id - range.file.firstRowId!;
      if (blocks && holders[i] === range)
        values[i] = blocks.decode(blocks.read(Math.floor(row / BLOCK_ROWS)), row % BLOCK_ROWS)[0]!;
    });
  }
  return isWhole ? values : undefined;
}

async function noteRead(work: Work, table: Table, range: PlacedFile, position: number, key: string): Promise<void> {
  const count = (reads.get(key) ?? 0) + 1;
  reads.set(key, count > READS_PER_COPY ? 0 : count);
  if (count <= READS_PER_COPY) return;
  const records = await readRecords(work, table, [{ ...range, deleted: undefined }], [position]);
  const rows = { sql: `SELECT ${column(position)} FROM (${records})`, types: table.typesOf([position]) };
  copies.set(key, await RowBlocks.write(work, rows, BLOCK_ROWS, () => () => undefined));
}
