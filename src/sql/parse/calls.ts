// Function calls, and those among them that have a syntax of their own.
import { dimensionOf, types } from '../../types/data-type.ts';
import { invalid, type Position } from '../../types/errors.ts';
import type { Call, Expression } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { dataType } from './data-types.ts';
import { arithmetic, expression, symbol } from './expressions.ts';
import { literalAt, textLiteral } from './literals.ts';
import { overClause } from './windows.ts';

const ORDERED_WINDOW =
  'an aggregate sees rows in order under OVER (PARTITION BY … ORDER BY … ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)';

/** Reads from the opening parenthesis on. */
export function call(cursor: Cursor, parts: readonly string[], at: Position): Expression {
  const name = parts.length === 1 ? parts[0]!.toUpperCase() : '';
  if (name === 'ROW') return { kind: 'operator', at, name, operands: cursor.tuple(expression) };
  if (name === 'CAST' || name === 'TRY_CAST') {
    return cursor.parenthesized(() => {
      const operand = expression(cursor);
      cursor.expect('AS');
      const type = dataType(cursor);
      if (dimensionOf(type)) throw invalid("only a table's column can be a VECTOR; CAST to an ARRAY", { position: at });
      return { kind: 'cast', at, operand, type, lenient: name === 'TRY_CAST' };
    });
  }
  cursor.expect('(');
  const distinct = cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const operands = Object.hasOwn(ARGUMENTS, name) ? ARGUMENTS[name]!(cursor, at) : plainArguments(cursor);
  const inside = nullTreatment(cursor);
  cursor.refuse(['ORDER', 'BY'], `ORDER BY inside ${name || 'a call'}`, ORDERED_WINDOW);
  cursor.expect(')');
  const nulls = inside ?? nullTreatment(cursor);
  cursor.refuse(['WITHIN', 'GROUP'], 'WITHIN GROUP', ORDERED_WINDOW);
  const filter = cursor.accept('FILTER', '(', 'WHERE') ? expression(cursor) : undefined;
  if (filter) cursor.expect(')');
  const over = cursor.accept('OVER') ? overClause(cursor) : undefined;
  return { kind: 'call', at, parts, operands, distinct, filter, nulls, over };
}

function plainArguments(cursor: Cursor): Expression[] {
  const { at } = cursor;
  if (cursor.accept('*')) return [{ kind: 'star', at, qualifier: [] }];
  return cursor.sees(')') ? [] : cursor.list(expression);
}

function nullTreatment(cursor: Cursor): Call['nulls'] {
  return cursor.accept('IGNORE', 'NULLS') ? 'ignore' : cursor.accept('RESPECT', 'NULLS') ? 'respect' : undefined;
}

function timeUnit(cursor: Cursor): Expression {
  if (cursor.token.kind !== 'word') throw cursor.expected('a unit of time, such as DAY');
  return symbol(
    cursor.at,
    cursor
      .advance()
      .key.replace(/^SQL_TSI_/, '')
      .replace(/S$/, ''),
  );
}

/** The expression after a keyword, as a list of one or none. */
function after(cursor: Cursor, ...keywords: string[]): Expression[] {
  return cursor.acceptOneOf(...keywords) ? [expression(cursor)] : [];
}

function required(cursor: Cursor, keyword: string): Expression {
  cursor.expect(keyword);
  return expression(cursor);
}

function trim(cursor: Cursor, at: Position): Expression[] {
  const side = symbol(at, cursor.acceptOneOf('BOTH', 'LEADING', 'TRAILING') ?? 'BOTH');
  const blank = textLiteral(at, ' ');
  if (cursor.accept('FROM')) return [side, blank, expression(cursor)];
  const first = expression(cursor);
  return cursor.accept('FROM') ? [side, first, expression(cursor)] : [side, blank, first];
}

function rounding(cursor: Cursor): Expression[] {
  const operands = cursor.list(expression);
  return cursor.accept('TO') ? [...operands, timeUnit(cursor)] : operands;
}

function timeArithmetic(cursor: Cursor): Expression[] {
  return [timeUnit(cursor), required(cursor, ','), required(cursor, ',')];
}

function returning(cursor: Cursor, at: Position): Expression {
  return { kind: 'type', at, type: cursor.accept('RETURNING') ? dataType(cursor) : types.string };
}

