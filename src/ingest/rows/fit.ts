// Puts values into a column of another type, and tells which of them it cannot hold.
import { engineType, literal } from '../../engine/sql-text.ts';
import { castSql } from '../../expr/cast.ts';
import { canCast } from '../../expr/cast-rules.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { type DataType, isBinary, isFloating, isInteger, isNumeric, isText, types } from '../../types/data-type.ts';
import { holdsType } from '../schema/types.ts';

export interface Fitted {
  readonly sql: string;
  /** A condition that holds unless the value, which is not NULL, would be lost. Absent if no value can be. */
  readonly fits?: string;
}

/** With `rounding`, a value may lose digits after the point, or a time its fraction. */
export function fit(
  value: string,
  from: DataType,
  to: DataType,
  context: ExpressionContext,
  rounding: boolean,
): Fitted {
  const cast = (sql: string, source: DataType, target: DataType): string =>
    castSql(sql, source, target, { ...context, mode: 'try' });
  if (isText(to)) {
    // Paimon prints a stored BOOLEAN in lower case.
    const sql = from.kind === 'BOOLEAN' ? `CAST(${value} AS VARCHAR)` : cast(value, from, types.string);
    const lossy = isBinary(from) && `encode(${sql}) = ${value}`;
    const limited = !holdsType(types.varchar(to.length), from) && `length(${sql}) <= ${to.length}`;
    return lossy || limited ? { sql, fits: [lossy, limited].filter(Boolean).join(' AND ') } : { sql };
  }
  if (!canCast(from, to)) return { sql: literal(null, to), fits: 'false' };
  const sql = cast(value, from, to);
  if (holdsType(to, from) && !(from.kind === 'BIGINT' && isFloating(to))) return { sql };
  if (isBinary(to)) return { sql, fits: `octet_length(${cast(value, from, types.bytes)}) <= ${to.length}` };
  const isWhole = isInteger(to) || (to.kind === 'BOOLEAN' && !isText(from));
  if (isWhole || (!rounding && !isText(from) && canCast(to, from))) {
    return { sql, fits: `${cast(sql, to, from)} = ${value}` };
  }
  const asDouble = (number: string): string => `TRY_CAST(${number} AS ${engineType(types.double)})`;
  const exact = !rounding && isNumeric(to) && !isFloating(to);
  return { sql, fits: exact ? `${asDouble(sql)} = ${asDouble(value)}` : `${sql} IS NOT NULL` };
}
