// IEEE 754's 16-bit floats, for which Node 20 has no array.

/** Larger numbers round to infinity. */
export const HALF_LIMIT = 65_520;

/** By bit pattern. */
export const HALF_VALUES = Float32Array.from({ length: 2 ** 16 }, (_, bits) => {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const special = fraction === 0 ? Number.POSITIVE_INFINITY : Number.NaN;
  const size =
    exponent === 31 ? special : exponent === 0 ? fraction / 2 ** 24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits >> 15 ? -size : size;
});

/** The nearest of each, and of two the even one. All must be below `HALF_LIMIT` in size. */
export function toHalves(values: Float32Array): Uint16Array {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < words.length; i++) {
    const size = words[i]! & 0x7fff_ffff;
    // Below 2^-14 the steps are 2^-24, as they are among the floats from 0.5 on.
    const bits =
      size < 0x3880_0000
        ? (Math.fround(Math.abs(values[i]!) + 0.5) - 0.5) * 2 ** 24
        : (size - 0x3800_0000 + 0xfff + ((size >> 13) & 1)) >> 13;
    halves[i] = ((words[i]! >> 16) & 0x8000) | bits;
  }
  return halves;
}
