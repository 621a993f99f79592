// Puts rows together from the files that hold their columns.

import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, allowedValues, isAlways, type Predicate, predicateSql, restrictTo } from '../../expr/predicate.ts';
import type { DataFile } from '../../format/manifest.ts';
import { isBlob, types } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { descriptorsOf } from '../blob/locate.ts';
import { rising } from '../merge/records.ts';
import { allFields, type PlacedFile, readFiles, unionAll, valueAt } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { endOf, holdersOf, partsOf, type Schemas, schemasOf } from './ranges.ts';
import { isTracking, rowIdColumn } from './row-ids.ts';

/** Longer lists cost the engine more to plan than they save. */
const MOST_LISTED_POSITIONS = 1000;

/** Fields of a range that come from the same files, which hold its rows one after another. */
interface Lane {
  readonly fields: number[];
  readonly files: readonly DataFile[];
}

interface Range {
  readonly placed: PlacedFile;
  readonly index: number;
  readonly lanes: readonly Lane[];
}

/** As `readFiles`, of ranges. A blob is given as its descriptor. */
export async function readRanges(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  fields: readonly number[],
  wanted: Predicate,
): Promise<string> {
  const schemas = await schemasOf(table, files);
  const blobs = fields.filter((position) => table.fields[position] && isBlob(table.fields[position].type));
  const others = fields.filter((position) => !blobs.includes(position));
  const stretches: Range[][] = [];
  let layout: string | undefined;
  for (const [index, placed] of files.entries()) {
    const lanes = lanesOf(table, placed, others, schemas);
    const own = lanes.map((lane) => lane.fields).join(';');
    if (own !== layout) stretches.push([]);
    stretches.at(-1)!.push({ placed, index, lanes });
    layout = own;
  }
  const [parts, descriptors] = await Promise.all([
    Promise.all(stretches.map((ranges) => readStretch(work, table, ranges, wanted))),
    Promise.all(blobs.map((position) => descriptorsOf(work, table, files, table.fields[position]!, schemas))),
  ]);
  const values = fields.map((position) =>
    blobs.includes(position) ? `${descriptors[blobs.indexOf(position)]} AS ${column(position)}` : column(position),
  );
  return `SELECT ${[...values, 'seq, kind, file, pos'].join(', ')} FROM (${unionAll(parts)})`;
}

/** The largest first: the engine streams that one, and holds the others. */
function lanesOf(table: Table, placed: PlacedFile, fields: readonly number[], schemas: Schemas): Lane[] {
  const lanes = new Map<DataFile, Lane>();
  const unstored: number[] = [];
  for (const position of fields) {
    const field = table.partitionKey.includes(position) ? undefined : table.fields[position];
    const holders = field && !isTracking(table, position) ? holdersOf(placed, field, schemas) : [];
    const [newest] = holders;
    if (!newest) unstored.push(position);
    else if (lanes.has(newest)) lanes.get(newest)!.fields.push(position);
    else lanes.set(newest, { fields: [position], files: tiles(placed.file, holders) });
  }
  const sizeOf = (lane: Lane): number => lane.files.reduce((sum, { size }) => sum + size, 0);
  const [first = { fields: [], files: [placed.file] }, ...rest] = [...lanes.values()].sort(
    (left, right) => sizeOf(right) - sizeOf(left),
  );
  return [{ ...first, fields: [...first.fields, ...unstored] }, ...rest];
}

/** The newest files that together hold each row of the range once, in order. */
function tiles(range: DataFile, holders: readonly DataFile[]): DataFile[] {
  const chosen: DataFile[] = [];
  for (const file of holders) {
    if (!chosen.some((other) => other.firstRowId! < endOf(file) && file.firstRowId! < endOf(other))) chosen.push(file);
  }
  if (chosen.reduce((sum, { rowCount }) => sum + rowCount, 0) !== range.rowCount)
    throw unsupported(`reading ${holders[0]!.name}, which replaces only a part of another file's rows,`, {
      remedy: 'compact the table with Paimon itself first',
    });
  return chosen.sort((left, right) => left.firstRowId! - right.firstRowId!);
}

