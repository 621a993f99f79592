import { isFloating } from '../../../types/data-type.ts';
import type { ByteStrings } from '../../buffer/byte-strings.ts';
import type { Column } from '../../buffer/column.ts';

/** Two values, each in a buffer of its own. */
export interface Bounds {
  readonly min: Int32Array;
  readonly max: Int32Array;
}

/** The lowest and highest of some values of a column. Undefined if there are none, or one is NaN. */
export function boundsOf({ type, strings, values: { width } }: Column, words: Int32Array): Bounds | undefined {
  if (words.length === 0) return undefined;
  if (isFloating(type)) return floatBounds(width === 1 ? Float32Array : Float64Array, words);
  const [min, max] = strings
    ? stringExtremes(strings, words)
    : width === 2
      ? longExtremes(words)
      : integerExtremes(words, width);
  return { min: words.slice(min, min + width), max: words.slice(max, max + width) };
}

function floatBounds(floats: Float32ArrayConstructor | Float64ArrayConstructor, words: Int32Array): Bounds | undefined {
  const values = new floats(words.buffer as ArrayBuffer, words.byteOffset, words.byteLength / floats.BYTES_PER_ELEMENT);
  let [min, max] = [values[0]!, values[0]!];
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    if (value < min) min = value;
    else if (value > max) max = value;
    else if (Number.isNaN(value)) return undefined;
  }
  // Java tells the two zeros apart, and the comparisons above do not.
  const asWords = (value: number): Int32Array => new Int32Array(floats.of(value).buffer);
  return { min: asWords(min === 0 ? -0 : min), max: asWords(max === 0 ? 0 : max) };
}

/** The offsets in `words` of the lowest and the highest. */
function longExtremes(words: Int32Array): [number, number] {
  const longs = new BigInt64Array(words.buffer, words.byteOffset, words.length / 2);
  let min = 0;
  let max = 0;
  for (let i = 1; i < longs.length; i++) {
    if (longs[i]! > longs[max]!) max = i;
    else if (longs[i]! < longs[min]!) min = i;
  }
  return [min * 2, max * 2];
}

function integerExtremes(words: Int32Array, width: number): [number, number] {
  const top = width - 1;
  const isLess = (left: number, right: number): boolean => {
    if (words[left + top] !== words[right + top]) return words[left + top]! < words[right + top]!;
    let word = top - 1;
    while (word > 0 && words[left + word] === words[right + word]) word--;
    return word >= 0 && words[left + word]! >>> 0 < words[right + word]! >>> 0;
  };
  let [min, max] = [0, 0];
  for (let at = width; at < words.length; at += width) {
    if (isLess(max, at)) max = at;
    else if (isLess(at, min)) min = at;
  }
  return [min, max];
}

function stringExtremes(strings: ByteStrings, addresses: Int32Array): [number, number] {
  let [min, max] = [0, 0];
  // The first four bytes settle most comparisons.
  let low = strings.orderWord(addresses[0]!, 0);
  let high = low;
  for (let at = 1; at < addresses.length; at++) {
    const first = strings.orderWord(addresses[at]!, 0);
    if (first >= high && strings.compare(addresses[at]!, addresses[max]!) > 0) [max, high] = [at, first];
    else if (first <= low && strings.compare(addresses[at]!, addresses[min]!) < 0) [min, low] = [at, first];
  }
  return [min, max];
}
