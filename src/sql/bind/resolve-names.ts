// Looks up every table, view and function of a statement, so that binding it needs no I/O.

import { LochanError, type Position } from '../../types/errors.ts';
import type { NamedTable, NamedView, Names, TableColumn } from '../context.ts';
import { FUNCTION_NAMES } from '../functions/registry.ts';
import type { UserFunction } from '../functions/user-function.ts';
import type { CommonTable, Expression, FromItem, Query, TableReference } from '../parse/ast.ts';
import { childrenOf, expressionsOf } from '../parse/children.ts';
import { enforce, limits } from '../parse/limits.ts';
import { parseExpression, parseQuery } from '../parse/parse.ts';

export type Referent =
  NamedTable | (NamedView & { readonly query: Query }) | { readonly kind: 'common'; readonly definition: CommonTable };

interface Surroundings {
  readonly names: Names;
  readonly commonTables: ReadonlyMap<string, CommonTable>;
  readonly viewDepth: number;
}

const BUILT_IN = new Set(FUNCTION_NAMES);

type Syntax = Expression | Query | FromItem;

export class Resolution {
  readonly relations = new Map<TableReference, Referent>();
  /** The same, as a lookup join sees them. */
  readonly dimensions = new Map<TableReference, Referent>();
  readonly functions = new Map<Expression, UserFunction>();
  readonly computed = new Map<TableColumn, Expression>();
  /** By a table's `watermark`. */
  readonly watermarks = new Map<NamedTable['watermark'], Expression>();
  /** Two uses of one name are looked up once, so they see one version of the table. */
  private readonly known = new Map<Names, Map<string, Referent>>();
  private views = 0;

  constructor(
    private readonly names: Names,
    private readonly pointInTime: (asOf: Expression) => Promise<number>,
    private readonly streaming = false,
  ) {}

  add(nodes: readonly (Syntax | undefined)[]): Promise<void> {
    return this.walk(nodes, { names: this.names, commonTables: new Map(), viewDepth: 0 });
  }

  async addComputed(columns: readonly TableColumn[] = [], names = this.names): Promise<void> {
    for (const column of columns) {
      if (column.expression === undefined || this.computed.has(column)) continue;
      this.computed.set(column, parseExpression(column.expression));
      await this.walk([this.computed.get(column)], { names, commonTables: new Map(), viewDepth: 0 });
    }
  }

  private async addStored({ columns, watermark }: NamedTable, names: Names): Promise<void> {
    await this.addComputed(columns, names);
    if (!watermark || !this.streaming) return;
    this.watermarks.set(watermark, parseExpression(watermark.expression));
    await this.walk([this.watermarks.get(watermark)], { names, commonTables: new Map(), viewDepth: 0 });
  }

  /** Keeps its own stack, as the limits on depth are checked only later. */
  private async walk(roots: readonly (Syntax | undefined)[], around: Surroundings): Promise<void> {
    const pending = roots.toReversed();
    while (pending.length > 0) {
      const node = pending.pop();
      if (node?.kind === 'table') await this.table(node, around).catch((error) => rethrowAt(error, node.at));
      else if (node?.kind === 'with') await this.commonTables(node.definitions, node.body, around);
      else if (node) {
        if (node.kind === 'call' && !(node.parts.length === 1 && BUILT_IN.has(node.parts[0]!.toUpperCase()))) {
          const found = await around.names.function(node).catch((error) => rethrowAt(error, node.at));
          if (found) this.functions.set(node, found);
        }
        const parts = partsOf(node);
        for (let i = parts.length - 1; i >= 0; i--) pending.push(parts[i]);
      }
    }
  }

  private async commonTables(definitions: readonly CommonTable[], body: Query, around: Surroundings): Promise<void> {
    const inside = { ...around, commonTables: new Map(around.commonTables) };
    for (const definition of definitions) {
      await this.walk([definition.query], inside);
      inside.commonTables.set(definition.name, definition);
    }
    await this.walk([body], inside);
  }

  private async table(reference: TableReference, around: Surroundings): Promise<void> {
    const { name, options } = reference;
    const definition = name.parts.length === 1 ? around.commonTables.get(name.parts[0]!) : undefined;
    if (definition) return void this.relations.set(reference, { kind: 'common', definition });
    const travels = reference.asOf !== undefined && !isTemporalJoin(reference.asOf);
    const asOf = travels ? await this.pointInTime(reference.asOf!) : undefined;
    const known = this.known.get(around.names) ?? new Map<string, Referent>();
    this.known.set(around.names, known);
    const find = async (lookup: boolean): Promise<Referent> => {
      const key = JSON.stringify([name.parts, options, asOf, lookup]);
      if (!known.has(key))
        known.set(key, await this.expand(await around.names.relation(name, { options, asOf, lookup }), around));
      return known.get(key)!;
    };
    // Only binding can tell a lookup from a join on event time.
    const joinsInTime = reference.asOf !== undefined && !travels;
    if (joinsInTime) this.dimensions.set(reference, await find(true));
    this.relations.set(reference, await find(joinsInTime && !this.streaming));
  }

  private async expand(named: NamedTable | NamedView, around: Surroundings): Promise<Referent> {
    if (named.kind === 'table') {
      await this.addStored(named, around.names).catch((error) => rethrowWithin(error, named));
      return named;
    }
    enforce(limits.nesting, around.viewDepth);
    enforce(limits.queries, ++this.views);
    try {
      const query = parseQuery(named.queryText);
      await this.walk([query], { names: named.names, commonTables: new Map(), viewDepth: around.viewDepth + 1 });
      return { ...named, query };
    } catch (error) {
      return rethrowWithin(error, named);
    }
  }
}

/** `FOR SYSTEM_TIME AS OF` names a column in a temporal join, and a constant in time travel. */
export function isTemporalJoin(asOf: Expression): boolean {
  return (
    asOf.kind === 'name' ||
    (asOf.kind === 'call' && asOf.operands.length === 0 && asOf.parts.join().toUpperCase() === 'PROCTIME')
  );
}

function partsOf(node: Exclude<Syntax, { kind: 'table' | 'with' }>): readonly (Syntax | undefined)[] {
  switch (node.kind) {
    case 'select':
      return [node.from, ...expressionsOf(node)];
    case 'values':
      return node.rows.flatMap((row) => row.filter((cell) => cell.kind !== 'literal'));
    case 'setOperation':
      return node.inputs;
    case 'ordered':
      return [node.input, ...node.orderBy.map((item) => item.expression)];
    case 'derived':
    case 'subquery':
    case 'exists':
      return [node.query];
    case 'quantified':
      return [node.operand, node.query];
    case 'unnest':
      return node.operands;
    case 'search':
      return [node.table, node.vector];
    case 'windowed':
      return [node.input, ...node.intervals];
    case 'join':
      return [node.left, node.right, node.on];
    default:
      return childrenOf(node);
  }
}

/** Gives an error the place of the syntax that caused it, unless it has one. */
export function rethrowAt(error: unknown, position: Position): never {
  if (error instanceof LochanError) error.position ??= position;
  throw error;
}

/** A place in a stored definition means nothing in the user's script, so the error names the definition instead. */
export function rethrowWithin(error: unknown, owner: Pick<NamedTable | NamedView, 'kind' | 'path'>): never {
  if (!(error instanceof LochanError)) throw error;
  const lead = error.message.startsWith('in the definition of')
    ? ''
    : `in the definition of ${owner.kind} ${owner.path.join('.')}: `;
  throw new LochanError(error.kind, lead + error.message, { cause: error.cause });
}
