// Columns' types as messages declare them: Canal's `mysqlType`, and the Kafka Connect `schema` of Debezium's events.
import { literal } from '../../../engine/sql-text.ts';
import { type DataType, types } from '../../../types/data-type.ts';
import type { MysqlTypeName } from '../../mysql/schema/table.ts';
import { columnType } from '../../mysql/schema/types.ts';
import { jsonPointer } from '../../text/json-values.ts';

export interface Declared {
  readonly type: DataType;
  /** The value as the format `json` spells it, from its text in the row `line`. */
  respell?(text: string): string;
}

export type Declaration = ReadonlyMap<string, Declared>;

const MAX_DIGITS = 38;
const MYSQL_TYPE =
  /^(tinyint|smallint|mediumint|int|bigint|decimal|float|double|date|datetime|timestamp)(?:eger)?\b(?:\((\d+)(?:, *(\d+))?\))?/;

export const membersOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};

export function canalDeclaration(mysqlTypes: unknown): Declaration {
  return new Map(
    Object.entries(membersOf(mysqlTypes)).map(([name, text]) => [name, canalType(String(text).toLowerCase())]),
  );
}

/** Canal prints every value as text, and a TIMESTAMP without its zone. */
function canalType(text: string): Declared {
  const [, name, digits, scale = 0] = MYSQL_TYPE.exec(text) ?? [];
  const length = Number(digits ?? 0);
  if (name === undefined || (name === 'decimal' && (length === 0 || Number(scale) > length)))
    return { type: types.string };
  if (/^(date|time)/.test(name)) {
    const type = name === 'date' ? types.date : types.timestamp(Math.min(length, 6));
    return { type, respell: (value) => `CASE WHEN NOT starts_with(${value}, '0000-00-00') THEN ${value} END` };
  }
  const column = { name: '', type: name as MysqlTypeName, length, scale: Number(scale), nullable: true };
  return {
    type: columnType(text.includes('unsigned') ? { ...column, unsigned: true } : column, { tinyint1AsBoolean: false }),
  };
}

/** A text that cannot be converted stays, and is then refused as it is. */
const converted = (type: DataType, convert: (text: string) => string): Declared => ({
  type,
  respell: (text) => `coalesce(TRY(CAST(${convert(text)} AS VARCHAR)), ${text})`,
});

const counted = (type: DataType, make: string): Declared =>
  converted(type, (text) => `${make}(CAST(${text} AS BIGINT))`);

const timeOfDay = (microsPerUnit: number): Declared =>
  converted(types.time(3), (text) => {
    const micros = `CAST(${text} AS BIGINT) * ${microsPerUnit}`;
    return `CASE WHEN ${micros} BETWEEN 0 AND 86399999999 THEN TIME '00:00:00' + to_microseconds(${micros}) END`;
  });

const days = converted(types.date, (text) => `DATE '1970-01-01' + CAST(${text} AS INTEGER)`);

/** By a field's logical name, or else by its type. */
const CONNECT_TYPES = new Map<unknown, Declared>([
  ['boolean', { type: types.boolean }],
  ['int8', { type: types.tinyint }],
  ['int16', { type: types.smallint }],
  ['int32', { type: types.int }],
  ['int64', { type: types.bigint }],
  ['float', { type: types.float }],
  ['double', { type: types.double }],
  ['bytes', { type: types.bytes }],
  ['io.debezium.time.Date', days],
  ['io.debezium.time.Time', timeOfDay(1000)],
  ['io.debezium.time.MicroTime', timeOfDay(1)],
  ['io.debezium.time.Timestamp', counted(types.timestamp(3), 'make_timestamp_ms')],
  ['io.debezium.time.MicroTimestamp', counted(types.timestamp(6), 'make_timestamp')],
  ['io.debezium.time.NanoTimestamp', counted(types.timestamp(9), 'make_timestamp_ns')],
  ['io.debezium.time.ZonedTimestamp', converted(types.timestampLtz(6), (text) => `replace(${text}, 'T', ' ')`)],
  ['org.apache.kafka.connect.data.Date', days],
  ['org.apache.kafka.connect.data.Time', timeOfDay(1000)],
  ['org.apache.kafka.connect.data.Timestamp', counted(types.timestamp(3), 'make_timestamp_ms')],
]);

export const CONNECT_DECIMAL = 'org.apache.kafka.connect.data.Decimal';

export function connectDeclaration(schema: unknown): Declaration {
  const fieldsOf = (struct: unknown): Record<string, unknown>[] =>
    Object.values(membersOf(membersOf(struct).fields)).map(membersOf);
  return new Map(
    fieldsOf(fieldsOf(schema).find(({ field }) => field === 'after')).map(({ field, name, type, parameters }) => [
      String(field),
      name === CONNECT_DECIMAL
        ? connectDecimal(String(field), membersOf(parameters))
        : (CONNECT_TYPES.get(name) ?? CONNECT_TYPES.get(type) ?? { type: types.string }),
    ]),
  );
}

/** It is a JSON number, or else a string: its digits as one signed big-endian integer, in Base64. */
function connectDecimal(name: string, parameters: Record<string, unknown>): Declared {
  const scale = Number(parameters.scale ?? 0);
  if (!Number.isInteger(scale) || scale < 0 || scale >= MAX_DIGITS) return { type: types.string };
  const digits = Math.trunc(Number(parameters['connect.decimal.precision'])) || MAX_DIGITS;
  return converted(types.decimal(Math.min(MAX_DIGITS, Math.max(digits, scale, 1)), scale), (text) => {
    const hex = `hex(from_base64(${text}))`;
    const wide = `unhex(repeat(CASE WHEN ${hex} >= '8' THEN 'F' ELSE '0' END, 32 - length(${hex})) || ${hex})`;
    const unscaled = `CAST(CAST(CAST(${wide} AS BIT) AS HUGEINT) AS DECIMAL(${MAX_DIGITS},0))`;
    const isNumber = `CASE WHEN regexp_full_match(${text}, '-?[\\d.]+([eE][+-]?\\d+)?')
      THEN contains(${text}, '.') OR json_type(line, ${jsonPointer(name)}) != 'VARCHAR' ELSE false END`;
    return `CASE WHEN NOT ${isNumber} THEN ${unscaled} * ${literal(1n, types.decimal(scale + 1, scale))} END`;
  });
}
