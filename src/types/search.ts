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
