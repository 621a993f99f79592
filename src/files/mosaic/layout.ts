// What readers and writers of buckets agree on.
import { childTypes, type DataType, isNested, types } from '../../types/data-type.ts';

export const Encoding = { plain: 0, constant: 1, dictionary: 2, allNull: 3 } as const;

/** The bits of an index into that many entries. */
export const indexWidth = (entries: number): number => (entries <= 1 ? 0 : 32 - Math.clz32(entries - 1));

/** A column of scalars in a bucket. An ARRAY or a MAP is stored as its lengths, and has more such columns for its parts. */
export interface Leaf {
  readonly type: DataType;
  /** The indexes of its elements, or of its keys and values. */
  readonly children: readonly number[];
}

/** The bucket's own columns first, and then their parts, depth first. */
export function leavesOf(columnTypes: readonly DataType[]): Leaf[] {
  const leaves: Leaf[] = new Array(columnTypes.length);
  const place = (type: DataType, index: number): number => {
    const children: number[] = [];
    leaves[index] = { type: isNested(type) ? types.int : type, children };
    for (const child of childTypes(type)) children.push(place(child, leaves.length));
    return index;
  };
  columnTypes.forEach(place);
  return leaves;
}
