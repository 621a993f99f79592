// Parquet has a column for each scalar inside a type, and two levels for each entry to say where it belongs.
import type { DataType } from '../../types/data-type.ts';
import { childTypes } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { type Column, countPresent } from '../columns/column.ts';
import type { Chunk } from '../parquet/metadata.ts';
import { allDefined, type EncodedValues, encodeLevels, encodeValues } from './pages.ts';

export interface LeafChunk extends EncodedValues {
  /** With the NULLs and the empty lists. */
  readonly entries: number;
  readonly levels: readonly Uint8Array[];
  readonly statistics?: Chunk['statistics'];
}

/** The entries whose definition level is `depth` are the slots of the next column down. */
export interface Levels {
  readonly definition: Uint8Array;
  readonly repetition: Uint8Array | null;
  readonly depth: number;
  readonly lists: number;
}

/** Throws a plain error if the column contradicts itself, as one from a damaged file may. */
export function leafChunks(column: Column, type: DataType, length: number): LeafChunk[] {
  if (column.kind === 'list' || column.kind === 'row') {
    return nestedChunks(column, type, length, {
      definition: new Uint8Array(length),
      repetition: null,
      depth: 0,
      lists: 0,
    });
  }
  requireSlots(column, length);
  const levels = column.count === length ? [allDefined(length)] : encodeLevels(column.present!.subarray(0, length), 1);
  return [{ ...encodeValues(column, type), entries: length, levels }];
}

function requireSlots({ length, count, present }: Column, slots: number): void {
  if (length !== slots || countPresent(present, 0, length) !== count) throw new Error('columns differ in length');
}

function nestedChunks(column: Column, type: DataType, slots: number, above: Levels): LeafChunk[] {
  requireSlots(column, slots);
  const levels = defined(column.present, above);
  const children = (of: readonly Column[], length: number, below: Levels): LeafChunk[] =>
    childTypes(type).flatMap((child, i) => nestedChunks(of[i]!, child, length, below));
  if (column.kind === 'row') return children(column.children, column.count, levels);
  if (column.kind === 'list') {
    const [first] = column.children as [Column];
    if (type.kind !== 'ARRAY' && first.count < first.length)
      throw unsupported('a MAP with a NULL key', { remedy: 'give the key a value with COALESCE' });
    const { offsets, count } = column;
    if (offsets[0] !== 0 || offsets[count] !== first.length) throw new Error('lists do not match their elements');
    return children(column.children, first.length, repeated(offsets, first.length, levels));
  }
  const { definition, repetition, depth, lists } = levels;
  const encoded = [...(repetition ? encodeLevels(repetition, lists) : []), ...encodeLevels(definition, depth)];
  return [{ ...encodeValues(column, type), entries: definition.length, levels: encoded }];
}

export function defined(present: Uint8Array | null, above: Levels): Levels {
  const definition = above.definition.slice();
  for (let i = 0, slot = 0; i < definition.length; i++) {
    if (definition[i] === above.depth) definition[i]! += present ? present[slot++]! : 1;
  }
  return { ...above, definition, depth: above.depth + 1 };
}

export function repeated(offsets: Int32Array, elements: number, above: Levels): Levels {
  const lists = above.lists + 1;
  const definition = new Uint8Array(above.definition.length + elements).fill(above.depth + 1);
  const repetition = new Uint8Array(definition.length).fill(lists);
  let at = 0;
  for (let i = 0, list = 0; i < above.definition.length; i++) {
    const size = above.definition[i] === above.depth ? offsets[++list]! - offsets[list - 1]! : 0;
    if (size < 0) throw new Error('a list has a negative length');
    repetition[at] = above.repetition ? above.repetition[i]! : 0;
    if (size === 0) definition[at] = above.definition[i]!;
    at += size || 1;
  }
  return {
    definition: definition.subarray(0, at),
    repetition: repetition.subarray(0, at),
    depth: above.depth + 1,
    lists,
  };
}
