// Digests, and conversions between text and bytes.
import { createHash } from 'node:crypto';
import { volatile } from '../../expr/share.ts';
import {
  type DataType,
  isBinary,
  isInteger,
  isNested,
  isTimestamp,
  types,
  withNullable,
} from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { millisOf, nanosOf } from '../../types/time-zone.ts';
import {
  BIGINT,
  BYTES,
  converted,
  INT,
  only,
  parameterTypes,
  type ScalarFunction,
  TEXT,
  translate,
  typed,
} from './definition.ts';

const hash = (algorithm: string, bytes: Uint8Array): string => createHash(algorithm).update(bytes).digest('hex');

function digest(name: string, digits: number, native: boolean): ScalarFunction {
  return {
    syntax: `${name}(text)`,
    description: `The ${name} digest, as ${digits} hexadecimal digits.`,
    resolve: typed({
      takes: [BYTES],
      returns: types.char(digits),
      evaluate: (bytes: Uint8Array) => hash(name, bytes),
      sql: native ? ([bytes]) => `${name}(${bytes})` : undefined,
    }),
  };
}

function fromBase64(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString('latin1');
  const [, digits = '', padding] = /^([A-Za-z\d+/]*)(={0,2})$/.exec(text) ?? [];
  if (padding === undefined || digits.length % 4 === 1 || (padding !== '' && text.length % 4 !== 0)) {
    throw invalid('FROM_BASE64 was given text that is not Base64');
  }
  return Buffer.from(text, 'base64').toString();
}

interface Charset {
  encode(text: string): Uint8Array;
  decode(bytes: Buffer): string;
}

/** A character that the set lacks becomes `?`. */
const singleByte = (missing: RegExp): Charset => ({
  encode: (text) => Buffer.from(text.replace(missing, '?'), 'latin1'),
  decode: (bytes) => bytes.toString('latin1').replace(missing, '\ufffd'),
});

const utf16 = (order: 'le' | 'be'): Charset => ({
  encode: (text) => (order === 'le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16()),
  decode: (bytes) => new TextDecoder(`utf-16${order}`, { ignoreBOM: true }).decode(bytes),
});

const ASCII = singleByte(/\P{ASCII}/gu);
const LATIN = singleByte(/[\u{100}-\u{10ffff}]/gu);
const CHARSETS: Readonly<Record<string, Charset>> = {
  UTF8: { encode: (text) => Buffer.from(text), decode: (bytes) => bytes.toString() },
  USASCII: ASCII,
  ASCII,
  ISO88591: LATIN,
  LATIN1: LATIN,
  UTF16LE: utf16('le'),
  UTF16BE: utf16('be'),
  UTF16: {
    encode: (text) => utf16('be').encode(text && `\ufeff${text}`),
    decode: (bytes) =>
      utf16(bytes[0] === 0xff && bytes[1] === 0xfe ? 'le' : 'be')
        .decode(bytes)
        .replace(/^\ufeff/, ''),
  },
};

function charset(name: string): Charset {
  const found = CHARSETS[name.toUpperCase().replace(/[-_]/g, '')];
  if (!found)
    throw unsupported(`the character set '${name}'`, {
      remedy: 'use UTF-8, UTF-16, UTF-16LE, UTF-16BE, ISO-8859-1 or US-ASCII',
    });
  return found;
}

/** Java's `hashCode` of the value that Flink holds. */
function hashCode(value: Datum, type: DataType): number {
  const ofLong = (long: bigint): number => Number(BigInt.asIntN(32, long ^ (long >> 32n)));
  if (typeof value === 'boolean') return value ? 1231 : 1237;
  if (typeof value === 'string')
    return Math.abs(value.split('').reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0)) | 0;
  if (type.kind === 'FLOAT') return new Int32Array(Float32Array.of(value as number).buffer)[0]!;
  if (type.kind === 'DOUBLE') return ofLong(new BigInt64Array(Float64Array.of(value as number).buffer)[0]!);
  if (isTimestamp(type)) {
    const millis = millisOf(value as bigint);
    return (Math.imul(ofLong(BigInt(millis)), 31) + Number((value as bigint) - nanosOf(millis))) | 0;
  }
  if (type.kind !== 'DECIMAL') return typeof value === 'bigint' ? ofLong(value) : (value as number);
  const unscaled = value as bigint;
  const size = unscaled < 0n ? -unscaled : unscaled;
  const words = [96n, 64n, 32n, 0n].reduce(
    (sum, shift) => (Math.imul(sum, 31) + Number(BigInt.asIntN(32, size >> shift))) | 0,
    0,
  );
  return (Math.imul(unscaled < 0n ? -words : words, 31) + type.scale) | 0;
}

