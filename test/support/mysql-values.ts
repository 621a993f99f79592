// Random MySQL columns with values, and how to get the expected value from the server's own text.
import fc from 'fast-check';
import { quoteString } from '../../src/connectors/mysql/wire/quote.ts';
import type { Datum } from '../../src/types/datum.ts';
import { parseDate, parseTime, parseTimestamp } from '../../src/types/temporal.ts';

export interface RandomColumn {
  readonly type: string;
  /** SQL expressions. */
  readonly values: fc.Arbitrary<string>;
  /** An expression over `@` whose text `expected` reads. */
  readonly shown?: string;
  expected(text: string): Datum;
}

const between = (min: number, max: number) => fc.integer({ min, max });
const hex = (bytes: Uint8Array) => `X'${Buffer.from(bytes).toString('hex')}'`;
const same = (text: string) => text;
const bytesOf = (text: string) => new Uint8Array(Buffer.from(text, 'hex'));
const text = (maxLength: number) =>
  fc.string({
    unit: fc.oneof(
      ...(['binary', 'binary-ascii', 'grapheme-ascii'] as const).map((unit) =>
        fc.string({ unit, minLength: 1, maxLength: 1 }),
      ),
    ),
    maxLength,
    size: 'max',
  });
const digits = (count: number) => fc.string({ unit: fc.constantFrom(...'0019999345'), maxLength: count, size: 'max' });
const doubles = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.tuple(digits(17), between(-35, 20)).map(([whole, power]) => Number(`1${whole}e${power}`)),
);

const integer = fc
  .tuple(
    fc.constantFrom(...Object.entries({ TINYINT: 8, SMALLINT: 16, MEDIUMINT: 24, INT: 32, BIGINT: 64 })),
    fc.boolean(),
  )
  .map(([[name, bits], unsigned]): RandomColumn => {
    const least = unsigned ? 0n : -(2n ** BigInt(bits - 1));
    return {
      type: unsigned ? `${name} UNSIGNED` : name,
      values: fc.bigInt(least, least + 2n ** BigInt(bits) - 1n).map(String),
      expected: bits + Number(unsigned) > 32 ? BigInt : Number,
    };
  });

const decimal = fc
  .tuple(between(1, 65), between(0, 30), fc.boolean())
  .map(([precision, wanted, filled]): RandomColumn => {
    const scale = Math.min(precision, wanted);
    return {
      type: `DECIMAL(${precision}, ${scale})${filled ? ' ZEROFILL' : ''}`,
      values: fc
        .tuple(fc.constantFrom('', '-'), digits(precision - scale), digits(scale))
        .map(([sign, whole, part]) => `'${sign}0${whole}.${part}'`),
      shown: `CAST(@ AS DECIMAL(${precision}, ${scale}))`,
      expected: precision > 38 ? same : (shown) => BigInt(shown.replace('.', '')),
    };
  });

const clock = fc
  .tuple(between(0, 23), between(0, 59), between(0, 58), digits(6))
  .map(([h, m, s, f]) => `${h}:${m}:${s}.${f}`);
const day = (first: number, last: number) =>
  fc
    .tuple(between(first, last), between(1, 12), between(1, 31))
    .map(([y, m, d]) => `${String(y).padStart(4, '0')}-${m}-${d}`);
const moment = (first: number, last: number) =>
  fc.tuple(day(first, last), clock).map((parts) => `'${parts.join(' ')}'`);
const orZero = (parse: (text: string) => Datum | undefined) => (shown: string) =>
  shown.startsWith('0000-00') ? null : parse(shown)!;

const temporal = between(0, 6).chain((scale) =>
  fc.constantFrom<RandomColumn>(
    { type: 'DATE', values: day(1, 9999).map(quoteString), expected: orZero(parseDate) },
    { type: `TIME(${scale})`, values: clock.map(quoteString), expected: (shown) => parseTime(shown)! },
    { type: `DATETIME(${scale})`, values: moment(1, 9999), expected: orZero(parseTimestamp) },
    { type: `TIMESTAMP(${scale})`, values: moment(1969, 2038), expected: orZero(parseTimestamp) },
  ),
);

