// DECIMAL as the server stores it: big-endian groups of nine digits, with the first bit flipped, and all bits if negative.

import type { PlainColumn } from '../../../files/spool/plain-column.ts';
import { formatDecimal } from '../../../types/decimal.ts';
import { corrupt } from '../../../types/errors.ts';
import { digitBytes } from '../binlog/table-map.ts';

const POWERS = Array.from({ length: 10 }, (_, digits) => 10 ** digits);
const GROUP_BYTES = POWERS.map((_, digits) => digitBytes(digits));

/** The digits in each group. */
export function decimalGroups(precision: number, scale: number): number[] {
  const nines = (digits: number): number[] => Array<number>(Math.floor(digits / 9)).fill(9);
  return [(precision - scale) % 9, ...nines(precision - scale), ...nines(scale), scale % 9].filter((size) => size > 0);
}

function groupAt(view: DataView, start: number, at: number, digits: number, flip: number): number {
  let group = view.getUint8(at) ^ flip ^ (at === start ? 0x80 : 0);
  for (let i = 1; i < GROUP_BYTES[digits]!; i++) group = (group << 8) | (view.getUint8(at + i) ^ flip);
  if (group < 0 || group >= POWERS[digits]!) throw corrupt('a DECIMAL has too many digits');
  return group;
}

const flipOf = (view: DataView, start: number): number => (view.getUint8(start) & 0x80 ? 0 : 0xff);

function exactDigits(view: DataView, start: number, groups: readonly number[]): bigint {
  const flip = flipOf(view, start);
  let value = 0n;
  let at = start;
  for (const digits of groups) {
    value = value * BigInt(POWERS[digits]!) + BigInt(groupAt(view, start, at, digits, flip));
    at += GROUP_BYTES[digits]!;
  }
  return flip ? -value : value;
}

export function putStoredDecimal(column: PlainColumn, view: DataView, start: number, groups: readonly number[]): void {
  const flip = flipOf(view, start);
  let value = 0;
  for (let i = 0, at = start; i < groups.length; i++) {
    const digits = groups[i]!;
    value = value * POWERS[digits]! + groupAt(view, start, at, digits, flip);
    at += GROUP_BYTES[digits]!;
  }
  if (value <= Number.MAX_SAFE_INTEGER) column.decimal(flip ? 0 - value : value);
  else column.largeDecimal(exactDigits(view, start, groups));
}

export function storedDecimalText(view: DataView, start: number, groups: readonly number[], scale: number): string {
  return formatDecimal(exactDigits(view, start, groups), scale);
}

const MINUS = 0x2d;
const ZERO = 0x30;

/** The server prints every digit of the scale, so the point can be passed over. */
export function putPrintedDecimal(column: PlainColumn, bytes: Buffer, start: number, end: number): void {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at]! - ZERO;
    if (digit >= 0) value = value * 10 + digit;
  }
  if (value <= Number.MAX_SAFE_INTEGER) column.decimal(bytes[start] === MINUS ? 0 - value : value);
  else column.largeDecimal(printedDigits(bytes, start, end));
}

export function printedDigits(bytes: Buffer, start: number, end: number): bigint {
  const text = bytes.toString('latin1', start, end);
  if (!/^-?\d+(\.\d+)?$/.test(text)) throw corrupt('a DECIMAL is not a number');
  return BigInt(text.replace('.', ''));
}
