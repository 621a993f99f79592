// The inner loops, in WebAssembly's text format, as JavaScript has no SIMD.

/** Arrays are passed as their `byteOffset` in the arena, and hold 32-bit floats unless they say otherwise. */
export interface Kernels {
  squaredDistance(a: number, b: number, dimension: number): number;
  product(a: number, b: number, dimension: number): number;
  /** From one point to each of `count` vectors that lie one after the other. */
  squaredDistances(point: number, vectors: number, count: number, dimension: number, out: number): void;
  products(point: number, vectors: number, count: number, dimension: number, out: number): void;
  /** The same for blocks of `LANES` vectors, each stored dimension by dimension, which suits short vectors too. */
  blockSquaredDistances(point: number, blocks: number, count: number, dimension: number, out: number): void;
  blockProducts(point: number, blocks: number, count: number, dimension: number, out: number): void;
  /** The position of the least of `count` numbers, a multiple of 4. */
  least(values: number, count: number): number;
  /**
   * For `width` vectors of bytes, stored dimension by dimension: the sums of `(point - step * code)²`. It writes a
   * multiple of `LANES` results.
   */
  codeSquaredDistances(
    point: number,
    steps: number,
    codes: number,
    width: number,
    dimension: number,
    out: number,
  ): void;
  /** Likewise, the sums of `point * step * code`. */
  codeProducts(point: number, steps: number, codes: number, width: number, dimension: number, out: number): void;
  /** Those two sums for one vector whose bytes lie together. They read to the next multiple of 4, where steps must be 0. */
  rowCodeSquaredDistance(point: number, steps: number, codes: number, dimension: number): number;
  rowCodeProduct(point: number, steps: number, codes: number, dimension: number): number;
}

export const LANES = 16;

/** One dimension's part of a sum. `shape` is `f32` or `f32x4`. */
type Term = (shape: string, a: string, b: string) => string;

const squaredDifference: Term = (shape, a, b) =>
  `(${shape}.mul (local.tee $${shape} (${shape}.sub ${a} ${b})) (local.get $${shape}))`;
const product: Term = (shape, a, b) => `(${shape}.mul ${a} ${b})`;

const get = (name: string): string => `(local.get $${name})`;
const int = (value: number): string => `(i32.const ${value})`;
const advance = (name: string, by: string): string => `(local.set $${name} (i32.add ${get(name)} ${by}))`;
const floatBytes = (count: string): string => `(i32.shl ${get(count)} ${int(2)})`;
const load = (address: string, quarter = 0): string => `(v128.load offset=${16 * quarter} ${get(address)})`;
const splat = (address: string): string => `(v128.load32_splat ${get(address)})`;
const quarters = (each: (quarter: number) => string): string => [0, 1, 2, 3].map(each).join(' ');
const accumulate = (quarter: number, term: string): string =>
  `(local.set $sum${quarter} (f32x4.add ${get(`sum${quarter}`)} ${term}))`;

/** Runs `body` and takes `step` from the counter, while that is at least `least`. */
const countDown = (counter: string, step: number, body: string, least = step): string => `
  (block (loop
    (br_if 1 (i32.lt_s ${get(counter)} ${int(least)}))
    ${body} ${advance(counter, int(-step))}
    (br 0)))`;

const CLEAR_SUMS = quarters((i) => `(local.set $sum${i} (v128.const i32x4 0 0 0 0))`);
const STORE_SUMS = `${quarters((i) => `(v128.store offset=${16 * i} ${get('out')} ${get(`sum${i}`)})`)} ${advance('out', int(64))}`;

const addTotal = (value: string): string => `(local.set $total (f32.add ${get('total')} ${value}))`;
const TOTAL = `
  ${accumulate(0, get('sum1'))} ${accumulate(2, get('sum3'))} ${accumulate(0, get('sum2'))}
  ${quarters((lane) => addTotal(`(f32x4.extract_lane ${lane} ${get('sum0')})`))}
  ${get('total')}`;

function define(name: keyof Kernels, parameters: string, result: string, body: string): string {
  const declare = (kind: string, type: string, names: string): string =>
    names.replace(/\w+/g, (each) => `(${kind} $${each} ${type})`);
  return `(func $${name} (export "${name}") ${declare('param', 'i32', parameters)} ${result && `(result ${result})`}
    ${declare('local', 'v128', 'sum0 sum1 sum2 sum3 f32x4 value scale low high')}
    ${declare('local', 'f32', 'f32 total')} ${declare('local', 'i32', 'left at step code')}
    ${body})`;
}

function pair(name: keyof Kernels, term: Term): string {
  const next = (bytes: number): string => advance('a', int(bytes)) + advance('b', int(bytes));
  const add = (quarter: number): string => accumulate(quarter, term('f32x4', load('a', quarter), load('b', quarter)));
  const body = `
    ${countDown('dimension', 16, quarters(add) + next(64))}
    ${countDown('dimension', 4, add(0) + next(16))}
    ${countDown('dimension', 1, addTotal(term('f32', `(f32.load ${get('a')})`, `(f32.load ${get('b')})`)) + next(4))}
    ${TOTAL}`;
  return define(name, 'a b dimension', 'f32', body);
}

