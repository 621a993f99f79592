// Queries as Flink reads them. Tables get their full names, and each use of a view or a WITH query is written out, as
// open-source Flink knows nothing of Lochan's views.
import type { Referent, Resolution } from '../../sql/bind/resolve-names.ts';
import type { NamedTable } from '../../sql/context.ts';
import type {
  Alias,
  FromItem,
  FromOf,
  Grouping,
  JoinHint,
  Query,
  Select,
  TableReference,
} from '../../sql/parse/ast.ts';
import { itemsOf, namesOf } from '../../sql/parse/join-hints.ts';
import { backquote } from '../../types/data-type.ts';
import { withoutOptions } from '../../types/options.ts';
import { ExpressionWriter } from './expressions.ts';
import { nameList, notOnCluster, optionList } from './text.ts';

export interface Surroundings {
  readonly resolution: Resolution;
  readonly database: string;
  readonly streaming: boolean;
  /** One use of a table, with its hint. */
  table(reference: TableReference, named: NamedTable): string;
}

const clause = (keyword: string, text: string | undefined): string | undefined => text && `${keyword} ${text}`;
const joined = (parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

function aliasText(alias: Pick<Alias, 'name' | 'columns'> | undefined): string {
  return alias
    ? ` AS ${backquote(alias.name)}${alias.columns ? ` ${nameList(alias.columns.map(({ name }) => name))}` : ''}`
    : '';
}

export class QueryWriter {
  readonly expressions: ExpressionWriter;

  constructor(private readonly around: Surroundings) {
    this.expressions = new ExpressionWriter((query) => this.text(query), around.database);
  }

  text(query: Query): string {
    const { expressions } = this;
    switch (query.kind) {
      case 'select':
        return this.select(query);
      case 'values':
        return `VALUES ${query.rows.map((row) => `(${expressions.list(row)})`).join(', ')}`;
      case 'setOperation': {
        // Flink takes no subquery that starts with a parenthesis.
        const operand = (input: Query, i: number): string =>
          input.kind === 'select' ? this.text(input) : `${i === 0 ? 'SELECT * FROM ' : ''}(${this.text(input)})`;
        return query.inputs.map(operand).join(` ${query.operator}${query.all ? ' ALL' : ''} `);
      }
      case 'with':
        return this.text(query.body);
      case 'ordered': {
        const { input, orderBy, limit, offset, at } = query;
        if (offset !== undefined && limit === undefined) throw notOnCluster('OFFSET without LIMIT', undefined, at);
        return joined([
          input.kind === 'select' || input.kind === 'setOperation'
            ? this.text(input)
            : `SELECT * FROM (${this.text(input)})`,
          expressions.order(orderBy),
          clause('LIMIT', limit?.toString()),
          clause('OFFSET', offset?.toString()),
        ]);
      }
    }
  }

  private select(select: Select): string {
    const { distinct, items, from, where, groupBy, having, windows } = select;
    const { expressions } = this;
    const columns = items.map(
      ({ expression, alias }) => expressions.text(expression) + (alias === undefined ? '' : ` AS ${backquote(alias)}`),
    );
    return joined([
      'SELECT',
      joinHints(select),
      distinct && 'DISTINCT',
      columns.join(', '),
      clause('FROM', from && this.from(from)),
      clause('WHERE', where && expressions.text(where)),
      clause('GROUP BY', groupBy && (groupBy.map((grouping) => this.grouping(grouping)).join(', ') || '()')),
      clause('HAVING', having && expressions.text(having)),
      clause(
        'WINDOW',
        windows.map(({ name, spec }) => `${backquote(name.name)} AS ${expressions.window(spec)}`).join(', '),
      ),
    ]);
  }

  private grouping(grouping: Grouping): string {
    const { expressions } = this;
    if (grouping.kind === 'sets') return `GROUPING SETS (${grouping.sets.map((set) => this.grouping(set)).join(', ')})`;
    if (grouping.kind !== 'keys')
      return `${grouping.kind.toUpperCase()} (${grouping.units.map((keys) => this.grouping({ kind: 'keys', keys })).join(', ')})`;
    return grouping.keys.length === 1 ? expressions.list(grouping.keys) : `(${expressions.list(grouping.keys)})`;
  }

  private from(item: FromItem): string {
    switch (item.kind) {
      case 'table':
        return this.table(item, this.around.resolution.relations.get(item)!);
      case 'derived':
        return `${item.lateral ? 'LATERAL ' : ''}(${this.text(item.query)})${aliasText(item.alias)}`;
      case 'unnest':
        if (item.ordinality) throw notOnCluster('UNNEST … WITH ORDINALITY', undefined, item.at);
        return `UNNEST(${this.expressions.list(item.operands)})${aliasText(item.alias)}`;
      case 'search':
        throw notOnCluster('vector search', undefined, item.at);
      case 'windowed':
        return this.windowed(item);
      case 'join':
        return this.join(item);
    }
  }

  private table(reference: TableReference, found: Referent): string {
    const { alias, asOf, name } = reference;
    if (found.kind === 'table') {
      const time = asOf ? ` FOR SYSTEM_TIME AS OF ${this.expressions.text(asOf)}` : '';
      return `${this.around.table(reference, found)}${time}${aliasText(alias ?? { name: name.parts.at(-1)!, columns: undefined })}`;
    }
    if (asOf) throw notOnCluster('FOR SYSTEM_TIME AS OF on a view', 'join its table', reference.at);
    const [query, own] =
      found.kind === 'view'
        ? [found.query, found.columnNames?.map((column) => ({ name: column, at: name.at }))]
        : [found.definition.query, found.definition.columns];
    return `(${this.text(query)})${aliasText({ name: alias?.name ?? name.parts.at(-1)!, columns: alias?.columns ?? own })}`;
  }

  /** A window function takes only a table's name, which can have no hint. */
  private windowed(item: FromOf<'windowed'>): string {
    if (item.function === 'SESSION' && !this.around.streaming)
      throw notOnCluster('a SESSION window in batch mode', undefined, item.at);
    const partitioning =
      item.partitionBy.length > 0 && `PARTITION BY ${nameList(item.partitionBy.map(({ name }) => name))}`;
    const operands = [
      joined(['TABLE `windowed`', partitioning]),
      `DESCRIPTOR(${backquote(item.time.name)})`,
      this.expressions.list(item.intervals),
    ];
    const call = `TABLE(${item.function}(${operands.join(', ')}))`;
    return `(WITH \`windowed\` AS (SELECT * FROM ${this.from(item.input)}) SELECT * FROM ${call})${aliasText(item.alias)}`;
  }

  private join({ type, left, right, on, using }: FromOf<'join'>): string {
    const [first, second] = [this.from(left), right.kind === 'join' ? `(${this.from(right)})` : this.from(right)];
    if (!on && !using) return `${first} CROSS JOIN ${second}`;
    const joining = `${type.toUpperCase()} JOIN ${second}`;
    if (using === 'natural') return `${first} NATURAL ${joining}`;
    return `${first} ${joining} ${using ? `USING ${nameList(using.map(({ name }) => name))}` : `ON ${this.expressions.text(on!)}`}`;
  }
}

/** Flink 1.20 cannot shuffle the rows of a lookup join, which changes its speed and not its answer. */
function joinHints({ joinHints: hints = [], from }: Select): string | undefined {
  const items = itemsOf(from);
  const joinable = items.length > 1 ? items.filter((item) => !(item.kind === 'table' && item.asOf)) : [];
  const names = joinable.flatMap((item) => namesOf(item).slice(0, 1));
  const spelling = ({ name, options, tables }: JoinHint): string[] => {
    if (name === 'LOOKUP') return [`LOOKUP${optionList(withoutOptions(options, ['shuffle']))}`];
    const known = name === 'REPLICATED_SHUFFLE_HASH' ? [] : tables.filter((table) => names.includes(table));
    return known.length > 0 ? [`${name}${nameList(known)}`] : [];
  };
  const kept = hints.flatMap(spelling);
  return kept.length > 0 ? `/*+ ${kept.join(', ')} */` : undefined;
}
