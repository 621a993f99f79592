// Takes some rows of a held column apart into Parquet's columns of scalars.
import { spannedSlots } from '../../columns/reshape.ts';
import type { HeldColumn } from '../../held/column.ts';
import { defined, type Levels, repeated } from '../../spool/levels.ts';

export interface LeafRows {
  readonly column: HeldColumn;
  /** Those with a value. */
  readonly slots: Int32Array;
  /** Null for a top-level column in which no row is NULL. */
  readonly levels: Levels | null;
}

export function leavesOf(column: HeldColumn, rows: Int32Array): LeafRows[] {
  if (column.children.length > 0)
    return descend(column, rows, { definition: new Uint8Array(rows.length), repetition: null, depth: 0, lists: 0 });
  const { present, slots } = withValues(column, rows);
  return [{ column, slots, levels: present && { definition: present, repetition: null, depth: 1, lists: 0 } }];
}

function descend(column: HeldColumn, all: Int32Array, above: Levels, isMapKey = false): LeafRows[] {
  const { present, slots } = withValues(column, all);
  const levels = isMapKey ? above : defined(present, above);
  if (column.kind === 'row') return column.children.flatMap((child) => descend(child, slots, levels));
  if (column.kind !== 'list') return [{ column, slots, levels }];
  const starts = new Int32Array(slots.length);
  const offsets = new Int32Array(slots.length + 1);
  for (let i = 0; i < slots.length; i++) {
    starts[i] = column.words[slots[i]! * 2]!;
    offsets[i + 1] = offsets[i]! + column.words[slots[i]! * 2 + 1]!;
  }
  const [elements, below] = [spannedSlots(starts, offsets), repeated(offsets, offsets.at(-1)!, levels)];
  return column.children.flatMap((child, i) => descend(child, elements, below, i === 0 && column.children.length > 1));
}

function withValues({ absent }: HeldColumn, all: Int32Array): { present: Uint8Array | null; slots: Int32Array } {
  if (!absent) return { present: null, slots: all };
  const present = new Uint8Array(all.length);
  const slots = new Int32Array(all.length);
  let count = 0;
  for (let i = 0; i < all.length; i++) {
    const has = 1 - absent[all[i]!]!;
    present[i] = has;
    slots[count] = all[i]!;
    count += has;
  }
  return count === all.length ? { present: null, slots: all } : { present, slots: slots.subarray(0, count) };
}
