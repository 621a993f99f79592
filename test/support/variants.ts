import fc from 'fast-check';

/** JSON whose numbers are held as their text, in the one spelling that a VARIANT gives back. */
class Numeral {
  constructor(readonly text: string) {}
}

const digits = (most) => fc.bigInt({ min: -(10n ** BigInt(most)) + 1n, max: 10n ** BigInt(most) - 1n });
const EDGES = [7, 15, 31, 53, 63].flatMap((bits) =>
  [-1n, 0n, 1n].flatMap((by) => [1n, -1n].map((sign) => sign * 2n ** BigInt(bits) + by)),
);

const numeral = fc
  .oneof(
    fc.integer({ min: -300, max: 300 }).map(String),
    fc.constantFrom(...EDGES).map(String),
    digits(38).map(String),
    fc
      .tuple(fc.oneof(digits(3), digits(18)), fc.stringMatching(/^\d{0,2}[1-9]$|^\d{12,19}[1-9]$/))
      .map((parts) => parts.join('.')),
    fc.constantFrom('1.0E300', '-2.5E-7', '4.9E-324', '1.2345678901234567E19'),
  )
  .map((text) => new Numeral(text));

const text = fc.oneof(fc.constantFrom('', 'null', '12', 'x'.repeat(63), 'é'.repeat(32)), fc.string({ unit: 'binary' }));

/** Few, so that rows share them; and awkward for an engine that ignores case, or sorts by UTF-16. */
export const KEYS = [
  'a',
  'A',
  'b',
  'value',
  'typed_value',
  'metadata',
  'x.y',
  "it's",
  '',
  ' ',
  '\0',
  '😀',
  '～',
  '__proto__',
];

export const jsonValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(numeral, numeral, text, fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 3 }),
    {
      weight: 3,
      arbitrary: fc
        .array(fc.tuple(fc.constantFrom(...KEYS), tie('value')), { maxLength: 6 })
        .map((members) => new Map(members)),
    },
  ),
})).value;

/** Compact, with keys in the order of their bytes unless `asGiven`. */
export function jsonOf(value, asGiven = false) {
  if (value instanceof Numeral) return value.text;
  if (Array.isArray(value)) return `[${value.map((element) => jsonOf(element, asGiven))}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const members = [...value];
  if (!asGiven) members.sort(([left], [right]) => Buffer.compare(Buffer.from(left), Buffer.from(right)));
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${jsonOf(member, asGiven)}`)}}`;
}

/** Undefined if nothing is there. */
export function valueAt(value, path) {
  const into = (outer, step) =>
    (typeof step === 'string'
      ? outer instanceof Map && outer.has(step) && [outer.get(step)]
      : Array.isArray(outer) && step in outer && [outer[step]]) || [];
  return path.reduce((outer, step) => into(outer, step)[0], value);
}

const rowOf = (members) => ({ type: 'ROW', fields: Object.entries(members).map(([name, type]) => ({ name, type })) });

/** A shape from a type's name, `[element]` or `{ key: shape }`. */
function shapeOf(shape) {
  if (typeof shape === 'string') return shape;
  if (Array.isArray(shape)) return { type: 'ARRAY', element: shapeOf(shape[0]) };
  return rowOf(Object.fromEntries(Object.entries(shape).map(([name, part]) => [name, shapeOf(part)])));
}

/** The value of `variant.shreddingSchema` for the column `v`, as a literal. */
export const shreddingSchema = (shape) => `'${JSON.stringify(shapeOf({ v: shape })).replaceAll("'", "''")}'`;
