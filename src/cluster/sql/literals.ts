import type { Constant } from '../../sql/parse/ast.ts';
import { bareTypeName, type DataType, entryTypes } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { quoteString, scalarText } from '../../types/scalar-text.ts';
import { formatTime, MILLIS_PER_DAY } from '../../types/temporal.ts';
import { notOnCluster } from './text.ts';

/** Paimon 1.3 and Flink 1.20 have none of the three. */
const NEWER_TYPE = /\b(VARIANT|BLOB|VECTOR)\b/;

export function flinkType(type: DataType, owner = ''): string {
  const name = bareTypeName(type);
  const [newer] = NEWER_TYPE.exec(name.replace(/`[^`]*`/g, '')) ?? [];
  if (newer) throw notOnCluster(`the type ${newer}${owner}`);
  return name;
}

/** Flink gives it the same type. */
export function flinkLiteral({ value, type }: Constant): string {
  const cast = (text: string): string => `CAST(${text} AS ${flinkType(type)})`;
  if (value === null) return type.kind === 'NULL' ? 'NULL' : cast('NULL');
  const list = (values: readonly Datum[], typeAt: (i: number) => DataType): string =>
    values.map((item, i) => flinkLiteral({ value: item, type: typeAt(i) })).join(', ');
  switch (type.kind) {
    case 'BOOLEAN':
      return value ? 'TRUE' : 'FALSE';
    case 'INT':
      return signed(String(value));
    case 'DECIMAL':
      return type.scale > 0 ? signed(scalarText(value, type)) : cast(String(value));
    case 'DOUBLE':
      return Number.isFinite(value) ? signed((value as number).toExponential()) : cast(`'${value}'`);
    case 'FLOAT':
      return cast(`'${scalarText(value, type)}'`);
    case 'CHAR':
      return quoteString(value as string);
    case 'VARCHAR':
      return cast(quoteString(value as string));
    case 'BINARY':
    case 'VARBINARY': {
      const text = `X'${Buffer.from(value as Uint8Array).toString('hex')}'`;
      return type.kind === 'BINARY' ? text : cast(text);
    }
    case 'DATE':
    case 'TIMESTAMP':
      return `${type.kind} '${scalarText(value, type)}'`;
    case 'TIME':
      return `TIME '${formatTime(value as number)}'`;
    case 'TIMESTAMP_LTZ':
      if ((value as bigint) % 1_000_000n !== 0n)
        throw notOnCluster('an instant with more than milliseconds as a parameter');
      return `TO_TIMESTAMP_LTZ(${(value as bigint) / 1_000_000n}, 3)`;
    case 'INTERVAL_MONTHS':
      return monthInterval(value as number);
    case 'INTERVAL_MILLIS':
      return timeInterval(Number(value));
    case 'ARRAY':
      return `ARRAY[${list(value as Datum[], () => type.element)}]`;
    case 'MAP':
      return `MAP[${list((value as Datum[][]).flat(), (i) => entryTypes(type)[i % 2]!)}]`;
    case 'ROW':
      return cast(`ROW(${list(value as Datum[], (i) => type.fields[i]!.type)})`);
    default:
      return cast(String(value));
  }
}

/** Two minus signs would start a comment. */
const signed = (number: string): string => (number.startsWith('-') ? `(${number})` : number);

/** Flink takes the unit into the type, and only two digits unless it is told of more. */
function interval(isNegative: boolean, leading: number, unit: string, rest = '', last = ''): string {
  const precision = leading > 99 ? `(${String(leading).length})` : '';
  return `INTERVAL '${isNegative ? '-' : ''}${leading}${rest}' ${unit}${precision}${last && ` TO ${last}`}`;
}

function monthInterval(months: number): string {
  const size = Math.abs(months);
  if (size < 100) return interval(months < 0, size, 'MONTH');
  return interval(months < 0, Math.floor(size / 12), 'YEAR', `-${size % 12}`, 'MONTH');
}

const TIME_UNITS = Object.entries({ DAY: MILLIS_PER_DAY, HOUR: 3_600_000, MINUTE: 60_000, SECOND: 1000 });

function timeInterval(millis: number): string {
  const size = Math.abs(millis);
  const [unit, length] = TIME_UNITS.find(([, each]) => size % each === 0 && size / each < 1000) ?? [];
  if (unit) return interval(millis < 0, size / length!, unit);
  return interval(
    millis < 0,
    Math.floor(size / MILLIS_PER_DAY),
    'DAY',
    ` ${formatTime(size % MILLIS_PER_DAY, 3)}`,
    'SECOND(3)',
  );
}
