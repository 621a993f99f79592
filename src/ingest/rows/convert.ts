// Captured rows as one sink takes them: transformed, filtered, and under the sink's columns.
import type { CapturedTable } from '../../connectors/capture.ts';
import { column, type Relation } from '../../engine/relation.ts';
import { literal, quoteText, raise, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { defaultOf } from '../../expr/default-value.ts';
import { share } from '../../expr/share.ts';
import { changelogOptions } from '../../table/compact/options.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import { IS_ROW, withKind } from '../../table/scan/records.ts';
import type { TableDefinition } from '../../table/schema/definition.ts';
import type { Table } from '../../table/table.ts';
import { backquote, bareTypeName, type Field, isBinary, isNested, withNullable } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { alterStatement, isChecked } from '../schema/existing.ts';
import { mergedType } from '../schema/types.ts';
import { labelOf, type Sync } from '../sync.ts';
import type { Shape, ShapedColumn } from '../transform/compile.ts';
import { fit } from './fit.ts';

/** One captured table's way into one sink. */
export interface Passage {
  readonly source: CapturedTable;
  readonly shape: Shape;
  readonly sink: Table;
  /** By a column of the sink that has kept its name through a rename, the name that it has in the source by now. */
  readonly aliases?: Readonly<Record<string, string>> | undefined;
  readonly softDelete?: boolean | undefined;
}

const { insert, updateBefore, updateAfter, delete: deletion } = RowKind;

/** The table ends up with the last row of each key, and keeps no account of how it got there. */
export function keepsLastState({
  primaryKey,
  options,
}: Pick<Table | TableDefinition, 'primaryKey' | 'options'>): boolean {
  return (
    primaryKey.length > 0 &&
    mergeOptions.engine.read(options) === 'deduplicate' &&
    changelogOptions.producer.read(options) !== 'input' &&
    mergeOptions.sequenceFields.read(options).length === 0 &&
    !mergeOptions.rowKindField.isSet(options) &&
    !mergeOptions.ignoreDelete.read(options) &&
    !mergeOptions.ignoreUpdateBefore.read(options)
  );
}

/** The column of the shape that fills a column of the sink, if one does. */
export function columnFor(
  { shape, aliases = {} }: Pick<Passage, 'shape' | 'aliases'>,
  name: string,
): ShapedColumn | undefined {
  const wanted = Object.hasOwn(aliases, name) ? aliases[name] : name;
  return shape.columns.find(({ field }) => field.name === wanted);
}

/** The names of the columns that the sink has no place for, as a message lists them. */
export function leftOut(passage: Passage): string {
  const taken = new Set(passage.sink.fields.map(({ name }) => columnFor(passage, name)));
  return passage.shape.columns.flatMap((given) => (taken.has(given) ? [] : `'${given.field.name}'`)).join(', ');
}

/** Writes the SQL once, for any number of batches. The query fails at a value that the sink cannot hold. */
export function converter(work: Work, sync: Sync, passage: Passage): (rows: Relation) => Relation {
  const { source, shape, sink, softDelete } = passage;
  const context = contextOf(work, sync);
  const values = selectList(sink.fields.map((field) => columnValue(field, passage, sync, context)));
  const types = sink.fields.map(({ type }) => type);
  const keeps = shape.condition ?? 'true';
  const sourceKey = source.primaryKey.map((name) => column(source.fields.findIndex((field) => field.name === name)));
  const sinkKey = sink.schema.primaryKeys.flatMap((name) => columnFor(passage, name)?.sql ?? []);
  const pairs = softDelete || (sinkKey.length > 0 && !keepsLastState(sink));
  const { kind, wanted } = kindsFor(passage, pairs);
  return ({ sql, changes }) => {
    if (!changes) {
      const rows = shape.readsKind ? withKind(sql, insert) : sql;
      return { sql: `SELECT ${values} FROM (${rows}) WHERE ${keeps}`, types };
    }
    // To a transform, an update of the source's key is a delete and an insert.
    const seen = shape.readsKind
      ? `SELECT * EXCLUDE (kind, place, effect), effect AS kind FROM (${paired(sql, 'true', sourceKey)}) ORDER BY place`
      : sql;
    const [rows, order] = pairs ? [paired(seen, keeps, sinkKey), ' ORDER BY place'] : [seen, ''];
    return {
      sql: `SELECT ${values}, CAST(${kind} AS TINYINT) AS kind FROM (${rows}) WHERE ${keeps} AND ${wanted}${order}`,
      types,
      changes: true,
    };
  };
}

/** By their positions, the values that a change of this kind gives to the sink's columns which tell nothing else. */
export function kindValues(work: Work, sync: Sync, passage: Passage, kind: RowKind): Map<number, string> {
  const values = new Map<number, string>();
  for (const [at, field] of passage.sink.fields.entries()) {
    if (!columnFor(passage, field.name)?.tellsKind) continue;
    const value = columnValue(field, passage, sync, contextOf(work, sync));
    values.set(at, `(SELECT ${value} FROM (${withKind('SELECT 0', kind)}))`);
  }
  return values;
}

function contextOf(work: Work, sync: Sync): ExpressionContext {
  return { timeZone: sync.expressions.timeZone, now: 0, function: work.function.bind(work) };
}

/** Adds `place` and `effect`: the halves of an update are a delete and an insert unless both are kept, with one key. */
function paired(rows: string, keeps: string, key: readonly string[]): string {
  const apart = (neighbour: string): string => `${neighbour}(identity) OVER byPlace IS DISTINCT FROM identity`;
  const identity = `CASE WHEN ${keeps} THEN ${key.length > 0 ? `row(${key.join(', ')})` : 'true'} END`;
  return `SELECT * EXCLUDE (identity), CAST(CASE WHEN kind = ${updateBefore} AND ${apart('lead')} THEN ${deletion}
      WHEN kind = ${updateAfter} AND lag(kind) OVER byPlace = ${updateBefore} AND ${apart('lag')} THEN ${insert}
      ELSE kind END AS TINYINT) AS effect
    FROM (SELECT *, row_number() OVER () AS place, ${identity} AS identity FROM (${rows})) WINDOW byPlace AS (ORDER BY place)`;
}

/** The kind with which a change is written, and whether it is. */
function kindsFor({ source, sink, softDelete }: Passage, pairs: boolean): { kind: string; wanted: string } {
  const { options } = sink;
  if (softDelete) return { kind: `if(effect = ${deletion}, ${insert}, effect)`, wanted: `effect <> ${updateBefore}` };
  if (pairs) {
    // Against a sequence field, the old row of an update could outlive the new one.
    const replaces =
      mergeOptions.engine.read(options) === 'deduplicate' && changelogOptions.producer.read(options) !== 'input';
    return { kind: 'effect', wanted: replaces ? `effect <> ${updateBefore}` : 'true' };
  }
  // If the new row has the same key and is kept, it takes the place of this delete.
  if (sink.primaryKey.length > 0) return { kind: `if(kind = ${updateBefore}, ${deletion}, kind)`, wanted: 'true' };
  if (mergeOptions.ignoreDelete.read(options)) return { kind: 'kind', wanted: 'true' };
  const problem =
    `a row of ${labelOf(source)} was updated or deleted, which table ${sink.name} cannot follow without a primary key; ` +
    "drop that table and copy it again with a key ('primary-keys' in a transform), or with the option 'ignore-delete' = 'true'";
  return { kind: `if(${IS_ROW}, kind, ${raise(quoteText(problem))})`, wanted: 'true' };
}

function columnValue(field: Field, passage: Passage, sync: Sync, context: ExpressionContext): string {
  const { source, sink } = passage;
  const { name, type } = field;
  const given = columnFor(passage, name);
  const isKey = [...sink.schema.primaryKeys, ...sink.schema.partitionKeys].includes(name);
  const remedy = (wanted: Field['type']): string =>
    isKey || (isNested(type) && wanted !== type)
      ? `as that column cannot change, drop the table and ${sync.howToReload(source)}`
      : `run ${alterStatement(sink, `MODIFY ${backquote(name)} ${bareTypeName(wanted)}`)}, and start the job again`;
  const target = `column '${name}' of table ${sink.name}`;
  const present = (value: string): string => {
    const mend =
      given && isKey ? `filter such rows out or choose another key, and ${sync.howToReload(source)}` : remedy(type);
    const problem = `a row of ${labelOf(source)} has no value for ${target}, which is NOT NULL; ${mend}`;
    return type.nullable || given?.type.nullable === false ? value : `coalesce(${value}, ${raise(quoteText(problem))})`;
  };
  if (!given) return present(literal(type.nullable ? null : defaultOf(field, context), type));
  const rounding = !isChecked(sync, sink);
  return present(
    share([given.sql], (value) => {
      const { sql, fits } = fit(value, given.type, type, context, rounding);
      if (!fits) return sql;
      const wider = withNullable(mergedType(type, given.field.type), true);
      const shown = `left(${isBinary(given.type) ? `hex(${value})` : `CAST(${value} AS VARCHAR)`}, 60)`;
      const rest = `' of ${labelOf(source)} does not fit ${target}, which is ${bareTypeName(type)}; ${remedy(wider)}`;
      const failure = raise(`'the value ''' || ${shown} || ${quoteText(rest)}`);
      return `CASE WHEN ${value} IS NULL OR (${fits}) THEN ${sql} ELSE ${failure} END`;
    }),
  );
}
