// From runs of pages, which leave room for NULLs, to columns, which do not.
import { childTypes, type DataType, isBinary } from '../../types/data-type.ts';
import { lastNotAbove } from '../../types/search.ts';
import { type Column, columnKind, countPresent, nullColumn } from '../columns/column.ts';
import { takeSlots } from '../columns/reshape.ts';
import type { Page, Presence, StringRun } from './page.ts';
import type { StoredColumn } from './resolve.ts';
import { bitsOf, wordsOf } from './types.ts';

/** The elements that the lists of one batch may have. NULLs take no bytes, so a small file could claim any number. */
const MAX_SLOTS = 2 ** 27;

/** The column's slots from `start` to `end`. */
export async function readSlots(
  stored: StoredColumn | undefined,
  type: DataType,
  start: number,
  end: number,
): Promise<Column> {
  const length = end - start;
  if (length > MAX_SLOTS) throw new Error(`it claims lists of ${length} elements`);
  if (!stored || length === 0) return nullColumn(type, length);
  const { pages, logicalType, children } = stored;
  const full = { length, count: length, present: null };
  const presence = new Uint8Array(length).fill(1);
  /** Gives what `read` gives for each page's part of the slots, and notes which of them are NULL. */
  const runs = async <Run extends { present: Presence }>(
    read: (page: Page, from: number, to: number) => Promise<Run>,
  ): Promise<Run[]> => {
    const all: Run[] = [];
    for (let at = start; at < end; ) {
      const page = pages[lastNotAbove(pages.length, (i) => pages[i]!.start - at)]!;
      const run = await read(page, at - page.start, Math.min(end, page.end) - page.start);
      if (run.present) presence.set(run.present, at - start);
      all.push(run);
      at = page.end;
    }
    return all;
  };
  const inner = async (from: number, to: number): Promise<Column[]> => {
    const columns: Column[] = [];
    for (const [i, child] of childTypes(type).entries()) columns.push(await readSlots(children[i], child, from, to));
    return columns;
  };

  switch (columnKind(type)) {
    case 'fixed': {
      const raw = joined((await runs((page, from, to) => page.fixed(bitsOf(type), from, to))).map((run) => run.raw));
      const slots = presentSlots(presence);
      const words = wordsOf(raw, slots, logicalType, type);
      return { kind: 'fixed', words, ...(slots ? { length, count: slots.length, present: presence } : full) };
    }
    case 'bytes': {
      const width = isBinary(type) && Number(/^fixed_size_binary:(\d+)$/.exec(logicalType)?.[1]);
      const strings = await runs((page, from, to) =>
        width ? sameWidth(page, width, from, to) : page.strings(from, to),
      );
      const bytes = joined(strings.map((run) => run.bytes));
      return withNulls({ kind: 'bytes', ...full, offsets: joinedOffsets(strings, length), bytes }, type, presence);
    }
    case 'list': {
      const lists = await runs((page, from, to) => page.lists(from, to));
      const [{ first }, offsets] = [lists[0]!, joinedOffsets(lists, length)];
      return withNulls(
        { kind: 'list', ...full, offsets, children: await inner(first, first + offsets[length]!) },
        type,
        presence,
      );
    }
    case 'row':
      await runs(async (page, from, to) => ({ present: await page.rows(from, to) }));
      return withNulls({ kind: 'row', ...full, children: await inner(start, end) }, type, presence);
  }
}

async function sameWidth(page: Page, width: number, from: number, to: number): Promise<StringRun> {
  const { present, raw } = await page.fixed(width * 8, from, to);
  return { present, bytes: raw, offsets: new Int32Array(to - from + 1).map((_, slot) => slot * width) };
}

/** In memory of its own, which is aligned for any typed array. */
function joined(parts: readonly Uint8Array[]): Uint8Array {
  return parts.length === 1 ? parts[0]! : new Uint8Array(Buffer.concat(parts));
}

function joinedOffsets(runs: readonly { readonly offsets: Int32Array }[], length: number): Int32Array {
  if (runs.length === 1) return runs[0]!.offsets;
  const all = new Int32Array(length + 1);
  let at = 0;
  for (const { offsets } of runs) {
    const base = all[at]!;
    if (base + offsets.at(-1)! >= 2 ** 31) throw new Error('the values of one batch pass 2 GB');
    for (let i = 1; i < offsets.length; i++) all[++at] = base + offsets[i]!;
  }
  return all;
}

/** Undefined if all are. */
function presentSlots(present: Uint8Array): Int32Array | undefined {
  if (!present.includes(0)) return undefined;
  const slots = new Int32Array(countPresent(present, 0, present.length));
  for (let slot = 0, i = 0; i < slots.length; slot++) if (present[slot]) slots[i++] = slot;
  return slots;
}

/** Drops what a column without NULLs holds in the slots that are to be NULL. */
function withNulls(column: Column, type: DataType, present: Uint8Array): Column {
  const slots = presentSlots(present);
  return slots ? { ...takeSlots(column, type, slots), length: present.length, present } : column;
}
