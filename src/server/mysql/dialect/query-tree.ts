// What MySQL means by a query that Flink's grammar reads too, where dashboards rely on it.
import { isAggregate } from '../../../sql/functions/registry.ts';
import type { Expression, Grouping, Query, Select } from '../../../sql/parse/ast.ts';
import { childrenOf } from '../../../sql/parse/children.ts';
import { enforce, limits } from '../../../sql/parse/limits.ts';
import { textLiteral } from '../../../sql/parse/literals.ts';
import { type DataType, isText, types } from '../../../types/data-type.ts';
import { placeKey, type QueryTokens, SHIFTS_TIME, TIME_UNIT } from './query-tokens.ts';

type Node = Query | Expression;

/** Rewrites a tree from its leaves up. What does not change stays the same object. */
function transform<T>(tree: T, change: (node: Node) => Node, height = 0): T {
  if (typeof tree !== 'object' || tree === null) return tree;
  const node = tree as unknown as Node;
  if (node.kind === 'literal') return tree;
  enforce(limits.operators, height, node.at);
  const above = height + Number(!Array.isArray(tree) && 'at' in tree);
  const members = Object.entries(tree).map(
    ([key, member]) => [key, key === 'type' ? member : transform(member, change, above)] as const,
  );
  const isSame = members.every(([key, member]) => member === tree[key as keyof T]);
  if (Array.isArray(tree)) return isSame ? tree : (members.map(([, member]) => member) as T);
  return change(isSame ? node : (Object.fromEntries(members) as Node)) as T;
}

const cast = (operand: Expression, type: DataType): Expression => ({
  kind: 'cast',
  at: operand.at,
  operand,
  type,
  lenient: false,
});
const callName = (node: Node): string | undefined =>
  node.kind === 'call' && node.parts.length === 1 ? node.parts[0]!.toUpperCase() : undefined;
const isAggregateCall = (node: Expression): boolean =>
  node.kind === 'call' && !node.over && isAggregate(callName(node) ?? '');
const some = (node: Expression, test: (part: Expression) => boolean): boolean =>
  test(node) || childrenOf(node).some((child) => some(child, test));
const bareName = (node: Expression): string | undefined =>
  node.kind === 'name' && node.parts.length === 1 ? node.parts[0] : undefined;

export function withMysqlMeaning(query: Query, { wholeDivisions, isAboutSchema }: QueryTokens): Query {
  return transform(query, (node) => {
    if (node.kind === 'select')
      return { ...node, ...withLoneHavingAsFilter(withKeys(node, (key) => itemAt(node, key))) };
    if (node.kind === 'operator' && node.name === '/' && wholeDivisions.has(placeKey(node.at)))
      return cast(node, types.bigint);
    if (node.kind === 'operator' && node.name === 'LIKE' && node.operands.length === 2)
      return withBackslashEscape(node);
    if (node.kind === 'call' && SHIFTS_TIME.test(callName(node) ?? '')) return asTimestampAdd(node);
    if (isAboutSchema && node.kind === 'call' && /^(UPPER|LOWER|CONCAT)$/.test(callName(node) ?? ''))
      return { ...node, operands: node.operands.map((operand) => cast(operand, types.string)) };
    return node;
  });
}

/** `DATE_ADD(time, INTERVAL count unit)` and its kin, which by now have three arguments. */
function asTimestampAdd(call: Expression & { kind: 'call' }): Expression {
  const [{ at }, [time, given, unit]] = [call, call.operands];
  const name = unit?.kind === 'literal' ? String(unit.value) : '';
  if (!time || !given || !TIME_UNIT.test(name)) return call;
  const count = given.kind === 'literal' && isText(given.type) ? cast(given, types.bigint) : given;
  const signed: Expression = callName(call)!.includes('ADD')
    ? count
    : { kind: 'operator', at, name: '-', operands: [count] };
  return { ...call, parts: ['TIMESTAMPADD'], operands: [{ kind: 'symbol', at, name }, signed, time] };
}

/** In MySQL's patterns a backslash makes any character stand for itself. */
function withBackslashEscape(like: Expression & { kind: 'operator' }): Expression {
  const [text, pattern] = like.operands as [Expression, Expression];
  if (pattern.kind !== 'literal' || !isText(pattern.type) || !String(pattern.value).includes('\\')) return like;
  const strict = String(pattern.value).replace(/\\(.?)/gs, (pair, next) =>
    '%_\\'.includes(next) ? pair.padEnd(2, '\\') : next,
  );
  return { ...like, operands: [text, textLiteral(pattern.at, strict), textLiteral(pattern.at, '\\')] };
}

function withKeys<T extends Select>(select: T, replacement: (key: Expression) => Expression | undefined): T {
  const replace = (grouping: Grouping): Grouping => {
    const key = grouping.kind === 'keys' && grouping.keys.length === 1 ? replacement(grouping.keys[0]!) : undefined;
    return key ? { kind: 'keys', keys: [key] } : grouping;
  };
  const groupBy = select.groupBy?.map(replace);
  return groupBy?.some((grouping, i) => grouping !== select.groupBy![i]) ? { ...select, groupBy } : select;
}

/** `GROUP BY 2` means the second item. */
function itemAt({ items }: Select, key: Expression): Expression | undefined {
  if (key.kind !== 'literal' || key.type.kind !== 'INT' || items.some(({ expression }) => expression.kind === 'star'))
    return undefined;
  return items[Number(key.value) - 1]?.expression;
}

const aliased = ({ items }: Select, name: Expression): Expression | undefined =>
  items.find(({ alias }) => alias !== undefined && alias === bareName(name))?.expression;

/** Aggregates and subqueries see the table's columns, and so do names that are grouped by. */
function havingWithAliases(select: Select, condition: Expression): Expression {
  const keys = (select.groupBy ?? []).flatMap((grouping) =>
    grouping.kind === 'keys' ? grouping.keys.map(bareName) : [],
  );
  const outer = new Set<Node>();
  const collect = (node: Expression): void => {
    if (node.kind === 'name' && !keys.includes(bareName(node))) outer.add(node);
    if (!isAggregateCall(node)) childrenOf(node).forEach(collect);
  };
  collect(condition);
  return transform(condition, (node) => (outer.has(node) && aliased(select, node as Expression)) || node);
}

/** Without groups and aggregates, HAVING filters the rows by their items. */
function withLoneHavingAsFilter(select: Select): Select {
  const { having, where, groupBy, items } = select;
  if (
    !having ||
    groupBy ||
    [having, ...items.map((item) => item.expression)].some((part) => some(part, isAggregateCall))
  )
    return select;
  const filter = havingWithAliases(select, having);
  return {
    ...select,
    having: undefined,
    where: where ? { kind: 'operator', at: having.at, name: 'AND', operands: [where, filter] } : filter,
  };
}

/** For a query that names a column which does not exist: GROUP BY and HAVING may mean an item by its alias. */
export function withAliasesResolved(query: Query): Query {
  return transform(query, (node) => {
    if (node.kind !== 'select') return node;
    const keyed = withKeys(node, (key) => {
      const item = aliased(node, key);
      return item && !some(item, (part) => bareName(part) === bareName(key)) ? item : undefined;
    });
    const having = node.having && havingWithAliases(keyed, node.having);
    return having === node.having ? keyed : { ...keyed, having };
  });
}
