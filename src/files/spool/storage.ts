import { type DataType, isTimestamp, types } from '../../types/data-type.ts';
import { Converted, Physical } from '../parquet/metadata.ts';
import { type LeafElement, leafElement } from './schema.ts';

/** How values of a type are kept in a `PlainColumn` and in Parquet. A BOOLEAN is an INT there, and any nested type is text. */
export interface Storage {
  readonly width: number;
  readonly element: LeafElement;
}

const WIDTHS: Readonly<Record<number, number>> = {
  [Physical.int32]: 4,
  [Physical.float]: 4,
  [Physical.int64]: 8,
  [Physical.double]: 8,
  [Physical.fixed]: 16,
};

export function storageOf(type: DataType): Storage {
  const element = elementOf(type);
  return { width: WIDTHS[element.type] ?? 0, element };
}

function elementOf(type: DataType): LeafElement {
  if (type.kind === 'TIME') return { type: Physical.int64, converted: Converted.timeMicros };
  if (isTimestamp(type)) return { type: Physical.int64, converted: Converted.timestampMicros };
  const element = leafElement(type.kind === 'BOOLEAN' ? types.int : type);
  return type.kind === 'DECIMAL' && type.precision <= 9 ? { ...element, type: Physical.int32 } : element;
}