export const ENCODINGS: readonly ScalarFunction[] = [
  digest('MD5', 32, true),
  digest('SHA1', 40, true),
  digest('SHA224', 56, false),
  digest('SHA256', 64, true),
  digest('SHA384', 96, false),
  digest('SHA512', 128, false),
  {
    syntax: 'SHA2(text, bits)',
    description: 'The SHA-2 digest of 224, 256, 384 or 512 bits.',
    resolve: typed({
      takes: [BYTES, INT],
      returns: types.varchar(128),
      evaluate(bytes: Uint8Array, bits: number) {
        if (![224, 256, 384, 512].includes(bits)) throw invalid(`SHA2 has 224, 256, 384 or 512 bits, not ${bits}`);
        return hash(`SHA${bits}`, bytes);
      },
      sql: ([bytes], script, { args }) => (args[1]!.constant === 256 ? `sha256(${bytes})` : script()),
    }),
  },
  {
    syntax: 'HASH_CODE(a)',
    description: "Java's hash code of the value; for text, its absolute value.",
    resolve(call) {
      const [type] = parameterTypes(call, {
        takes: [only((given) => !isNested(given) && !isBinary(given) && given.kind !== 'VARIANT')],
      }) as [DataType];
      return translate(call, [type], { returns: types.int, evaluate: (value: Datum) => hashCode(value, type) });
    },
  },
  {
    syntax: 'TO_BASE64(text)',
    description: 'Text or bytes in Base64.',
    resolve: typed({ takes: [BYTES], returns: types.string, sql: ([bytes]) => `to_base64(${bytes})` }),
  },
  {
    syntax: 'FROM_BASE64(text)',
    description: 'The text that Base64 encodes.',
    resolve: typed({ takes: [BYTES], returns: types.string, fallible: true, evaluate: fromBase64 }),
  },
  {
    syntax: 'HEX(a)',
    description: "An integer, or a text's bytes, in upper-case hexadecimal.",
    resolve: typed({
      takes: [(type) => (isInteger(type) ? types.bigint : TEXT(type))],
      returns: types.string,
      sql: ([x]) => `hex(${x})`,
    }),
  },
  {
    syntax: 'BIN(integer)',
    description: 'An integer in binary.',
    resolve: typed({ takes: [BIGINT], returns: types.string, sql: ([x]) => `bin(${x})` }),
  },
  {
    syntax: 'ENCODE(text, charset)',
    description: 'Text as bytes in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE or UTF-16LE.',
    resolve: typed({
      takes: [TEXT, TEXT],
      returns: types.bytes,
      nullable: true,
      evaluate: (text: string, name: string) => charset(name).encode(text),
    }),
  },
  {
    syntax: 'DECODE(bytes, charset)',
    description: 'The reverse of ENCODE.',
    resolve: typed({
      takes: [converted(isBinary, types.bytes), TEXT],
      returns: types.string,
      nullable: true,
      evaluate: (bytes: Uint8Array, name: string) => charset(name).decode(Buffer.from(bytes)),
    }),
  },
  {
    syntax: 'UUID()',
    description: 'A random UUID.',
    resolve(call) {
      parameterTypes(call, { takes: [] });
      return {
        type: withNullable(types.char(36), false),
        volatile: true,
        emit: () => volatile('CAST(uuid() AS VARCHAR)'),
      };
    },
  },
];
