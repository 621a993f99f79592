// Parquet stores nested values as flat columns of scalars, with two levels for each entry that tell where it belongs.
import type { Column, Selection } from '../../buffer/column.ts';

/** The entries of one column of scalars. */
export interface Leaf {
  readonly column: Column;
  /** The ids of the entries that have a value. */
  readonly ids: Int32Array;
  readonly count: number;
  /** How far down each entry is defined; absent if all have a value. */
  readonly definitions: Uint8Array | undefined;
  readonly maxDefinition: number;
  /** The list that each entry continues, with 0 for a new row; absent outside lists. */
  readonly repetitions: Uint8Array | undefined;
  readonly maxRepetition: number;
}

/** As a leaf, but with an id for every entry, which is -1 where there is no value. */
type Entries = Omit<Leaf, 'column' | 'count'>;

export function shred({ column, ids }: Selection): Leaf[] {
  const rows = { ids, definitions: undefined, maxDefinition: 0, repetitions: undefined, maxRepetition: 0 };
  return leavesOf(column, withinOptional(column, rows));
}

function leavesOf(column: Column, entries: Entries): Leaf[] {
  const { type, children } = column;
  if (children.length === 0) {
    const ids = entries.definitions ? entries.ids.filter((id) => id >= 0) : entries.ids;
    return [{ ...entries, column, ids, count: entries.ids.length }];
  }
  if (type.kind === 'ROW') return children.flatMap((child) => leavesOf(child, withinOptional(child, entries)));
  const elements = withinLists(column, entries);
  if (type.kind === 'ARRAY') return leavesOf(children[0]!, withinOptional(children[0]!, elements));
  const [keys, values] = children[0]!.children as [Column, Column];
  return [...leavesOf(keys, elements), ...leavesOf(values, withinOptional(values, elements))];
}

function withinOptional(column: Column, entries: Entries): Entries {
  const maxDefinition = entries.maxDefinition + 1;
  if (!entries.definitions && !column.mayHaveNulls) return { ...entries, maxDefinition };
  const ids = entries.ids.slice();
  const definitions = entries.definitions?.slice() ?? new Uint8Array(ids.length).fill(entries.maxDefinition);
  for (let i = 0; i < ids.length; i++) {
    if (ids[i]! < 0 || column.isNull(ids[i]!)) ids[i] = -1;
    else definitions[i] = maxDefinition;
  }
  return { ...entries, ids, definitions, maxDefinition };
}

/** A list that is absent or empty keeps one entry. */
function withinLists({ values: spans }: Column, lists: Entries): Entries {
  const lengthOf = (id: number): number => (id < 0 ? 0 : spans.word(id, 1));
  const count = lists.ids.reduce((sum, id) => sum + Math.max(1, lengthOf(id)), 0);
  const [maxDefinition, maxRepetition] = [lists.maxDefinition + 1, lists.maxRepetition + 1];
  const ids = new Int32Array(count).fill(-1);
  const definitions = new Uint8Array(count).fill(maxDefinition);
  const repetitions = new Uint8Array(count).fill(maxRepetition);
  for (let i = 0, at = 0; i < lists.ids.length; i++) {
    const length = lengthOf(lists.ids[i]!);
    repetitions[at] = lists.repetitions?.[i] ?? 0;
    if (length === 0) definitions[at++] = lists.definitions?.[i] ?? lists.maxDefinition;
    for (let element = 0; element < length; element++) ids[at++] = spans.word(lists.ids[i]!, 0) + element;
  }
  return { ids, definitions, maxDefinition, repetitions, maxRepetition };
}
