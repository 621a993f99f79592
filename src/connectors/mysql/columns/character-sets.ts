// The binlog holds text in each column's own character set. Conversion tables come from the server itself, since
// libraries lack some of its sets and differ from it in others, and a snapshot must agree with the binlog.
import { invalid, unsupported } from '../../../types/errors.ts';
import { MysqlConnection } from '../wire/connection.ts';
import { quoteName, quoteString } from '../wire/quote.ts';
import type { ConnectionSettings } from '../wire/settings.ts';

/** Gives UTF-8. */
export interface TextDecoding {
  (bytes: Buffer): Buffer;
  /** Bytes below 128 stand for themselves. */
  readonly keepsAscii?: boolean;
}

export const NOT_UNICODE = 'a value is not valid Unicode text';

const fromUtf16 = (bytes: Buffer): Buffer => Buffer.from(bytes.toString('utf16le'));
const fromBigUtf16 = (bytes: Buffer): Buffer => fromUtf16(Buffer.from(bytes).swap16());

/** The server lets this set hold surrogates, which are no characters. */
function fromUcs2(bytes: Buffer): Buffer {
  if (bytes.some((byte, at) => at % 2 === 0 && byte >> 3 === 0x1b)) throw invalid(NOT_UNICODE);
  return fromBigUtf16(bytes);
}

function fromUtf32(bytes: Buffer): Buffer {
  let text = '';
  for (let at = 0; at < bytes.length; at += 4) text += String.fromCodePoint(bytes.readUInt32BE(at));
  return Buffer.from(text);
}

const UNICODE = new Map<string, TextDecoding | undefined>([
  ['utf8mb4', undefined],
  ['utf8mb3', undefined],
  ['binary', undefined],
  ['ucs2', fromUcs2],
  ['utf16', fromBigUtf16],
  ['utf16le', fromUtf16],
  ['utf32', fromUtf32],
]);

type ByteRange = readonly [first: number, last: number];
const ANY: ByteRange = [0, 0xff];
const DIGIT: ByteRange = [0x30, 0x39];
const HIGH: ByteRange = [0x81, 0xfe];
const EUC: ByteRange = [0xa1, 0xfe];
/** The byte sequences that may be characters, by the longest character of a set. */
const SEQUENCES: Readonly<Record<string, readonly (readonly ByteRange[])[]>> = {
  1: [[ANY]],
  2: [[ANY], [HIGH, [0x40, 0xfe]]],
  3: [[ANY], [EUC, EUC], [[0x8e, 0x8e], EUC], [[0x8f, 0x8f], EUC, EUC]],
  4: [[ANY], [HIGH, [0x40, 0xfe]], [[0x81, 0x84], DIGIT, HIGH, DIGIT]],
};
const QUESTION_MARK = 0x3f;

export class CharacterSets {
  private readonly loaded = new Map<string, TextDecoding>();

  constructor(
    private readonly settings: ConnectionSettings,
    private readonly signal?: AbortSignal,
  ) {}

  /** Undefined where the bytes are to be taken as they are. */
  async decoder(charset: string): Promise<TextDecoding | undefined> {
    if (UNICODE.has(charset)) return UNICODE.get(charset);
    if (!this.loaded.has(charset)) this.loaded.set(charset, tableDecoding(await this.codePoints(charset), charset));
    return this.loaded.get(charset);
  }

  /** Each character's bytes, as one number, with its code point. */
  private async codePoints(charset: string): Promise<Map<number, number>> {
    const connection = await MysqlConnection.open(this.settings, this.signal);
    try {
      const [found] = await connection.query(
        `SELECT maxlen FROM information_schema.character_sets WHERE character_set_name = ${quoteString(charset)}`,
      );
      const shapes = SEQUENCES[found?.[0] ?? ''];
      if (!shapes) throw unsupported(`the character set ${charset}`, { remedy: 'convert the column to utf8mb4' });
      const table = new Map<number, number>();
      for (const shape of shapes) {
        for (const [code, point] of await connection.query(conversionQuery(charset, shape))) {
          // The first byte of a longer character may pass for a whole one, but converts to nothing.
          if (point) table.set(Number(code), Number.parseInt(point, 16));
        }
      }
      return table;
    } finally {
      connection.close();
    }
  }
}

function conversionQuery(charset: string, shape: readonly ByteRange[]): string {
  const bytes = shape.map((_, i) => `b${i}.n`);
  const text = `CHAR(${bytes.join(', ')} USING ${quoteName(charset)})`;
  const ranges = shape.map(([first, last], i) => `b${i}.n BETWEEN ${first} AND ${last}`);
  const numbers = Array.from({ length: 256 }, (_, n) => n);
  return `WITH byte AS (SELECT n FROM JSON_TABLE('[${numbers}]', '$[*]' COLUMNS (n INT PATH '$')) j LIMIT 256)
    SELECT ${bytes.reduce((code, byte) => `(${code}) * 256 + ${byte}`)}, HEX(CONVERT(${text} USING utf32))
    FROM ${shape.map((_, i) => `byte b${i}`).join(', ')}
    WHERE ${ranges.join(' AND ')} AND LENGTH(${text}) = ${shape.length} AND CHAR_LENGTH(${text}) = 1`;
}

function tableDecoding(table: ReadonlyMap<number, number>, charset: string): TextDecoding {
  const singles = Int32Array.from({ length: 256 }, (_, byte) => table.get(byte) ?? -1);
  const beyondTable = charset === 'gb18030' ? supplementaryPoint : (): undefined => undefined;
  const longest = table.size > singles.length ? 4 : 1;
  const decode = (bytes: Buffer): Buffer => {
    const units = Buffer.allocUnsafe(bytes.length * 2);
    let length = 0;
    for (let at = 0; at < bytes.length; ) {
      let point: number | undefined = singles[bytes[at]!]!;
      let size = 1;
      if (point < 0 || (point === QUESTION_MARK && bytes[at] !== QUESTION_MARK)) point = undefined;
      while (point === undefined && size < longest && at + size < bytes.length) {
        const code = bytes.readUIntBE(at, ++size);
        point = table.get(code) ?? (size === 4 ? beyondTable(code) : undefined);
      }
      at += point === undefined ? 1 : size;
      point ??= QUESTION_MARK;
      if (point > 0xffff) length += units.write(String.fromCodePoint(point), length, 'utf16le');
      else length = units.writeUInt16LE(point, length);
    }
    return fromUtf16(units.subarray(0, length));
  };
  return Object.assign(decode, { keepsAscii: singles.subarray(0, 128).every((point, byte) => point === byte) });
}

/** GB 18030 counts through the planes above the first from the bytes 90 30 81 30 on. */
function supplementaryPoint(code: number): number | undefined {
  const [first, second, third, fourth] = [code >>> 24, (code >>> 16) & 0xff, (code >>> 8) & 0xff, code & 0xff];
  const index = (((first - 0x90) * 10 + second - 0x30) * 126 + third - 0x81) * 10 + fourth - 0x30;
  return index >= 0 && index <= 0xf_ffff ? 0x1_0000 + index : QUESTION_MARK;
}
