// Small files are sorted and encoded on this thread, from one plain query in place of several intricate ones.
import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { HeldFormat, WriteRequest, WrittenFile } from '../../files/file-format.ts';
import type { HeldColumn } from '../../files/held/column.ts';
import { type HeldRows, withHeldRows } from '../../files/held/hold.ts';
import { type Sorted, sortRows } from '../../files/held/sort.ts';
import { type DataType, isFloating, isNested, types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';

/** Per row the engine is somewhat faster, and has all threads. What it is slow at is starting a query and a file. */
const MOST_ROWS_PER_FILE = 30_000;
/** A sort holds the thread. */
const MOST_ROWS = 8_000_000;

/** Records in which a key may repeat. */
export interface Unmerged {
  /** Which of a key's records stands for them all, by `seq`. Undefined if they have to be merged. */
  readonly picks: 'first' | 'last' | undefined;
  /** A key of such a group is left out if it ends in a retraction. */
  dropsRetractions?(group: number): boolean;
}

/** What one query writes. */
export interface Batch extends Pick<WriteRequest, 'fields' | 'folder' | 'targetSize' | 'options'> {
  /** Over the records, one for each field. */
  readonly values: readonly string[];
  readonly groups: readonly number[];
  /** An estimate. */
  readonly rowCount: number;
  /** What orders the records of one key, or those of one group in an append table. */
  readonly tieBreak: 'seq' | 'kind' | undefined;
}

export function mayHold(table: Table, { rowCount, groups }: Batch): boolean {
  const isSortable = (type: DataType): boolean => !isFloating(type) && !isNested(type);
  const most = Math.min(MOST_ROWS, groups.length * MOST_ROWS_PER_FILE);
  return rowCount <= most && table.typesOf(table.trimmedKey).every(isSortable);
}

/** Writes nothing if the records are too large, or if they are `unmerged` and some need merging. */
export async function writeHeld(
  work: Work,
  table: Table,
  format: HeldFormat,
  batch: Batch,
  records: string,
  unmerged?: Unmerged,
): Promise<WrittenFile[] | 'tooLarge' | 'repeats'> {
  const { fields, values, groups } = batch;
  const group = groups.length > 1 ? column(groupField(table)) : undefined;
  const keepsArrival = !group && table.primaryKey.length === 0;
  const tieBreak = unmerged ? unmerged.picks && 'seq' : keepsArrival ? undefined : batch.tieBreak;
  const wanted = new Map(values.map((value, i) => [value, format.stored(value, fields[i]!.type)]));
  if (group) wanted.set(group, { sql: group, type: types.int });
  if (tieBreak === 'seq') wanted.set('seq', { sql: 'seq', type: types.bigint });
  const stored = [...wanted.values()];
  const relation = {
    sql: `SELECT ${selectList(stored.map(({ sql }) => sql))} FROM (${records})`,
    types: stored.map(({ type }) => type),
  };
  const write = async (loaded: HeldRows): Promise<WrittenFile[] | 'repeats'> => {
    const held = new Map([...wanted.keys()].map((value, i) => [value, loaded.columns[i]!]));
    const named = (...names: (string | undefined)[]): HeldColumn[] =>
      names.flatMap((name) => (name ? held.get(name)! : []));
    const key = table.trimmedKey.map(column);
    const sorted = sortRows(loaded, named(group, ...key), named(tieBreak));
    if (unmerged && !unmerged.picks && sorted.repeats) return 'repeats';
    const order = unmerged?.picks ? picked(sorted, unmerged.picks) : sorted.order;
    const writer = format.writer(work, {
      ...batch,
      columns: named(...values),
      key: key.map((name) => values.indexOf(name)),
    });
    const kinds = held.get('kind')?.words;
    const files: WrittenFile[] = [];
    for (const [number, all] of group ? byGroup(order, held.get(group)!.words) : [[groups[0]!, order] as const]) {
      const rows = unmerged?.dropsRetractions?.(number) ? withoutRetractions(all, kinds!) : all;
      let start = 0;
      for (const file of rows.length > 0 ? await writer.write(rows) : []) {
        const own = rows.subarray(start, start + file.rowCount);
        files.push({ ...file, group: number, tally: kinds ? countRetractions(own, kinds) : 0 });
        start += file.rowCount;
      }
    }
    return files;
  };
  return (await withHeldRows(work, relation, batch.rowCount, write)) ?? 'tooLarge';
}

function picked({ order, repeats }: Sorted, picks: 'first' | 'last'): Int32Array {
  if (!repeats) return order;
  let count = 0;
  for (let i = 0; i < order.length; i++) {
    if (repeats[i] === 0) order[count++] = order[i]!;
    else if (picks === 'last') order[count - 1] = order[i]!;
  }
  return order.subarray(0, count);
}

function byGroup(order: Int32Array, groups: Int32Array): [group: number, rows: Int32Array][] {
  const parts: [number, Int32Array][] = [];
  for (let start = 0, end = 0; start < order.length; start = end) {
    const group = groups[order[start]!]!;
    while (end < order.length && groups[order[end]!] === group) end++;
    parts.push([group, order.subarray(start, end)]);
  }
  return parts;
}

const retracts = (kind: number): boolean => kind === RowKind.updateBefore || kind === RowKind.delete;

function withoutRetractions(rows: Int32Array, kinds: Int32Array): Int32Array {
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (!retracts(kinds[rows[i]!]!)) rows[count++] = rows[i]!;
  return rows.subarray(0, count);
}

function countRetractions(rows: Int32Array, kinds: Int32Array): number {
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (retracts(kinds[rows[i]!]!)) count++;
  return count;
}
