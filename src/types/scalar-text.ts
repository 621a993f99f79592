import type { DataType } from './data-type.ts';
import type { Datum } from './datum.ts';
import { formatDecimal } from './decimal.ts';
import { formatDouble, formatFloat } from './floating.ts';
import { formatDate, formatTimestamp } from './temporal.ts';

/** A value as both Flink and Paimon cast it to text, in UTC. They differ on BOOLEAN, TIME and the nested types. */
export function scalarText(value: NonNullable<Datum>, type: DataType): string {
  switch (type.kind) {
    case 'FLOAT':
      return formatFloat(value as number);
    case 'DOUBLE':
      return formatDouble(value as number);
    case 'DECIMAL':
      return formatDecimal(value as bigint, type.scale);
    case 'DATE':
      return formatDate(value as number);
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return formatTimestamp(value as bigint, type.precision);
    case 'BINARY':
    case 'VARBINARY':
      return Buffer.from(value as Uint8Array).toString();
    default:
      return String(value);
  }
}

/** A string literal of Flink SQL. */
export const quoteString = (text: string): string => `'${text.replaceAll("'", "''")}'`;
