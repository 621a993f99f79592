// One statement in Flink's SQL, with the catalogs, tables and settings that it needs.
import type { Submission } from '../jobs/hand-over.ts';
import type { Resolution } from '../sql/bind/resolve-names.ts';
import { isTemporalJoin } from '../sql/bind/resolve-names.ts';
import type { NamedTable } from '../sql/context.ts';
import type { Insert, Modification, Query, TableReference } from '../sql/parse/ast.ts';
import { mergeOptions } from '../table/merge/options.ts';
import type { Table } from '../table/table.ts';
import { backquote } from '../types/data-type.ts';
import type { Options } from '../types/options.ts';
import { QueryWriter } from './sql/queries.ts';
import { flinkName, nameList, notOnCluster, optionsHint } from './sql/text.ts';
import { requireKnownToJava, streamOptions } from './tables.ts';

/** A table as the cluster reaches it. */
export interface ClusterTable {
  readonly path: readonly string[];
  /** If the declaration has a hint's options in it, and so a name of its own. */
  readonly declaredPath?: readonly string[] | undefined;
  /** Of the table itself, or of its catalog. */
  readonly declaration: string;
  readonly columns: readonly string[];
  /** `system` is the name after `$`. */
  readonly paimon?: { readonly table: Table; readonly system?: string | undefined } | undefined;
  /** By Flink's name for it. */
  readonly connector?: string | undefined;
}

export interface TranslationContext {
  readonly resolution: Resolution;
  /** Those of the resolution's references that name tables. */
  readonly tables: ReadonlyMap<TableReference, ClusterTable>;
  readonly database: string;
  readonly streaming: boolean;
  readonly settings: Options;
}

/** One use of a table that a statement follows. */
export interface FollowedTable {
  readonly named: NamedTable;
  /** Undefined unless it is a Paimon table's own rows. */
  readonly table: Table | undefined;
}

export interface Insertion extends Pick<Insert, 'query' | 'columns' | 'partition' | 'overwrite'> {
  readonly into: ClusterTable;
  /** The rows pass a ranking by the table's key, which puts each key's changes in order. */
  readonly ranked?: boolean;
}

const MATERIALIZE = 'table.exec.sink.upsert-materialize';

export class Translation {
  private readonly declarations = new Set<string>();
  private readonly queries: QueryWriter;
  private shown = false;

  /** `startOf` is asked for each use of a followed table, in the same order every time. */
  constructor(
    private readonly context: TranslationContext,
    private readonly startOf: (followed: FollowedTable) => Options = () => ({}),
  ) {
    this.queries = new QueryWriter({ ...context, table: (reference, named) => this.source(reference, named) });
  }

  /** `shown` says that it only projects and filters. */
  query(query: Query, shown = false): Submission {
    this.shown = shown;
    return this.submission(this.queries.text(query));
  }

  inserts(inserts: readonly Insertion[]): Submission {
    const statements = inserts.map((insert) => this.insert(insert));
    const keyed = inserts.flatMap(({ into }) => (into.paimon?.table.primaryKey.length ? into.paimon.table : []));
    // A table that folds a key's rows into one must get each of them.
    const folds = keyed.length > 0 && keyed.every(({ options }) => mergeOptions.engine.read(options) !== 'deduplicate');
    return this.submission(
      statements.length === 1 ? statements[0]! : `EXECUTE STATEMENT SET BEGIN\n${statements.join(';\n')};\nEND`,
      folds ? { [MATERIALIZE]: 'NONE' } : {},
    );
  }

