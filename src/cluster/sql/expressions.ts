// Expressions as Flink reads them. Every name is quoted, every operator has its parentheses, and every variable its value.
import { FUNCTION_NAMES } from '../../sql/functions/registry.ts';
import type { Expression, ExpressionOf, FrameBound, Query, SortItem, WindowSpec } from '../../sql/parse/ast.ts';
import { backquote, types } from '../../types/data-type.ts';
import { argumentText, pairs } from './calls.ts';
import { flinkLiteral, flinkType } from './literals.ts';
import { flinkName, notOnCluster } from './text.ts';

const BUILT_IN = new Set(FUNCTION_NAMES);
/** The binder itself knows these. */
const OF_QUERIES =
  /^(PROCTIME|GROUPING(_ID)?|GROUP_ID|CURRENT_(DATABASE|WATERMARK)|SOURCE_WATERMARK|(TUMBLE|HOP|SESSION)(_\w+)?)$/;
const NEWER = /VARIANT|PARSE_JSON|BLOB|DESCRIPTOR|VECTOR|DISTANCE/;

const POSTFIX = /^IS (NOT )?(NULL|TRUE|FALSE|UNKNOWN)$/;

export class ExpressionWriter {
  constructor(
    private readonly subquery: (query: Query) => string = ({ at }) => {
      throw notOnCluster('a subquery in this place', undefined, at);
    },
    /** What CURRENT_DATABASE() gives, as the cluster's session is in none of Lochan's. */
    private readonly database?: string,
  ) {}

  readonly text = (expression: Expression): string => {
    const { text } = this;
    switch (expression.kind) {
      case 'literal':
        return flinkLiteral(expression);
      case 'name':
        return flinkName(expression.parts);
      case 'star':
        return [...expression.qualifier.map(backquote), '*'].join('.');
      case 'symbol':
        return expression.name;
      case 'type':
        return flinkType(expression.type);
      case 'operator':
        return this.operator(expression);
      case 'call':
        return this.call(expression);
      case 'cast':
        return `${expression.lenient ? 'TRY_CAST' : 'CAST'}(${text(expression.operand)} AS ${flinkType(expression.type)})`;
      case 'field':
        return `${text(expression.operand)}.${backquote(expression.name)}`;
      case 'inList':
        return `(${text(expression.operand)} IN (${this.list(expression.list)}))`;
      case 'subquery':
        return `(${this.subquery(expression.query)})`;
      case 'exists':
        return `(EXISTS (${this.subquery(expression.query)}))`;
      case 'quantified': {
        const { operand, operator, all, query } = expression;
        const test = operator === '=' && !all ? 'IN' : `${operator} ${all ? 'ALL' : 'SOME'}`;
        return `(${text(operand)} ${test} (${this.subquery(query)}))`;
      }
    }
  };

  list(expressions: readonly Expression[]): string {
    return expressions.map(this.text).join(', ');
  }

  order(items: readonly SortItem[]): string {
    const item = ({ expression, descending, nulls }: SortItem): string =>
      this.text(expression) + (descending ? ' DESC' : '') + (nulls ? ` NULLS ${nulls.toUpperCase()}` : '');
    return items.length === 0 ? '' : `ORDER BY ${items.map(item).join(', ')}`;
  }

  window({ base, partitionBy, orderBy, frame }: WindowSpec): string {
    const bound = ({ side, offset }: FrameBound): string =>
      side === 'CURRENT ROW' ? side : `${offset ? this.text(offset) : 'UNBOUNDED'} ${side}`;
    const parts = [
      partitionBy.length > 0 && `PARTITION BY ${this.list(partitionBy)}`,
      this.order(orderBy),
      frame && `${frame.unit} BETWEEN ${bound(frame.start)} AND ${bound(frame.end)}`,
    ].filter(Boolean);
    if (!base) return `(${parts.join(' ')})`;
    if (frame) throw notOnCluster('a frame that is added to a named window', 'write the window out', base.at);
    return parts.length === 0 ? backquote(base.name) : `(${backquote(base.name)} ${parts.join(' ')})`;
  }

  private operator({ name, operands }: ExpressionOf<'operator'>): string {
    const texts = operands.map(this.text);
    const [first, second, third] = texts;
    switch (name) {
      case 'ROW':
        return `ROW(${texts.join(', ')})`;
      case 'ARRAY':
      case 'MAP':
        return `${name}[${texts.join(', ')}]`;
      case 'ITEM':
        return `${first}[${second}]`;
      case 'CASE':
      case 'CASE OF': {
        const subject = name === 'CASE' ? '' : `${texts.shift()} `;
        const otherwise = texts.pop();
        const branches = pairs(texts).map(([when, then]) => `WHEN ${when} THEN ${then}`);
        return `(CASE ${subject}${branches.join(' ')} ELSE ${otherwise} END)`;
      }
      case 'BETWEEN':
      case 'BETWEEN SYMMETRIC':
        return `(${first} ${name} ${second} AND ${third})`;
      case 'LIKE':
      case 'SIMILAR':
        return `(${first} ${name === 'LIKE' ? name : 'SIMILAR TO'} ${second}${third ? ` ESCAPE ${third}` : ''})`;
      case 'OVERLAPS':
        return `((${first}, ${second}) OVERLAPS (${texts.slice(2).join(', ')}))`;
      case 'IS JSON':
        return `(${first} IS JSON ${second})`;
      default:
        if (texts.length === 0) return name;
        if (POSTFIX.test(name)) return `(${first} ${name})`;
        return texts.length === 1 ? `(${name} ${first})` : `(${texts.join(` ${name} `)})`;
    }
  }

  private call({ parts, operands, distinct, filter, nulls, over, at }: ExpressionOf<'call'>): string {
    const name = parts.join('.').toUpperCase();
    if (name === 'CURRENT_DATABASE' && this.database !== undefined)
      return flinkLiteral({ value: this.database, type: types.string });
    if (NEWER.test(name) || !(BUILT_IN.has(name) || OF_QUERIES.test(name)))
      throw notOnCluster(`the function ${parts.join('.')}`, "only Flink 1.20's own functions run there", at);
    // Flink only estimates it.
    const isExact = name === 'APPROX_COUNT_DISTINCT';
    return [
      `${isExact ? 'COUNT' : name}(${distinct || isExact ? 'DISTINCT ' : ''}${argumentText(name, operands.map(this.text))})`,
      nulls && `${nulls.toUpperCase()} NULLS`,
      filter && `FILTER (WHERE ${this.text(filter)})`,
      over && `OVER ${this.window(over)}`,
    ]
      .filter(Boolean)
      .join(' ');
  }
}
