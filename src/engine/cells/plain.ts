import { type DataType, isInteger, isTimestamp } from '../../types/data-type.ts';
import { holdsNanos } from '../sql-text.ts';
import { type Vector, valueWidth } from '../vector.ts';
import type { Cells } from './cells.ts';
import { momentCells, momentPrinter } from './moments.ts';
import { numberCells } from './numbers.ts';

const isShortNumber = (type: DataType): boolean =>
  isInteger(type) || (type.kind === 'DECIMAL' && valueWidth(type) <= 8);

export const hasPlainCells = (type: DataType): boolean =>
  isShortNumber(type) || type.kind === 'DATE' || (isTimestamp(type) && !holdsNanos(type));

/** Exact numbers and moments, in the spelling of the library's values. */
export function plainCells(vector: Vector): Cells {
  const { type } = vector;
  if (isShortNumber(type)) return numberCells(vector);
  return momentCells(vector, momentPrinter(vector, { isInstant: type.kind === 'TIMESTAMP_LTZ' }));
}