function rows(name: keyof Kernels, each: keyof Kernels): string {
  const row = `
    (f32.store ${get('out')} (call $${each} ${get('point')} ${get('vectors')} ${get('dimension')}))
    ${advance('vectors', floatBytes('dimension'))} ${advance('out', int(4))}`;
  return define(name, 'point vectors count dimension out', '', countDown('count', 1, row));
}

/** Sums over all dimensions for `LANES` vectors at once. `$value` holds the point's coordinate. */
const sumLanes = (dimension: string): string => `
  ${CLEAR_SUMS} (local.set $left ${get('dimension')}) (local.set $at ${get('point')})
  ${countDown('left', 1, `(local.set $value ${splat('at')}) ${dimension} ${advance('at', int(4))}`)}
  ${STORE_SUMS}`;

function blocks(name: keyof Kernels, term: Term): string {
  const dimension =
    quarters((i) => accumulate(i, term('f32x4', get('value'), load('blocks', i)))) + advance('blocks', int(64));
  return define(name, 'point blocks count dimension out', '', countDown('count', 1, sumLanes(dimension)));
}

function codes(name: keyof Kernels, term: Term): string {
  const decoded = (quarter: number): string => {
    const words = `(i32x4.extend_${quarter % 2 ? 'high' : 'low'}_i16x8_u ${get(quarter < 2 ? 'low' : 'high')})`;
    return `(f32x4.mul (f32x4.convert_i32x4_s ${words}) ${get('scale')})`;
  };
  const dimension = `
    (local.set $scale ${splat('step')})
    (local.set $low (v128.load8x8_u ${get('code')})) (local.set $high (v128.load8x8_u offset=8 ${get('code')}))
    ${quarters((i) => accumulate(i, term('f32x4', get('value'), decoded(i))))}
    ${advance('step', int(4))} ${advance('code', get('stride'))}`;
  const lanes = `
    (local.set $step ${get('steps')}) (local.set $code ${get('codes')})
    ${sumLanes(dimension)} ${advance('codes', int(LANES))}`;
  const body = `(local $stride i32) (local.set $stride ${get('width')}) ${countDown('width', LANES, lanes, 1)}`;
  return define(name, 'point steps codes width dimension out', '', body);
}

function rowCode(name: keyof Kernels, term: Term): string {
  const add = (quarter: number): string => {
    const words = `(i32x4.extend_low_i16x8_u (i16x8.extend_low_i8x16_u (v128.load32_zero offset=${4 * quarter} ${get('codes')})))`;
    const decoded = `(f32x4.mul (f32x4.convert_i32x4_s ${words}) ${load('steps', quarter)})`;
    return accumulate(quarter, term('f32x4', load('point', quarter), decoded));
  };
  const next = (count: number): string =>
    advance('point', int(4 * count)) + advance('steps', int(4 * count)) + advance('codes', int(count));
  const body = `
    ${countDown('dimension', 16, quarters(add) + next(16))}
    ${countDown('dimension', 4, add(0) + next(4), 1)}
    ${TOTAL}`;
  return define(name, 'point steps codes dimension', 'f32', body);
}

/** Finds the least value in one pass and its position in another, so that neither has a branch to mispredict. */
function least(): string {
  const lower = (other: string): string => `(local.set $low (f32x4.pmin ${get('low')} ${other}))`;
  const body = `
    (local.set $low (v128.const f32x4 inf inf inf inf)) (local.set $at ${get('values')}) (local.set $left ${get('count')})
    ${countDown('left', 4, lower(load('at')) + advance('at', int(16)))}
    ${quarters((lane) => lower(`(f32x4.splat (f32x4.extract_lane ${lane} ${get('low')}))`))}
    ${countDown(
      'count',
      4,
      `(if (local.tee $code (i32x4.bitmask (f32x4.eq ${get('low')} ${load('values')})))
        (then (return (i32.add ${get('step')} (i32.ctz ${get('code')})))))
      ${advance('values', int(16))} ${advance('step', int(4))}`,
    )}
    ${int(0)}`;
  return define('least', 'values count', 'i32', body);
}

export const KERNELS_SOURCE = `(module
  (import "arena" "memory" (memory 1))
  ${pair('squaredDistance', squaredDifference)}
  ${pair('product', product)}
  ${rows('squaredDistances', 'squaredDistance')}
  ${rows('products', 'product')}
  ${blocks('blockSquaredDistances', squaredDifference)}
  ${blocks('blockProducts', product)}
  ${codes('codeSquaredDistances', squaredDifference)}
  ${codes('codeProducts', product)}
  ${rowCode('rowCodeSquaredDistance', squaredDifference)}
  ${rowCode('rowCodeProduct', product)}
  ${least()})`;