  /** Flink's EXPLAIN takes no UPDATE or DELETE, so `trial` is the query that Flink makes of it. */
  modification(statement: Modification, target: ClusterTable): Submission & { readonly trial: string } {
    const verb = statement.kind.toUpperCase();
    const { at, alias } = statement.target;
    if (statement.kind === 'merge') throw notOnCluster(verb, 'run it without the cluster', at);
    const { table } = target.paimon!;
    if (table.primaryKey.length === 0) throw notOnCluster(`${verb} on ${table.name}, which has no primary key,`);
    const { expressions } = this.queries;
    const subject = this.use(target, table.overrides) + (alias ? ` AS ${backquote(alias.name)}` : '');
    const where = statement.where ? ` WHERE ${expressions.text(statement.where)}` : '';
    if (statement.kind === 'delete')
      return { ...this.submission(`DELETE FROM ${subject}${where}`), trial: `SELECT * FROM ${subject}${where}` };
    const assignments = statement.assignments.map(
      ({ column, value }) => `${backquote(column.name)} = ${expressions.text(value)}`,
    );
    const values = statement.assignments.flatMap(({ value }) =>
      value.kind === 'literal' ? [] : expressions.text(value),
    );
    return {
      ...this.submission(`UPDATE ${subject} SET ${assignments.join(', ')}${where}`),
      trial: `SELECT ${[1, ...values].join(', ')} FROM ${subject}${where}`,
    };
  }

  private insert(insertion: Insertion): string {
    const { into, overwrite, partition, columns, query, ranked } = insertion;
    const values = partition.map(
      ({ column, value }) => `${backquote(column.name)} = ${this.queries.expressions.text(value)}`,
    );
    return [
      `INSERT ${overwrite ? 'OVERWRITE' : 'INTO'} ${this.use(into, into.paimon?.table.overrides)}`,
      ...(values.length > 0 ? [`PARTITION (${values.join(', ')})`] : []),
      ...(columns ? [nameList(columns.map(({ name }) => name))] : []),
      ranked ? firstOfEachKey(insertion, this.queries.text(query)) : this.queries.text(query),
    ].join(' ');
  }

  private source(reference: TableReference, named: NamedTable): string {
    const found = this.context.tables.get(reference)!;
    const { paimon, connector, columns } = found;
    if (!this.context.streaming && (named.source.changes || connector === 'mysql-cdc'))
      throw notOnCluster(`a batch read of the changes of ${found.path.join('.')}`, 'read it in streaming mode');
    const isLookup = reference.asOf !== undefined && isTemporalJoin(reference.asOf) && !named.watermark;
    const own = paimon?.system === undefined ? paimon?.table : undefined;
    const following =
      named.source.stream && !isLookup
        ? { ...(own && streamOptions(own, this.shown)), ...this.startOf({ named, table: own }) }
        : {};
    const text = this.use(found, { ...paimon?.table.overrides, ...following });
    // A view's `*` means the columns that the table had when the view was made.
    const viewed = named.columns?.map(({ name }) => name) ?? columns;
    const isWhole = reference.asOf || paimon?.system !== undefined || viewed.join() === columns.join();
    return isWhole ? text : `(SELECT ${viewed.map(backquote).join(', ')} FROM ${text})`;
  }

  private use({ path, declaredPath = path, declaration, paimon }: ClusterTable, hint: Options = {}): string {
    if (paimon) requireKnownToJava(paimon.table);
    this.declarations.add(declaration);
    return flinkName(declaredPath) + optionsHint(hint);
  }

  private submission(statement: string, defaults: Options = {}): Submission {
    const settings = { ...this.context.settings };
    for (const [key, value] of Object.entries(defaults)) if (settings[key] === 'AUTO') settings[key] = value;
    return { settings, declarations: [...this.declarations], statement };
  }
}

function firstOfEachKey({ into, partition, columns }: Insertion, query: string): string {
  const { fields, schema } = into.paimon!.table;
  const isStated = (name: string): boolean => partition.some(({ column }) => column.name === name);
  const names = (columns ?? fields).map(({ name }) => name).filter((name) => !isStated(name));
  const all = names.map((_, i) => `c${i}`);
  const key = all.filter((_, i) => schema.primaryKeys.includes(names[i]!)).join(', ');
  const place = `ROW_NUMBER() OVER (PARTITION BY ${key} ORDER BY ${key})`;
  return `SELECT ${all.join(', ')} FROM (SELECT *, ${place} AS place FROM (${query}) AS q (${all.join(', ')})) WHERE place = 1`;
}
