// How Paimon lays a table's fields out in Parquet.
import { holdsNanos } from '../../../engine/sql-text.ts';
import { type DataType, entryTypes, type Field } from '../../../types/data-type.ts';
import { unsupported } from '../../../types/errors.ts';
import { Converted, Physical, Repetition, type SchemaElement } from '../metadata.ts';

export interface Layout {
  readonly schema: SchemaElement[];
  /** For each field, the paths of its leaves, which have one chunk each in a row group. */
  readonly paths: readonly (readonly string[][])[];
}

/** The ids of elements, keys and values lie around this one, in a block for each field. */
const NESTED_ID_BASE = 536_870_911;
const IDS_PER_FIELD = 1024;

/** All but the keys of maps are optional, even under NOT NULL, which Java reads just the same. */
export function layOut(fields: readonly Field[]): Layout {
  const schema: SchemaElement[] = [{ name: 'paimon_schema', childCount: fields.length }];

  /** `owner` is the id of the nearest named field, `depth` levels up. Returns the paths of the leaves. */
  const visit = ({ name, type, id }: Field, repetition: number, owner = id, depth = 0): string[][] => {
    const element = { name, repetition, fieldId: id };
    const below = (paths: string[][], ...steps: string[]): string[][] => paths.map((path) => [name, ...steps, ...path]);
    const part = (partName: string, partType: DataType): string[][] => {
      const isKey = partName === 'key';
      const ids =
        owner === undefined ? {} : { id: NESTED_ID_BASE + (isKey ? -1 : 1) * (IDS_PER_FIELD * owner + depth + 1) };
      return visit(
        { name: partName, type: partType, ...ids },
        isKey ? Repetition.required : Repetition.optional,
        owner,
        depth + 1,
      );
    };
    switch (type.kind) {
      case 'ROW':
        schema.push({ ...element, childCount: type.fields.length });
        return below(type.fields.flatMap((field) => visit(field, Repetition.optional)));
      case 'ARRAY':
        schema.push({ ...element, childCount: 1, converted: Converted.list, logical: { list: {} } });
        schema.push({ name: 'list', repetition: Repetition.repeated, childCount: 1 });
        return below(part('element', type.element), 'list');
      case 'MAP':
      case 'MULTISET': {
        const [key, value] = entryTypes(type);
        schema.push({ ...element, childCount: 1, converted: Converted.map, logical: { map: {} } });
        schema.push({ name: 'key_value', repetition: Repetition.repeated, childCount: 2 });
        return below([...part('key', key), ...part('value', value)], 'key_value');
      }
      default:
        schema.push({ ...element, ...storageOf(type) });
        return [[name]];
    }
  };

  return { schema, paths: fields.map((field) => visit(field, Repetition.optional)) };
}

export type Storage = Omit<SchemaElement, 'name'> & { readonly type: number };

/** A scalar's physical type and its annotations. */
export function storageOf(type: DataType): Storage {
  switch (type.kind) {
    case 'BOOLEAN':
      return { type: Physical.boolean };
    case 'TINYINT':
      return { type: Physical.int32, converted: Converted.int8, logical: { integer: { bits: 8, signed: true } } };
    case 'SMALLINT':
      return { type: Physical.int32, converted: Converted.int16, logical: { integer: { bits: 16, signed: true } } };
    case 'INT':
      return { type: Physical.int32 };
    case 'BIGINT':
      return { type: Physical.int64 };
    case 'FLOAT':
      return { type: Physical.float };
    case 'DOUBLE':
      return { type: Physical.double };
    case 'CHAR':
    case 'VARCHAR':
      return { type: Physical.bytes, converted: Converted.utf8, logical: { string: {} } };
    case 'BINARY':
    case 'VARBINARY':
      return { type: Physical.bytes };
    case 'DATE':
      return { type: Physical.int32, converted: Converted.date, logical: { date: {} } };
    case 'TIME':
      return {
        type: Physical.int32,
        converted: Converted.timeMillis,
        logical: { time: { adjustedToUtc: true, unit: { millis: {} } } },
      };
    case 'DECIMAL': {
      const { precision, scale } = type;
      const decimal = { converted: Converted.decimal, precision, scale, logical: { decimal: { precision, scale } } };
      if (precision <= 18) return { ...decimal, type: precision <= 9 ? Physical.int32 : Physical.int64 };
      return { ...decimal, type: Physical.fixed, typeLength: Math.ceil((precision * Math.log2(10) + 1) / 8) };
    }
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ': {
      if (holdsNanos(type)) return { type: Physical.int96 };
      const micros = type.precision > 3;
      return {
        type: Physical.int64,
        converted: micros ? Converted.timestampMicros : Converted.timestampMillis,
        logical: {
          timestamp: { adjustedToUtc: type.kind === 'TIMESTAMP_LTZ', unit: micros ? { micros: {} } : { millis: {} } },
        },
      };
    }
    default:
      throw unsupported(`storing the type ${type.kind}`);
  }
}
