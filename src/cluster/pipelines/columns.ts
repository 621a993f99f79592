// Where the `mysql-cdc` connector would give another value than Lochan's source, the column is read raw and converted.
import type { MysqlColumn } from '../../connectors/mysql/schema/table.ts';
import { backquote, type DataType, type Field, types } from '../../types/data-type.ts';
import { flinkType } from '../sql/literals.ts';
import { notOnCluster } from '../sql/text.ts';

export interface Reading {
  readonly declared: DataType;
  readonly value: string;
}

const EPOCH = "TIMESTAMP '1970-01-01 00:00:00.000000'";

/** `timeZone` is that of Flink's session. */
export function readingOf({ name, type }: Field, column: MysqlColumn, timeZone: string): Reading {
  const raw = backquote(name);
  // The connector takes only 1 for true.
  if (type.kind === 'BOOLEAN' && column.type === 'tinyint') return { declared: types.tinyint, value: `(${raw} <> 0)` };
  // It gives an empty SET one empty member.
  if (column.type === 'set') return { declared: type, value: `ARRAY_REMOVE(${raw}, '')` };
  // It leaves its own escape before a comma, takes the zero year for 1900, and widens a FLOAT(m, d) without rounding it.
  if (column.labels?.some((label) => label.includes(',')))
    return { declared: type, value: `REPLACE(${raw}, '\\,', ',')` };
  if (column.type === 'year') return { declared: type, value: `CASE ${raw} WHEN 1900 THEN 0 ELSE ${raw} END` };
  if (column.type === 'float' && type.kind === 'DOUBLE')
    return { declared: type, value: `ROUND(${raw}, ${column.scale ?? 0})` };
  if (type.kind !== 'TIMESTAMP_LTZ') return { declared: type, value: raw };
  // It shifts an instant by the server's time zone. Its text is in UTC.
  const given = `CAST(REPLACE(REPLACE(${raw}, 'T', ' '), 'Z', '') AS TIMESTAMP(6))`;
  // MySQL's zero arrives as the epoch, which a TIMESTAMP cannot otherwise be.
  const clock = type.nullable ? `NULLIF(${given}, ${EPOCH})` : given;
  if (timeZone === 'UTC') return { declared: types.string, value: `CAST(${clock} AS ${flinkType(type)})` };
  if (type.precision > 3)
    throw notOnCluster(`the microseconds of column '${name}' beside a transform in the time zone ${timeZone}`);
  const seconds = `CAST(TIMESTAMPDIFF(SECOND, ${EPOCH}, ${clock}) AS BIGINT)`;
  const millis = `${seconds} * 1000 + MOD(EXTRACT(MILLISECOND FROM ${clock}), 1000)`;
  return { declared: types.string, value: `CAST(TO_TIMESTAMP_LTZ(${millis}, 3) AS ${flinkType(type)})` };
}