const CHARSETS = ['utf8mb4', 'utf8mb3', 'latin1', 'ascii', 'utf16', 'utf16le', 'utf32', 'ucs2', 'koi8r'];
const sized = fc.tuple(between(0, 255), fc.constantFrom(...CHARSETS)).chain(([length, charset]) => {
  const texts = { values: text(length).map(quoteString), expected: same };
  const blobs = {
    values: fc.uint8Array({ maxLength: length, size: 'max' }).map(hex),
    shown: 'HEX(@)',
    expected: bytesOf,
  };
  return fc.constantFrom<RandomColumn>(
    ...[`CHAR(${length})`, `VARCHAR(${length})`, 'TINYTEXT', 'TEXT', 'MEDIUMTEXT', 'LONGTEXT'].map((type) => ({
      type: `${type} CHARSET ${charset}`,
      ...texts,
    })),
    ...[`BINARY(${length})`, `VARBINARY(${length})`, 'TINYBLOB', 'BLOB', 'LONGBLOB'].map((type) => ({
      type,
      ...blobs,
    })),
  );
});

const bit = between(2, 64).map(
  (bits): RandomColumn => ({
    type: `BIT(${bits})`,
    values: fc.bigInt(0n, 2n ** BigInt(bits) - 1n).map(String),
    shown: 'HEX(REVERSE(CAST(@ AS BINARY)))',
    expected: bytesOf,
  }),
);

const labelled = fc.tuple(between(1, 64), fc.constantFrom('utf8mb4', 'latin1', 'utf16')).chain(([count, charset]) => {
  const labels = (length: number) => Array.from({ length }, (_, i) => `'é''${i}'`);
  return fc.constantFrom<RandomColumn>(
    {
      type: `ENUM(${labels(count * 5)}) CHARSET ${charset}`,
      values: between(0, count * 5).map(String),
      expected: same,
    },
    {
      type: `SET(${labels(count)}) CHARSET ${charset}`,
      values: fc.bigInt(0n, 2n ** BigInt(count) - 1n).map(String),
      expected: (shown) => (shown ? shown.split(',') : []),
    },
  );
});

export const jsonKey = fc.oneof(fc.constantFrom('a', 'b', 'aa', '10', '9', 'é', '__proto__', 'x y', '', '"'), text(3));

export const jsonValue = fc.letrec<{ value: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('NULL', 'TRUE', 'FALSE', '-32768', '65535', '-2147483648', '4294967295', '18446744073709551615'),
    fc.bigInt(-(2n ** 63n), 2n ** 63n).map(String),
    doubles.map((value) => value.toExponential()),
    fc.tuple(digits(20), digits(12)).map(([whole, part]) => `-0${whole}.${part}0`),
    text(200).map(quoteString),
    fc.uint8Array({ maxLength: 130, size: 'max' }).map(hex),
    fc
      .tuple(moment(1, 9999), fc.constantFrom('DATE', 'DATETIME(6)', 'TIME(3)'))
      .map(([at, type]) => `CAST(${at} AS ${type})`),
    fc.constant("CAST('-838:59:58.5' AS TIME(1))"),
    fc.array(tie('value'), { maxLength: 4 }).map((values) => `JSON_ARRAY(${values})`),
    fc
      .array(fc.tuple(jsonKey.map(quoteString), tie('value')), { maxLength: 4 })
      .map((members) => `JSON_OBJECT(${members})`),
  ),
})).value;

const others = fc.constantFrom<RandomColumn>(
  { type: 'BOOLEAN', values: between(-2, 2).map(String), expected: (shown) => shown !== '0' },
  { type: 'BIT(1)', values: between(0, 1).map(String), shown: '@ + 0', expected: (shown) => shown === '1' },
  { type: 'YEAR', values: fc.oneof(fc.constant(0), between(1901, 2155)).map(String), expected: Number },
  { type: 'FLOAT', values: doubles.map((value) => value.toExponential()), shown: '@ * 1e0', expected: Number },
  { type: 'FLOAT(7, 3)', values: between(-9e6, 9e6).map((value) => `${value} / 1000`), expected: Number },
  { type: 'DOUBLE', values: doubles.map((value) => value.toExponential()), expected: Number },
);

const json = fc.constant<RandomColumn>({
  type: 'JSON',
  values: jsonValue.map((value) => `JSON_ARRAY(${value})`),
  expected: same,
});

export const randomColumn = fc.oneof(integer, decimal, temporal, sized, bit, labelled, others, json);
