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

const nameIndexes = new WeakMap<Named, Map<string, number[]>>();

/** Where a list that never changes has the name. Looking up each of 10,000 columns takes linear time in all. */
export function positionsOfName(list: Named, name: string): readonly number[] {
  let index = nameIndexes.get(list);
  if (!index) {
    index = new Map();
    for (const [position, item] of list.entries()) {
      if (index.get(item.name)?.push(position) === undefined) index.set(item.name, [position]);
    }
    nameIndexes.set(list, index);
  }
  return index.get(name) ?? [];
}