/** Any number of `… ON EMPTY` and `… ON ERROR`, as the arguments for the one and then the other. */
function behaviours(cursor: Cursor, absent: Expression[], behaviour: () => Expression[]): Expression[] {
  const chosen = { EMPTY: absent, ERROR: absent };
  while (!cursor.sees(')')) {
    const operands = behaviour();
    cursor.expect('ON');
    chosen[cursor.oneOf('EMPTY', 'ERROR')] = operands;
  }
  return [...chosen.EMPTY, ...chosen.ERROR];
}

function jsonValue(cursor: Cursor, at: Position): Expression[] {
  const nothing = literalAt(at, null, types.null);
  const leading = [expression(cursor), required(cursor, ','), returning(cursor, at)];
  const behaviour = (): Expression[] => {
    const kind = cursor.oneOf('NULL', 'ERROR', 'DEFAULT');
    return [symbol(at, kind), kind === 'DEFAULT' ? expression(cursor) : nothing];
  };
  return [...leading, ...behaviours(cursor, [symbol(at, 'NULL'), nothing], behaviour)];
}

function jsonQuery(cursor: Cursor, at: Position): Expression[] {
  const leading = [expression(cursor), required(cursor, ','), returning(cursor, at)];
  const clause = cursor.acceptOneOf('WITH', 'WITHOUT');
  const wrapper =
    clause === 'WITH' ? (cursor.acceptOneOf('CONDITIONAL', 'UNCONDITIONAL') ?? 'UNCONDITIONAL') : 'WITHOUT';
  if (clause) {
    cursor.accept('ARRAY');
    cursor.expect('WRAPPER');
  }
  const behaviour = (): Expression[] => {
    const kind = cursor.oneOf('NULL', 'ERROR', 'EMPTY');
    return [symbol(at, kind === 'EMPTY' ? `EMPTY ${cursor.oneOf('ARRAY', 'OBJECT')}` : kind)];
  };
  return [...leading, symbol(at, wrapper), ...behaviours(cursor, [symbol(at, 'NULL')], behaviour)];
}

function jsonExists(cursor: Cursor, at: Position): Expression[] {
  const leading = [expression(cursor), required(cursor, ',')];
  const onError = cursor.acceptOneOf('TRUE', 'FALSE', 'UNKNOWN', 'ERROR');
  if (!onError) return leading;
  cursor.expect('ON', 'ERROR');
  return [...leading, symbol(at, onError)];
}

function jsonMember(cursor: Cursor): Expression[] {
  if (!/^(VALUE|:)$/.test(cursor.peek(1).key) || cursor.peek(2).key === 'VALUE') cursor.accept('KEY');
  const key = expression(cursor);
  cursor.oneOf('VALUE', ':');
  return [key, expression(cursor)];
}

function jsonConstructor(absent: string, item: (cursor: Cursor) => Expression | Expression[]): ArgumentRule {
  return (cursor, at) => {
    const empty = cursor.sees(')') || cursor.sees('NULL', 'ON') || cursor.sees('ABSENT', 'ON');
    const items = empty ? [] : cursor.list(item).flat();
    const onNull = cursor.acceptOneOf('NULL', 'ABSENT');
    if (onNull) cursor.expect('ON', 'NULL');
    return [symbol(at, onNull ?? absent), ...items];
  };
}

type ArgumentRule = (cursor: Cursor, at: Position) => Expression[];

const ARGUMENTS: Readonly<Record<string, ArgumentRule>> = {
  TRIM: trim,
  EXTRACT: (cursor) => [timeUnit(cursor), required(cursor, 'FROM')],
  FLOOR: rounding,
  CEIL: rounding,
  CEILING: rounding,
  TIMESTAMPADD: timeArithmetic,
  TIMESTAMPDIFF: timeArithmetic,
  SUBSTRING: (cursor) => [expression(cursor), ...after(cursor, 'FROM', ','), ...after(cursor, 'FOR', ',')],
  OVERLAY: (cursor) => [
    expression(cursor),
    required(cursor, 'PLACING'),
    required(cursor, 'FROM'),
    ...after(cursor, 'FOR'),
  ],
  POSITION: (cursor) => [arithmetic(cursor), required(cursor, 'IN'), ...after(cursor, 'FROM')],
  JSON_EXISTS: jsonExists,
  JSON_VALUE: jsonValue,
  JSON_QUERY: jsonQuery,
  JSON_OBJECT: jsonConstructor('NULL', jsonMember),
  JSON_OBJECTAGG: jsonConstructor('NULL', jsonMember),
  JSON_ARRAY: jsonConstructor('ABSENT', expression),
  JSON_ARRAYAGG: jsonConstructor('ABSENT', expression),
};
