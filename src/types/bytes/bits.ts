/** Packs values of up to 24 bits each, lowest bit first, and pads them with zeros to `count` values. */
export function packBits(values: Uint8Array | Int32Array, width: number, count = values.length): Uint8Array {
  const packed = new Uint8Array(Math.ceil((count * width) / 8));
  let pending = 0;
  let bits = 0;
  let at = 0;
  for (let i = 0; i < values.length; i++) {
    pending |= values[i]! << bits;
    for (bits += width; bits >= 8; bits -= 8) {
      packed[at++] = pending;
      pending >>= 8;
    }
  }
  if (bits > 0) packed[at] = pending;
  return packed;
}

/** `count` of the values that `packBits` packed, from the one at `first` on. */
export function unpackBits(packed: Uint8Array, width: number, first: number, count: number): Int32Array {
  const values = new Int32Array(count);
  const mask = (1 << width) - 1;
  let at = Math.floor((first * width) / 8);
  let bits = -((first * width) % 8);
  let pending = 0;
  for (let i = 0; i < count && width > 0; i++) {
    for (; bits < width; bits += 8) pending |= bits < 0 ? packed[at++]! >> -bits : packed[at++]! << bits;
    values[i] = pending & mask;
    pending >>>= width;
    bits -= width;
  }
  return values;
}
