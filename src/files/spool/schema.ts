// Types as Parquet columns that the engine reads as exactly those types.
import { member } from '../../engine/relation.ts';
import { holdsNanos } from '../../engine/sql-text.ts';
import type { DataType } from '../../types/data-type.ts';
import { childTypes } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { Converted, Physical, Repetition, type SchemaElement } from '../parquet/metadata.ts';

/** A level has to fit in a byte, and each list takes two. */
const MAX_DEPTH = 127;

export type LeafElement = Omit<SchemaElement, 'name'> & { readonly type: number };

export function leafElement(type: DataType): LeafElement {
  switch (type.kind) {
    case 'BOOLEAN':
      return { type: Physical.boolean };
    case 'TINYINT':
      return { type: Physical.int32, converted: Converted.int8 };
    case 'SMALLINT':
      return { type: Physical.int32, converted: Converted.int16 };
    case 'INT':
      return { type: Physical.int32 };
    case 'DATE':
      return { type: Physical.int32, converted: Converted.date };
    case 'TIME':
      return { type: Physical.int32, logical: { time: { adjustedToUtc: false, unit: { millis: {} } } } };
    case 'BIGINT':
      return { type: Physical.int64 };
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ': {
      const unit = holdsNanos(type) ? { nanos: {} } : { micros: {} };
      return { type: Physical.int64, logical: { timestamp: { adjustedToUtc: false, unit } } };
    }
    case 'FLOAT':
      return { type: Physical.float };
    case 'DOUBLE':
      return { type: Physical.double };
    case 'DECIMAL': {
      const { precision, scale } = type;
      const storage = precision <= 18 ? { type: Physical.int64 } : { type: Physical.fixed, typeLength: 16 };
      return { ...storage, converted: Converted.decimal, precision, scale };
    }
    case 'BINARY':
    case 'VARBINARY':
      return { type: Physical.bytes };
    default:
      return { type: Physical.bytes, converted: Converted.utf8 };
  }
}

/** The elements of one column, depth first. Every value is optional. */
export function schemaElements(name: string, type: DataType, depth = 0): SchemaElement[] {
  if (depth >= MAX_DEPTH)
    throw unsupported(`a type of more than ${MAX_DEPTH} levels in a format other than Parquet`, {
      remedy: "set 'file.format' = 'parquet'",
    });
  const own = { name, repetition: Repetition.optional };
  const children = childTypes(type);
  const below = (nameOf: (index: number) => string): SchemaElement[] =>
    children.flatMap((child, i) => schemaElements(nameOf(i), child, depth + 1));
  if (type.kind === 'ROW') return [{ ...own, childCount: children.length }, ...below(member)];
  if (children.length === 0) return [{ ...own, ...leafElement(type) }];
  const isArray = type.kind === 'ARRAY';
  return [
    { ...own, childCount: 1, converted: isArray ? Converted.list : Converted.map },
    { name: isArray ? 'list' : 'key_value', repetition: Repetition.repeated, childCount: children.length },
    ...below((i) => (isArray ? 'element' : i === 0 ? 'key' : 'value')),
  ];
}
