// From held records to files.
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { WrittenFile } from '../../files/file-format.ts';
import { HeldColumn } from '../../files/held/column.ts';
import type { Sorted } from '../../files/held/sort.ts';
import { RowKind } from '../../types/datum.ts';
import { groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import type { Batch } from './batch.ts';
import type { HeldRecords } from './held-records.ts';

/** Records in which a key may repeat. */
export interface Unmerged {
  /** Which of a key's records stands for them all, by `seq`. Undefined if they have to be merged. */
  readonly picks: 'first' | 'last' | undefined;
  /** A key of such a group is left out if it ends in a retraction. */
  dropsRetractions?(group: number): boolean;
}

/** Writes the records of the batch's groups. If a key repeats among those that are `unmerged`, one must be picked. */
export async function writeHeld(
  work: Work,
  table: Table,
  held: HeldRecords,
  batch: Batch,
  unmerged?: Unmerged,
): Promise<WrittenFile[]> {
  const { values, groups, sequence } = batch;
  const order = unmerged?.picks ? picked(held, unmerged.picks) : held.order;
  const writer = held.format.writer(work, {
    ...batch,
    columns: values.map((name) =>
      name === 'seq' && sequence !== undefined
        ? HeldColumn.repeating(sequence, held.memory, held.order.length)
        : held.columns.get(name)!,
    ),
    key: table.trimmedKey.map((position) => values.indexOf(column(position))),
  });
  const kinds = held.columns.get('kind')?.words;
  const numbers = held.columns.get(column(groupField(table)))?.words;
  const parts = numbers ? byGroup(order, numbers) : new Map([[groups[0]!, order]]);
  const files: WrittenFile[] = [];
  for (const group of groups) {
    const all = parts.get(group);
    const rows = all && unmerged?.dropsRetractions?.(group) ? all.filter((row) => !retracts(kinds![row]!)) : all;
    if (!rows?.length) continue;
    let start = 0;
    for (const file of await writer.write(rows)) {
      const own = rows.subarray(start, start + file.rowCount);
      files.push({ ...file, group, tally: kinds ? countRetractions(own, kinds) : 0 });
      start += file.rowCount;
    }
  }
  return files;
}

function picked({ order, repeats }: Sorted, picks: 'first' | 'last'): Int32Array {
  const shift = picks === 'last' ? 1 : 0;
  return repeats ? order.filter((_, place) => repeats[place + shift] !== 1) : order;
}

function byGroup(order: Int32Array, groups: Int32Array): Map<number, Int32Array> {
  const parts = new Map<number, Int32Array>();
  for (let start = 0, end = 0; start < order.length; start = end) {
    const group = groups[order[start]!]!;
    while (end < order.length && groups[order[end]!] === group) end++;
    parts.set(group, order.subarray(start, end));
  }
  return parts;
}

const retracts = (kind: number): boolean => kind === RowKind.updateBefore || kind === RowKind.delete;

function countRetractions(rows: Int32Array, kinds: Int32Array): number {
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (retracts(kinds[rows[i]!]!)) count++;
  return count;
}
