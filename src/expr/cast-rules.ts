// Which conversions Flink allows.
import {
  childTypes,
  type DataType,
  dimensionOf,
  isBinary,
  isFloating,
  isInteger,
  isInterval,
  isNested,
  isNumeric,
  isText,
  isTimestamp,
  isVariant,
} from '../types/data-type.ts';
import { bitsOf } from './numbers.ts';

/** Both are nested in the same way, and `test` holds for each pair of parts. */
export function partsAgree(from: DataType, to: DataType, test: (from: DataType, to: DataType) => boolean): boolean {
  const [sources, targets] = [childTypes(from), childTypes(to)];
  return from.kind === to.kind && sources.length === targets.length && sources.every((p, i) => test(p, targets[i]!));
}

/** Whether CAST accepts the pair of types. */
export function canCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'NULL' || isText(to)) return true;
  if (isVariant(from) || isVariant(to)) return fitsVariant(from) && fitsVariant(to);
  if (isNested(from) || isNested(to)) return partsAgree(from, to, canCast);
  if (from.kind === to.kind) return true;
  if (isText(from)) return !isInterval(to) && to.kind !== 'NULL';
  if (isNumeric(to)) return isNumeric(from) || from.kind === 'BOOLEAN';
  if (to.kind === 'BOOLEAN') return isNumeric(from);
  if (isBinary(to)) return isBinary(from);
  if (isTimestamp(to)) return isTimestamp(from) || from.kind === 'DATE' || from.kind === 'TIME';
  return (to.kind === 'DATE' || to.kind === 'TIME') && isTimestamp(from);
}

/** An object's keys are text. */
function fitsVariant(type: DataType): boolean {
  const parts = childTypes(type);
  if ((type.kind === 'MAP' || type.kind === 'MULTISET') && !isText(parts[0]!)) return false;
  return !isInterval(type) && parts.every(fitsVariant);
}

/** Whether INSERT converts a value to its column's type without a CAST. NULLs are checked when rows are written. */
export function canAssign(from: DataType, to: DataType): boolean {
  if (from.kind === 'NULL') return true;
  // An embedding is often written with exponents, which make its numbers DOUBLE.
  if (dimensionOf(to) && partsAgree(from, to, (a, b) => isFloating(a) && isFloating(b))) return true;
  if (isNested(from) || isNested(to)) return partsAgree(from, to, canAssign);
  if (from.kind === to.kind) return true;
  if (isInteger(to)) return isInteger(from) && bitsOf(from) < bitsOf(to);
  if (to.kind === 'FLOAT') return isNumeric(from) && !isFloating(from);
  if (isNumeric(to)) return isNumeric(from);
  if (to.kind === 'VARCHAR') return isText(from);
  if (to.kind === 'VARBINARY') return isBinary(from);
  if (isTimestamp(to)) return isTimestamp(from);
  return (to.kind === 'DATE' || to.kind === 'TIME') && from.kind === 'TIMESTAMP';
}

/** Whether the cast leaves every value as it is, in JavaScript and in the engine. */
export function isIdentityCast(from: DataType, to: DataType): boolean {
  if (isNested(from)) return partsAgree(from, to, isIdentityCast);
  if ((isText(from) && isText(to)) || (isBinary(from) && isBinary(to))) {
    const pads = to.kind === 'CHAR' || to.kind === 'BINARY';
    return pads ? from.kind === to.kind && from.length === to.length : from.length <= to.length;
  }
  if (from.kind !== to.kind) return false;
  if (from.kind === 'DECIMAL' && to.kind === 'DECIMAL')
    return from.precision === to.precision && from.scale === to.scale;
  return !(isTimestamp(from) && isTimestamp(to)) || from.precision === to.precision;
}
