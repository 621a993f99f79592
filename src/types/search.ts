/** The last index for which `order` is not positive, or -1. `order` must not fall as the index rises. */
export function lastNotAbove(length: number, order: (index: number) => number): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (order(middle) <= 0) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

type Named = readonly { readonly name: string }[];

/** An index costs about as much as this many searches. */
const SEARCHES_PER_INDEX = 64;
/** For each list its index, or until then the number of searches. */
const nameIndexes = new WeakMap<Named, Map<string, number[]> | number>();

/** Where a list that never changes has the name. Looking up each of 10,000 columns takes linear time in all. */
export function positionsOfName(list: Named, name: string): readonly number[] {
  const known = nameIndexes.get(list) ?? 0;
  if (typeof known !== 'number') return known.get(name) ?? [];
  nameIndexes.set(list, known < SEARCHES_PER_INDEX ? known + 1 : indexOfNames(list));
  const positions: number[] = [];
  for (let position = 0; position < list.length; position++)
    if (list[position]!.name === name) positions.push(position);
  return positions;
}

function indexOfNames(list: Named): Map<string, number[]> {
  const index = new Map<string, number[]>();
  for (const [position, { name }] of list.entries()) {
    if (index.get(name)?.push(position) === undefined) index.set(name, [position]);
  }
  return index;
}
