import { types } from '../../types/data-type.ts';
import type { Position } from '../../types/errors.ts';
import type { Expression } from './ast.ts';
import { call } from './calls.ts';
import type { Cursor } from './cursor.ts';
import { acceptLiteral, intervalLiteral, literalAt, numberLiteral } from './literals.ts';
import { query, seesSubquery } from './queries.ts';

/** How tightly operators bind. As in Flink, `||` binds like `*`. */
const Level = { or: 1, and: 2, not: 3, is: 4, comparison: 5, membership: 6, sum: 7, product: 8, sign: 9 } as const;

const LEVELS = new Map<string, number>([
  ['OR', Level.or],
  ['AND', Level.and],
  ['IS', Level.is],
  ...['=', '<>', '!=', '<', '<=', '>', '>='].map((key) => [key, Level.comparison] as const),
  ...['NOT', 'IN', 'BETWEEN', 'LIKE', 'SIMILAR', 'OVERLAPS'].map((key) => [key, Level.membership] as const),
  ...['+', '-'].map((key) => [key, Level.sum] as const),
  ...['*', '/', '%', '||'].map((key) => [key, Level.product] as const),
]);

function operator(at: Position, name: string, ...operands: Expression[]): Expression {
  return { kind: 'operator', at, name, operands };
}

export function symbol(at: Position, name: string): Expression {
  return { kind: 'symbol', at, name };
}

export function expression(cursor: Cursor): Expression {
  // Most cells of a long VALUES list are lone literals.
  const next = cursor.peek(1).key;
  return ((next === ',' || next === ')') && acceptLiteral(cursor)) || cursor.nested(() => operation(cursor, Level.or));
}

/** An expression without comparisons, for places where IN or AND belongs to the surrounding syntax. */
export function arithmetic(cursor: Cursor): Expression {
  return cursor.nested(() => operation(cursor, Level.sum));
}

function operation(cursor: Cursor, least: number): Expression {
  const start = cursor.weight;
  let left = prefixed(cursor);
  for (;;) {
    const level = LEVELS.get(cursor.token.key);
    if (level === undefined || level < least) return left;
    // The NOT of `DEFAULT 1 NOT NULL` is no operator.
    if (cursor.token.key === 'NOT' && LEVELS.get(cursor.peek(1).key) !== Level.membership) return left;
    const weight = cursor.weight - start;
    const result = infix(cursor, left, level);
    cursor.repeat(weight, copiesOf(left, result));
    left = result;
  }
}

/** How often an operator's left operand is evaluated. */
function copiesOf(left: Expression, result: Expression): number {
  if (result.kind === 'operator' && result.name === 'NOT' && result.operands[0] !== left)
    return copiesOf(left, result.operands[0]!);
  if (rowItems(left).length === 1) return 1;
  return result.kind === 'inList' ? result.list.length : result.kind === 'quantified' ? 2 : 1;
}

function infix(cursor: Cursor, left: Expression, level: number): Expression {
  const { at } = cursor;
  if (level === Level.membership) {
    return cursor.accept('NOT') ? operator(at, 'NOT', membership(cursor, left)) : membership(cursor, left);
  }
  const { key } = cursor.advance();
  if (level === Level.is) return test(cursor, left, at);
  if (level <= Level.and) {
    const operands = [left];
    do operands.push(operation(cursor, level + 1));
    while (cursor.accept(key));
    return { kind: 'operator', at, name: key, operands };
  }
  const name = key === '!=' ? '<>' : key;
  if (level === Level.comparison && cursor.peek(1).key === '(' && /^(SOME|ANY|ALL)$/.test(cursor.token.key)) {
    const all = cursor.advance().key === 'ALL';
    if (!seesSubquery(cursor))
      cursor.refuse(['('], 'SOME or ALL over a list of values', 'use IN, or a subquery such as (VALUES 1, 2)');
    return { kind: 'quantified', at, operand: left, operator: name, all, query: cursor.parenthesized(query) };
  }
  return operator(at, name, left, operation(cursor, level + 1));
}

function test(cursor: Cursor, left: Expression, at: Position): Expression {
  const negated = cursor.accept('NOT');
  const kind = cursor.oneOf('NULL', 'TRUE', 'FALSE', 'UNKNOWN', 'DISTINCT', 'JSON');
  const prefix = negated ? 'IS NOT' : 'IS';
  if (kind === 'DISTINCT') {
    cursor.expect('FROM');
    return operator(at, `${prefix} DISTINCT FROM`, left, operation(cursor, Level.membership));
  }
  if (kind !== 'JSON' && kind !== 'UNKNOWN') return operator(at, `${prefix} ${kind}`, left);
  const positive =
    kind === 'UNKNOWN'
      ? operator(at, 'IS UNKNOWN', left)
      : operator(at, 'IS JSON', left, symbol(at, cursor.acceptOneOf('VALUE', 'OBJECT', 'ARRAY', 'SCALAR') ?? 'VALUE'));
  return negated ? operator(at, 'NOT', positive) : positive;
}

