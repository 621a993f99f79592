// The values that come with a prepared statement's execution.

import { isUtf8 } from 'node:buffer';
import { FieldType } from '../../../connectors/mysql/wire/field-types.ts';
import { constantsOf } from '../../../library/parameters.ts';
import type { Constant } from '../../../sql/parse/ast.ts';
import { literalAt, numberLiteral } from '../../../sql/parse/literals.ts';
import { type DataType, types } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import { invalid, unsupported } from '../../../types/errors.ts';
import { parseDate, parseTime, parseTimestamp } from '../../../types/temporal.ts';
import { CODES, PortError } from '../errors.ts';
import type { Request } from './request.ts';

const UNSIGNED = 0x8000;
const NOWHERE = { line: 1, column: 1 };
const OLD_DECIMAL = 0;
const SIZED_BLOBS = [249, 250, 251];
const INTEGER_SIZES = new Map<number, number>([
  [FieldType.tiny, 1],
  [FieldType.short, 2],
  [FieldType.year, 2],
  [FieldType.long, 4],
  [FieldType.int24, 4],
  [FieldType.longLong, 8],
]);

export const NULL: Constant = { value: null, type: types.null };

function constant(value: Datum, type: DataType): Constant {
  return { value, type: literalAt(NOWHERE, value, type).type };
}

export function numberConstant(text: string): Constant {
  if (!/^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text))
    throw invalid(`the parameter '${text.slice(0, 60)}' is no number`);
  const { value, type } = numberLiteral(NOWHERE, text);
  return { value, type };
}

/** Remembers the types, which a client sends only when they change, and the values that it sends ahead in pieces. */
export class Parameters {
  private codes: number[] | undefined;
  private readonly pieces = new Map<number, Buffer[]>();
  /** The bytes of those pieces. */
  held = 0;
  /** A piece has no answer, so its failure waits for the execution. */
  private failure: Error | undefined;

  constructor(readonly count: number) {}

  addPiece(index: number, piece: Buffer, room: number): void {
    if (index >= this.count) this.failure = new PortError(CODES.malformedPacket, `there is no parameter ${index + 1}`);
    else if (piece.length > room)
      this.failure = new PortError(CODES.packetTooLarge, "the parameters are larger than 'max_allowed_packet'");
    if (this.failure || (piece.length === 0 && this.pieces.has(index))) return;
    if (!this.pieces.has(index)) this.pieces.set(index, []);
    this.pieces.get(index)!.push(Buffer.from(piece));
    this.held += piece.length;
  }

  reset(): void {
    this.pieces.clear();
    this.held = 0;
    this.failure = undefined;
  }

  read(request: Request): Constant[] {
    try {
      if (this.failure) throw this.failure;
      if (this.count === 0) return [];
      const nulls = request.take(Math.ceil(this.count / 8));
      if (request.uint(1) === 1) this.codes = Array.from({ length: this.count }, () => request.uint(2));
      if (!this.codes) throw new PortError(CODES.malformedPacket, "the parameters' types were never sent");
      return this.codes.map((code, i) => {
        const pieces = this.pieces.get(i);
        if (pieces) return stringConstant(code & 0xff, Buffer.concat(pieces));
        return nulls[i >> 3]! & (1 << (i & 7)) ? NULL : readValue(request, code & 0xff, (code & UNSIGNED) !== 0);
      });
    } finally {
      this.reset();
    }
  }
}

function readValue(request: Request, code: number, unsigned: boolean): Constant {
  const size = INTEGER_SIZES.get(code);
  if (size !== undefined) {
    const bits = Buffer.concat([request.take(size)], 8).readBigUInt64LE();
    return numberConstant(String(unsigned ? bits : BigInt.asIntN(size * 8, bits)));
  }
  switch (code) {
    case FieldType.null:
      return NULL;
    case FieldType.float:
      return constant(request.take(4).readFloatLE(), types.float);
    case FieldType.double:
      return constant(request.take(8).readDoubleLE(), types.double);
    case OLD_DECIMAL:
    case FieldType.decimal:
      return numberConstant(request.sized().toString());
    case FieldType.date:
    case FieldType.datetime:
    case FieldType.timestamp:
      return dateConstant(code, Buffer.concat([request.take(request.uint(1))], 11));
    case FieldType.time:
      return timeConstant(Buffer.concat([request.take(request.uint(1))], 12));
    default:
      return stringConstant(code, request.sized());
  }
}

/** Some clients send bytes under the type of text. */
function stringConstant(code: number, bytes: Buffer): Constant {
  if (code === FieldType.geometry || code === FieldType.vector)
    throw unsupported('a parameter of a spatial or vector type', { remedy: 'send it as text or bytes' });
  const isBlob = code === FieldType.blob || SIZED_BLOBS.includes(code) || !isUtf8(bytes);
  return constantsOf([isBlob ? bytes : bytes.toString()])[0]!;
}

const padded = (value: number, digits = 2): string => String(value).padStart(digits, '0');

function clockText(fields: Buffer): string {
  return `${[...fields.subarray(0, 3)].map((field) => padded(field)).join(':')}.${padded(fields.readUInt32LE(3), 6)}`;
}

function dateConstant(code: number, fields: Buffer): Constant {
  const date = `${padded(fields.readUInt16LE(), 4)}-${padded(fields[2]!)}-${padded(fields[3]!)}`;
  const text = code === FieldType.date ? date : `${date} ${clockText(fields.subarray(4))}`;
  const value = code === FieldType.date ? parseDate(text) : parseTimestamp(text);
  if (value === undefined) throw invalid(`the parameter '${text}' is no valid date`);
  return constant(value, code === FieldType.date ? types.date : types.timestamp(6));
}

function timeConstant(fields: Buffer): Constant {
  const isOfOneDay = fields[0] === 0 && fields.readUInt32LE(1) === 0;
  const value = isOfOneDay ? parseTime(clockText(fields.subarray(5))) : undefined;
  if (value === undefined) throw invalid('a TIME parameter must be from 00:00:00 to 23:59:59');
  return constant(value, types.time(3));
}
