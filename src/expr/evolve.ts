// Reading a file's values as the type that their column has since been given, as Paimon does.

import { literal } from '../engine/sql-text.ts';
import {
  childTypes,
  type DataType,
  type Field,
  isBinary,
  isInteger,
  isNested,
  isNumeric,
  isText,
  isTimePoint,
  isTimestamp,
  MAX_LENGTH,
  types,
} from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { powerOfTen } from '../types/decimal.ts';
import { checkTimeZone } from '../types/time-zone.ts';
import { type CastContext, castSql, rebuildSql } from './cast.ts';
import { castDatum, fitText } from './cast-datum.ts';
import { canCast, isIdentityCast } from './cast-rules.ts';
import type { ExpressionContext } from './context.ts';
import { printText, type Spelling } from './print-text.ts';
import { scripted } from './scripted.ts';
import { share } from './share.ts';
import { epochMillisSql } from './timestamps.ts';

const isEpoch = (type: DataType): boolean => type.kind === 'INT' || type.kind === 'BIGINT';

/** For each part of `to`, the position of the part of `from` that it continues; -1 for a new field. */
function origins(from: DataType, to: DataType): number[] {
  if (from.kind !== 'ROW' || to.kind !== 'ROW') return childTypes(to).map((_, i) => i);
  const same = (a: Field, b: Field): boolean =>
    a.id === undefined || b.id === undefined ? a.name === b.name : a.id === b.id;
  return to.fields.map((field) => from.fields.findIndex((old) => same(old, field)));
}

/** Whether Paimon lets a column change from one type to the other. Nullability is not considered. */
export function canEvolve(from: DataType, to: DataType): boolean {
  if (from.kind === 'VARIANT' || to.kind === 'VARIANT') return from.kind === to.kind;
  if (isNested(to)) {
    if (from.kind !== to.kind) return false;
    const [sources, targets] = [childTypes(from), childTypes(to)];
    if (to.kind !== 'ARRAY' && to.kind !== 'ROW' && !isIdentityCast(sources[0]!, targets[0]!)) return false;
    return origins(from, to).every((old, i) => old < 0 || canEvolve(sources[old]!, targets[i]!));
  }
  if (isText(to) && isTimePoint(from)) return to.kind === 'VARCHAR' && to.length === MAX_LENGTH;
  if ((isText(to) && from.kind === 'MULTISET') || (to.kind === 'BOOLEAN' && isNumeric(from) && !isInteger(from)))
    return false;
  return canCast(from, to) || (isEpoch(from) && isTimestamp(to)) || (isTimestamp(from) && isEpoch(to));
}

/** Time zones play no part: what a table holds must not depend on who reads or compacts it. */
export function evolveSql(
  sql: string,
  from: DataType,
  to: DataType,
  context: Pick<ExpressionContext, 'function'> & Partial<ExpressionContext>,
): string {
  return convert(sql, from, to, {
    function: (script) => context.function(script),
    timeZone: 'UTC',
    now: 0,
    mode: 'cast',
  });
}

const PAIMON: Spelling = { word: (word) => word, arrow: ' -> ', row: (fields) => `{${fields}}` };

function convert(sql: string, from: DataType, to: DataType, context: CastContext): string {
  if (isNested(to)) {
    if (isUnchanged(from, to)) return sql;
    const [sources, targets, positions] = [childTypes(from), childTypes(to), origins(from, to)];
    return rebuildSql(sql, to, (oldPart, i) => {
      const old = positions[i]!;
      return old < 0 ? literal(null, targets[i]!) : convert(oldPart(old), sources[old]!, targets[i]!, context);
    });
  }
  const inScript = (evaluate: (value: never) => Datum, value = sql): string =>
    scripted(context, { key: 'evolve', parameters: [from], returns: to, evaluate }, [value]);
  if (isText(to) && isNested(from)) return inScript((value) => printText(value, from, checkTimeZone('UTC'), PAIMON));
  if (isText(to) && from.kind === 'BOOLEAN') return inScript((value) => fitText(String(value), to));
  if (isText(to) && isBinary(from)) return castSql(sql, from, types.string, context);
  if (isText(from) && to.kind === 'DECIMAL') return castSql(sql, from, to, { ...context, mode: 'try' });
  if (isText(from) && isTimePoint(to) && to.kind !== 'TIMESTAMP_LTZ') {
    // Bare digits count the type's own unit since 1970.
    const count = (text: string): Datum => {
      if (!isTimestamp(to)) return castDatum(text, from, types.int, context);
      return BigInt(text) * powerOfTen(9 - to.precision);
    };
    return share([sql], (text) => {
      return `CASE WHEN regexp_full_match(${text}, '\\d+') THEN ${inScript(count, text)} ELSE ${castSql(text, from, to, context)} END`;
    });
  }
  if (isInteger(from) && isTimestamp(to)) {
    return castSql(`make_timestamp(CAST(${sql} AS BIGINT) * 1000000)`, types.timestamp(0), to, context);
  }
  if (isTimestamp(from) && isNumeric(to))
    return castSql(`(${epochMillisSql(sql, from)} // 1000)`, types.bigint, to, context);
  return castSql(sql, from, to, context);
}

function isUnchanged(from: DataType, to: DataType): boolean {
  if (!isNested(from) || !isNested(to)) return isIdentityCast(from, to);
  const [sources, targets] = [childTypes(from), childTypes(to)];
  return (
    sources.length === targets.length &&
    origins(from, to).every((old, i) => old === i && isUnchanged(sources[i]!, targets[i]!))
  );
}
