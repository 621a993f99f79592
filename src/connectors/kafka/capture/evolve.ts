// A table only grows: it gains the columns that its messages show, and its types widen to hold their values.
import { commonType } from '../../../expr/coercion.ts';
import {
  type DataType,
  type Field,
  isFloating,
  isNumeric,
  typeName,
  types,
  withNullable,
} from '../../../types/data-type.ts';
import { invalid, unsupported } from '../../../types/errors.ts';
import type { CapturedTable } from '../../capture.ts';
import type { Sighting } from './survey.ts';

const MAX_COLUMNS = 1000;

function widen(left: DataType, right: DataType): DataType {
  if (left.kind !== right.kind && [left, right].some(isFloating) && [left, right].every(isNumeric)) {
    return [left, right].some(({ kind }) => kind === 'DECIMAL') ? types.string : types.double;
  }
  const common = left.kind === right.kind || isNumeric(left) ? commonType([left, right]) : undefined;
  const losesDigits = [left, right].some(
    (type) => type.kind === 'DECIMAL' && common?.kind === 'DECIMAL' && common.scale < type.scale,
  );
  return common === undefined || losesDigits ? types.string : common;
}

/** The table that holds the sighted rows too. It is `known` itself if that does. */
export function evolved(known: CapturedTable | undefined, sighting: Sighting): CapturedTable {
  const { database, name } = sighting;
  const columns = new Map<string, DataType | undefined>(
    known?.fields.map((field) => [field.name, withNullable(field.type, true)]),
  );
  for (const [key, type] of sighting.columns) {
    const earlier = columns.get(key);
    columns.set(key, earlier && type ? widen(earlier, type) : (earlier ?? type));
  }
  if (columns.size > MAX_COLUMNS)
    throw invalid(
      `the messages of ${database}.${name} have more than ${MAX_COLUMNS} different keys; read the topic as a table with declared columns`,
    );
  if (columns.has('')) throw invalid(`a message of ${database}.${name} has an empty key, which can name no column`);

  const named = sighting.primaryKeys.filter((key) => key.length > 0);
  const primaryKey = known?.primaryKey ?? named[0] ?? [];
  const other = named.find((key) => `${key.toSorted()}` !== `${primaryKey.toSorted()}`);
  if (other)
    throw unsupported(`changing the primary key of ${database}.${name} from (${primaryKey}) to (${other})`, {
      remedy: 'send those messages to another topic and table',
    });
  const absent = primaryKey.find((key) => !columns.has(key));
  if (absent !== undefined)
    throw invalid(`the messages of ${database}.${name} have '${absent}' in their key, but not in their rows`);

  const fields = [...columns].map(
    ([key, type]): Field => ({ name: key, type: withNullable(type ?? types.string, !primaryKey.includes(key)) }),
  );
  const isKnown = (field: Field, i: number): boolean =>
    known?.fields[i] !== undefined && typeName(known.fields[i].type) === typeName(field.type);
  return known && fields.every(isKnown) ? known : { database, name, fields, primaryKey };
}
