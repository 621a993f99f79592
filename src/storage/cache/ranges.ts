import type { ByteRange } from '../file-store.ts';

export const endOf = ({ offset, length }: ByteRange): number => offset + length;

export const bytesIn = (ranges: readonly ByteRange[]): number => ranges.reduce((sum, { length }) => sum + length, 0);

/** In order, with those joined that overlap or lie at most `gap` apart. */
export function joined(ranges: readonly ByteRange[], gap: number): ByteRange[] {
  const result: ByteRange[] = [];
  for (const range of ranges.filter(({ length }) => length > 0).sort((left, right) => left.offset - right.offset)) {
    const last = result.at(-1);
    if (!last || range.offset > endOf(last) + gap) result.push(range);
    else result[result.length - 1] = { offset: last.offset, length: Math.max(endOf(last), endOf(range)) - last.offset };
  }
  return result;
}

/** What `held` leaves of `wanted`. Both are as `joined` gives them. */
export function without(wanted: readonly ByteRange[], held: readonly ByteRange[]): ByteRange[] {
  const missing: ByteRange[] = [];
  let next = 0;
  for (const range of wanted) {
    for (let offset = range.offset; offset < endOf(range); ) {
      while (next < held.length && endOf(held[next]!) <= offset) next++;
      const covered = held[next];
      const end = Math.min(endOf(range), covered?.offset ?? Number.POSITIVE_INFINITY);
      if (end > offset) missing.push({ offset, length: end - offset });
      offset = covered && covered.offset < endOf(range) ? endOf(covered) : end;
    }
  }
  return missing;
}

/** In equal pieces of at most `size`. */
export function split({ offset, length }: ByteRange, size: number): ByteRange[] {
  const count = Math.ceil(length / size);
  const boundary = (i: number): number => Math.floor((length * i) / count);
  return Array.from({ length: count }, (_, i) => ({
    offset: offset + boundary(i),
    length: boundary(i + 1) - boundary(i),
  }));
}
