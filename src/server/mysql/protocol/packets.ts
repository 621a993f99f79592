// The packets that a server sends, apart from rows.
import { littleEndian } from '../../../connectors/mysql/wire/cursor.ts';
import type { Field } from '../../../types/data-type.ts';
import { columnType } from '../column-types.ts';
import { codeOf, messageWithPlace } from '../errors.ts';

export const Status = { inTransaction: 0x1, autocommit: 0x2, moreResults: 0x8, noBackslashEscapes: 0x200 } as const;

/** Collations by number. Lochan compares text by its bytes. */
export const UTF8MB4_BIN = 46;
const BINARY = 63;

const Flag = { notNull: 0x1, blob: 0x10, binary: 0x80 } as const;
/** libmysqlclient has no room for more. */
const LONGEST_MESSAGE = 511;

/** How a statement ended. */
export interface Ending {
  readonly status: number;
  readonly warnings: number;
  readonly affected?: number | undefined;
  readonly info?: string | undefined;
}

export function packedSize(value: number): number {
  return value < 0xfb ? 1 : value <= 0xffff ? 3 : value <= 0xff_ffff ? 4 : 9;
}

/** The protocol's length-encoded integer. */
export function packed(value: number): Buffer {
  const size = packedSize(value);
  if (size === 1) return Buffer.of(value);
  return Buffer.concat([Buffer.of(size === 3 ? 0xfc : size === 4 ? 0xfd : 0xfe), littleEndian(value, size - 1)]);
}

function sized(text: string): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([packed(bytes.length), bytes]);
}

export function okPacket({ status, warnings, affected = 0, info }: Ending): Buffer {
  const counts = [packed(affected), packed(0), littleEndian(status, 2), littleEndian(warnings, 2)];
  return Buffer.concat([Buffer.of(0), ...counts, ...(info ? [sized(info)] : [])]);
}

export function eofPacket({ status, warnings }: Ending): Buffer {
  return Buffer.concat([Buffer.of(0xfe), littleEndian(warnings, 2), littleEndian(status, 2)]);
}

export function errorPacket(error: unknown): Buffer {
  const [number, state] = codeOf(error);
  const message = Buffer.alloc(LONGEST_MESSAGE);
  const length = message.write(messageWithPlace(error));
  return Buffer.concat([
    Buffer.of(0xff),
    littleEndian(number, 2),
    Buffer.from(`#${state}`),
    message.subarray(0, length),
  ]);
}

export function columnPacket({ name, type }: Field): Buffer {
  const { code, length, decimals = 0, isText, isLong, precision } = columnType(type);
  const isBinary = !isText && precision === undefined;
  const flags = (type.nullable ? 0 : Flag.notNull) | (isLong ? Flag.blob : 0) | (isBinary ? Flag.binary : 0);
  return Buffer.concat([
    ...['def', '', '', '', name, name].map(sized),
    Buffer.of(0x0c),
    littleEndian(isText ? UTF8MB4_BIN : BINARY, 2),
    littleEndian(length, 4),
    Buffer.of(code),
    littleEndian(flags, 2),
    Buffer.of(decimals, 0, 0),
  ]);
}

export function preparedPacket(id: number, columns: number, parameters: number): Buffer {
  const counts = [littleEndian(id, 4), littleEndian(columns, 2), littleEndian(parameters, 2)];
  return Buffer.concat([Buffer.of(0), ...counts, Buffer.alloc(3)]);
}