async function readStretch(work: Work, table: Table, ranges: readonly Range[], wanted: Predicate): Promise<string> {
  const { lanes } = ranges[0]!;
  // Lanes are joined by position, so each must leave out the same rows.
  const shared = lanes.length > 1 ? ALWAYS : wanted;
  const onIds = restrictTo(wanted, [rowIdColumn(table)]);
  const queries = await Promise.all(lanes.map((_, i) => readLane(work, table, ranges, i, shared, onIds)));
  // Stretches are united by position.
  const values = rising(...lanes.map(({ fields }) => fields)).map((position) => `${column(position)}, `);
  const joined = queries.map((query, i) => `(${query}) AS lane${i}`).join(' POSITIONAL JOIN ');
  return `SELECT ${values.join('')}lane0.pos AS seq, 0::TINYINT AS kind, lane0.file, lane0.pos FROM ${joined}`;
}

/** With `file` and `pos` of the range. */
async function readLane(
  work: Work,
  table: Table,
  ranges: readonly Range[],
  lane: number,
  wanted: Predicate,
  onIds: Predicate,
): Promise<string> {
  const { fields } = ranges[0]!.lanes[lane]!;
  const pieces = ranges.flatMap(({ placed, index, lanes }) => {
    // A row is as new as the newest of its columns.
    const { maxSequence } = partsOf(placed)[0]!;
    const { bucket, group = 0 } = placed;
    return lanes[lane]!.files.map((file) => ({
      placed: { bucket, group, file: { ...file, maxSequence } },
      index,
      offset: BigInt(file.firstRowId! - placed.file.firstRowId!),
    }));
  });
  const files = pieces.map(({ placed }) => placed);
  const read = isAlways(onIds) ? fields : [...new Set([...fields, rowIdColumn(table)])];
  const records = await readFiles(work, table, files, read, wanted);
  const index = valueAt(
    'file',
    pieces.map((piece) => piece.index),
    types.int,
  );
  const offset = valueAt(
    'file',
    pieces.map((piece) => piece.offset),
    types.bigint,
  );
  const values = fields.map((position) => `${column(position)}, `).join('');
  return `SELECT ${values}${index} AS file, pos + ${offset} AS pos FROM (${records}) AS stored${idFilter(table, files, onIds)}`;
}

/** No id outside them matches. */
function boundsOf(onIds: Predicate): [least: number, most: number] {
  if (onIds.kind === 'and' && onIds.parts.length > 0)
    return onIds.parts.map(boundsOf).reduce(([a, b], [c, d]) => [Math.max(a, c), Math.min(b, d)]);
  const value = onIds.kind === 'compare' ? Number(onIds.value) : 0;
  const side = onIds.kind === 'compare' && onIds.operator !== '<>' ? onIds.operator[0] : undefined;
  return [side === '>' ? value : 0, side === '<' ? value : Number.MAX_SAFE_INTEGER];
}

function idFilter(table: Table, files: readonly PlacedFile[], onIds: Predicate): string {
  if (isAlways(onIds)) return '';
  const exact = predicateSql(onIds, table.typesOf(allFields(table)));
  const ids = allowedValues(onIds, rowIdColumn(table))?.map(Number);
  // Positions let the engine skip row groups, which ids do not.
  if (!ids || ids.length > MOST_LISTED_POSITIONS) {
    const firsts = files.map(({ file }) => file.firstRowId!);
    const [least, most] = boundsOf(onIds);
    const span = `${Math.max(0, least - firsts.reduce((a, b) => Math.max(a, b)))} AND ${Math.min(2 ** 32, most - firsts.reduce((a, b) => Math.min(a, b)))}`;
    return ` WHERE stored.pos BETWEEN ${span} AND ${exact}`;
  }
  const positions = files.flatMap(({ file }) =>
    ids.flatMap((id) => (id >= file.firstRowId! && id < endOf(file) ? id - file.firstRowId! : [])),
  );
  return ` WHERE stored.pos IN (${positions.length > 0 ? positions : -1}) AND ${exact}`;
}