function membership(cursor: Cursor, left: Expression): Expression {
  const { at } = cursor;
  const kind = cursor.oneOf('IN', 'BETWEEN', 'LIKE', 'SIMILAR', 'OVERLAPS');
  switch (kind) {
    case 'IN':
      if (!seesSubquery(cursor)) return { kind: 'inList', at, operand: left, list: cursor.tuple(expression) };
      return { kind: 'quantified', at, operand: left, operator: '=', all: false, query: cursor.parenthesized(query) };
    case 'BETWEEN': {
      const name = cursor.acceptOneOf('SYMMETRIC', 'ASYMMETRIC') === 'SYMMETRIC' ? 'BETWEEN SYMMETRIC' : kind;
      const low = operation(cursor, Level.sum);
      cursor.expect('AND');
      return operator(at, name, left, low, operation(cursor, Level.sum));
    }
    case 'OVERLAPS':
      return { kind: 'operator', at, name: kind, operands: [left, operation(cursor, Level.sum)].flatMap(rowItems) };
    default: {
      if (kind === 'SIMILAR') cursor.expect('TO');
      const pattern = operation(cursor, Level.sum);
      return operator(at, kind, left, pattern, ...(cursor.accept('ESCAPE') ? [operation(cursor, Level.sum)] : []));
    }
  }
}

/** The items of `(a, b)` or `ROW(a, b)`, or else the expression alone. */
export function rowItems(row: Expression): readonly Expression[] {
  return row.kind === 'operator' && row.name === 'ROW' ? row.operands : [row];
}

function prefixed(cursor: Cursor): Expression {
  const { key } = cursor.token;
  if (key !== 'NOT' && key !== '-' && key !== '+') return postfixed(cursor);
  const { at } = cursor;
  cursor.advance();
  // -2147483648 is an INT although its digits alone are not.
  if (key === '-' && cursor.token.kind === 'number') return numberLiteral(at, `-${cursor.advance().text}`);
  return operator(
    at,
    key,
    cursor.nested(() => operation(cursor, key === 'NOT' ? Level.not : Level.sign)),
  );
}

function postfixed(cursor: Cursor): Expression {
  let operand = acceptLiteral(cursor) ?? primary(cursor);
  while (cursor.token.key === '[' || cursor.token.key === '.') {
    const { at } = cursor;
    if (cursor.advance().key === '.') {
      operand = { kind: 'field', operand, ...cursor.anyIdentifier() };
    } else {
      operand = operator(at, 'ITEM', operand, expression(cursor));
      cursor.expect(']');
    }
  }
  return operand;
}

const WITHOUT_PARENTHESES = /^(CURRENT_(DATE|TIME|TIMESTAMP)|LOCALTIME|LOCALTIMESTAMP)$/;

function primary(cursor: Cursor): Expression {
  const { token, at } = cursor;
  const next = cursor.peek(1);
  if (token.key === '(') {
    if (seesSubquery(cursor)) return { kind: 'subquery', at, query: cursor.parenthesized(query) };
    const operands = cursor.tuple(expression);
    return operands.length === 1 ? operands[0]! : { kind: 'operator', at, name: 'ROW', operands };
  }
  if (cursor.accept('CASE')) return caseExpression(cursor, at);
  if (cursor.accept('EXISTS')) return { kind: 'exists', at, query: cursor.parenthesized(query) };
  if (cursor.accept('INTERVAL')) return interval(cursor, at);
  if ((token.key === 'ARRAY' || token.key === 'MAP') && next.key === '[') {
    cursor.expect(token.key, '[');
    const operands = cursor.sees(']') ? [] : cursor.list(expression);
    cursor.expect(']');
    return { kind: 'operator', at, name: token.key, operands };
  }
  if (next.key === '(' && (token.key === 'LEFT' || token.key === 'RIGHT'))
    return call(cursor, [cursor.advance().text], at);
  if (next.key !== '(' && WITHOUT_PARENTHESES.test(token.key)) return operator(at, cursor.advance().key);
  if (!cursor.seesIdentifier()) throw cursor.expected('an expression');
  const parts = [cursor.identifier().name];
  while (cursor.accept('.')) {
    if (cursor.accept('*')) return { kind: 'star', at, qualifier: parts };
    parts.push(cursor.anyIdentifier().name);
  }
  return cursor.sees('(') ? call(cursor, parts, at) : { kind: 'name', at, parts };
}

function caseExpression(cursor: Cursor, at: Position): Expression {
  const subject = cursor.sees('WHEN') ? undefined : expression(cursor);
  const operands = subject ? [subject] : [];
  cursor.expect('WHEN');
  do {
    const tests = subject ? cursor.list(expression) : [expression(cursor)];
    cursor.expect('THEN');
    const start = cursor.weight;
    const result = expression(cursor);
    cursor.repeat(cursor.weight - start, tests.length);
    for (const each of tests) operands.push(each, result);
  } while (cursor.accept('WHEN'));
  operands.push(cursor.accept('ELSE') ? expression(cursor) : literalAt(at, null, types.null));
  cursor.expect('END');
  return { kind: 'operator', at, name: subject ? 'CASE OF' : 'CASE', operands };
}

function interval(cursor: Cursor, at: Position): Expression {
  const negated = cursor.acceptOneOf('-', '+') === '-';
  if (cursor.token.kind === 'string') return intervalLiteral(cursor, at, cursor.string(), negated);
  const amount = cursor.nested(postfixed);
  if (amount.kind === 'literal' && /^(INT|CHAR|VARCHAR)$/.test(amount.type.kind) && amount.value !== null) {
    return intervalLiteral(cursor, at, String(amount.value), negated);
  }
  return operator(at, '*', intervalLiteral(cursor, at, '1', negated), amount);
}
