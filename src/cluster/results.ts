// From the gateway's JSON to Lochan's values.
import type { Batch } from '../engine/relation.ts';
import { batchOf } from '../engine/relation.ts';
import { type DataType, entryTypes, type Field, isText } from '../types/data-type.ts';
import { type Datum, RowKind } from '../types/datum.ts';
import { rescale } from '../types/decimal.ts';
import { LochanError } from '../types/errors.ts';
import { parseDate, parseTime, parseTimestamp } from '../types/temporal.ts';
import { millisOf, offsetOfWallTime, type TimeZone, toInstant } from '../types/time-zone.ts';
import type { GatewayRow } from './gateway.ts';
import { notOnCluster } from './sql/text.ts';

interface Column {
  readonly name: string;
  /** The gateway writes an instant as the time on this zone's clocks, although with a Z. */
  readonly zone: TimeZone;
}

type Reader = (json: unknown) => Datum;

const KINDS = {
  INSERT: RowKind.insert,
  UPDATE_BEFORE: RowKind.updateBefore,
  UPDATE_AFTER: RowKind.updateAfter,
  DELETE: RowKind.delete,
};

/** Throws for a column that the gateway cannot send. With `changes`, a batch's last column has the kinds. */
export function batchReader(
  fields: readonly Field[],
  changes: boolean,
  zone: TimeZone,
): (rows: readonly GatewayRow[]) => Batch {
  const readers = fields.map(({ name, type }) => readerOf(type, { name, zone }));
  const datums = ({ kind, fields: values }: GatewayRow): Datum[] => [
    ...readers.map((read, i) => read(values[i])),
    ...(changes ? [KINDS[kind]] : []),
  ];
  return (rows) => batchOf(rows.map(datums), fields.length + Number(changes));
}

function readerOf(type: DataType, column: Column): Reader {
  const read = presentReader(type, column);
  return (json) => {
    const datum = json === null || json === undefined ? null : read(json as never);
    if (datum !== undefined) return datum;
    throw new LochanError(
      'internal',
      `the cluster gave '${json}' for column '${column.name}', which is no ${type.kind}`,
    );
  };
}

function presentReader(type: DataType, column: Column): (json: never) => Datum | undefined {
  switch (type.kind) {
    case 'TINYINT':
    case 'SMALLINT':
    case 'INT':
    case 'DOUBLE':
    case 'INTERVAL_MONTHS':
      return Number;
    case 'FLOAT':
      return (text) => Math.fround(Number(text));
    case 'BIGINT':
    case 'INTERVAL_MILLIS':
      return BigInt;
    case 'DECIMAL':
      return (text) => unscaled(text, type.scale);
    case 'BINARY':
    case 'VARBINARY':
      return (text: string) => Buffer.from(text, 'base64');
    case 'DATE':
      return parseDate;
    case 'TIME':
      return parseTime;
    case 'TIMESTAMP':
      return wallTime;
    case 'TIMESTAMP_LTZ':
      return (text) => instantAt(text, column);
    case 'ARRAY': {
      const element = readerOf(type.element, column);
      return (items: unknown[]) => items.map(element);
    }
    case 'MAP':
    case 'MULTISET': {
      const [key, valueType] = entryTypes(type);
      if (!isText(key))
        throw notOnCluster(
          `showing column '${column.name}', whose keys are not text,`,
          'select its MAP_ENTRIES, or write it to a table',
        );
      const value = readerOf(valueType, column);
      return (entries: object) => Object.entries(entries).map(([name, item]) => [name, value(item)]);
    }
    case 'ROW': {
      const members = type.fields.map((field) => readerOf(field.type, column));
      return (row: Record<string, unknown>) => members.map((read, i) => read(row[type.fields[i]!.name]));
    }
    default:
      return (json) => json;
  }
}

const wallTime = (text: string): bigint | undefined => parseTimestamp(text.replace('T', ' ').replace(/Z$/, ''));

function instantAt(text: string, { name, zone }: Column): bigint | undefined {
  const wall = wallTime(text);
  if (wall === undefined) return undefined;
  const millis = millisOf(wall);
  if (offsetOfWallTime(zone, millis, 'earlier') === offsetOfWallTime(zone, millis, 'later'))
    return toInstant(wall, zone);
  throw notOnCluster(
    `showing an instant of column '${name}' in an hour that the clocks repeat`,
    "SET 'table.local-time-zone' = 'UTC'",
  );
}

/** Java may write a decimal with an exponent. */
function unscaled(text: string, scale: number): bigint | undefined {
  const [, whole, fraction = '', exponent = '0'] = /^(-?\d+)(?:\.(\d+))?(?:E([+-]?\d+))?$/i.exec(text) ?? [];
  return whole === undefined ? undefined : rescale(BigInt(whole + fraction), fraction.length - Number(exponent), scale);
}
