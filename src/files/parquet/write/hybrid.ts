// Parquet's mix of repeated and bit-packed runs, in which levels and dictionary indexes are stored.

/** A shorter repetition takes less room packed. */
const LEAST_REPEATS = 16;
const GROUP = 8;

export const bitWidthOf = (largest: number): number => Math.max(1, 32 - Math.clz32(largest));

/** Enough room for `count` values of up to 16 bits. */
export const maxHybridLength = (count: number, bitWidth: number): number =>
  Math.ceil((count * (bitWidth + 2)) / 8) + 32;

/** Returns the offset after the last run. */
export function writeHybrid(
  values: Uint8Array | Uint16Array,
  bitWidth: number,
  target: Uint8Array,
  offset: number,
): number {
  let at = offset;
  let packedFrom = 0;
  // Only the last packed run may be padded, so a repeated run starts a whole number of groups after the one before.
  for (let start = 0; start < values.length; ) {
    let end = start + 1;
    while (end < values.length && values[end] === values[start]) end++;
    if (end - start < LEAST_REPEATS) {
      start += GROUP;
      continue;
    }
    at = writePacked(values, packedFrom, start, bitWidth, target, at);
    at = writeRepeated(values[start]!, end - start, bitWidth, target, at);
    packedFrom = start = end;
  }
  return writePacked(values, packedFrom, values.length, bitWidth, target, at);
}

export function writeRepeated(
  value: number,
  count: number,
  bitWidth: number,
  target: Uint8Array,
  offset: number,
): number {
  let at = writeVarint(count * 2, target, offset);
  for (let shift = 0; shift < bitWidth; shift += 8) target[at++] = value >>> shift;
  return at;
}

function writePacked(
  values: Uint8Array | Uint16Array,
  start: number,
  end: number,
  bitWidth: number,
  target: Uint8Array,
  offset: number,
): number {
  if (start === end) return offset;
  const groups = Math.ceil((end - start) / GROUP);
  let at = writeVarint(groups * 2 + 1, target, offset);
  const last = at + groups * bitWidth;
  let pending = 0;
  let bits = 0;
  for (let i = start; i < end; i++) {
    pending |= values[i]! << bits;
    bits += bitWidth;
    if (bits < 16) continue;
    target[at++] = pending;
    target[at++] = pending >>> 8;
    pending >>>= 16;
    bits -= 16;
  }
  for (; at < last; pending >>>= 8) target[at++] = pending;
  return last;
}

function writeVarint(value: number, target: Uint8Array, offset: number): number {
  let at = offset;
  let rest = value;
  for (; rest >= 0x80; rest >>>= 7) target[at++] = rest | 0x80;
  target[at] = rest;
  return at + 1;
}
