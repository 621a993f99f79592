// Values as the library's users get them.
import { type DataType, entryTypes, type Field } from './data-type.ts';
import type { Datum } from './datum.ts';
import { formatDecimal } from './decimal.ts';
import { objectMaker } from './object-maker.ts';
import { formatDate, formatTime, formatTimestamp } from './temporal.ts';
import { variantJson } from './variant/print-json.ts';

/**
 * BIGINT is a bigint and the other integers and floats are numbers. Decimals, dates, times and timestamps are text with
 * all their digits; a TIMESTAMP_LTZ is ISO 8601 in UTC. A MAP or MULTISET is a `Map`, and a ROW an object. A VARIANT is JSON text.
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | Map<Value, Value> | Row;

export interface Row {
  [column: string]: Value;
}

export type ToValue = (datum: Datum) => Value;

const same: ToValue = (datum) => datum as Value;

export function valueConverter(type: DataType): ToValue {
  const convert = nonNullValueConverter(type);
  return convert === same ? same : (datum) => (datum === null ? null : convert(datum));
}

function nonNullValueConverter(type: DataType): ToValue {
  switch (type.kind) {
    case 'DECIMAL':
      return (datum) => formatDecimal(datum as bigint, type.scale);
    case 'DATE':
      return (datum) => formatDate(datum as number);
    case 'TIME':
      return (datum) => formatTime(datum as number);
    case 'TIMESTAMP':
      return (datum) => formatTimestamp(datum as bigint);
    case 'TIMESTAMP_LTZ':
      return (datum) => `${formatTimestamp(datum as bigint).replace(' ', 'T')}Z`;
    case 'VARIANT':
      return (datum) => variantJson(datum as Uint8Array);
    case 'ARRAY': {
      const element = valueConverter(type.element);
      return element === same ? same : (datum) => (datum as Datum[]).map(element);
    }
    case 'MAP':
    case 'MULTISET': {
      const [key, value] = entryTypes(type).map(valueConverter) as [ToValue, ToValue];
      return (datum) => new Map((datum as [Datum, Datum][]).map((entry) => [key(entry[0]), value(entry[1])]));
    }
    case 'ROW': {
      const members = type.fields.map((field) => valueConverter(field.type));
      const makeRows = objectMaker<Value>(type.fields);
      return (datum) =>
        makeRows(
          members.map((member, i) => [member((datum as Datum[])[i]!)]),
          1,
        )[0]!;
    }
    default:
      return same;
  }
}

/** Turns a batch's columns into one object per row. */
export function rowMaker(fields: readonly Field[]): (columns: readonly (readonly Datum[])[], length: number) => Row[] {
  const converters = fields.map((field) => valueConverter(field.type));
  const makeRows = objectMaker<Value>(fields);
  return (columns, length) =>
    makeRows(
      converters.map((convert, i) => (convert === same ? (columns[i] as Value[]) : columns[i]!.map(convert))),
      length,
    );
}
