// A transform, applied to the columns that one captured table has now.
import type { CapturedTable } from '../../connectors/capture.ts';
import { column } from '../../engine/relation.ts';
import { literal, quoteText } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { Binder } from '../../sql/bind/binder.ts';
import { bindCondition, bindExpression, type Site } from '../../sql/bind/expression.ts';
import { Resolution } from '../../sql/bind/resolve-names.ts';
import { ScalarWriter } from '../../sql/emit/scalars.ts';
import type { Expression, SelectItem } from '../../sql/parse/ast.ts';
import type { Column } from '../../sql/plan/plan.ts';
import { positionOf } from '../../table/schema/edit-columns.ts';
import { withoutIds } from '../../table/schema/field-ids.ts';
import {
  type DataType,
  type Field,
  isFloating,
  isInteger,
  isText,
  types,
  withNullable,
} from '../../types/data-type.ts';
import { ROW_KIND_NAMES, RowKind } from '../../types/datum.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { checkTimeZone } from '../../types/time-zone.ts';
import { labelOf, type Sync } from '../sync.ts';
import { bindDialect } from './dialect.ts';
import { expressionsOf, METADATA, namesIn, type ProjectionItem, type Transform } from './transform.ts';

export interface ShapedColumn {
  /** As a sink should store it. */
  readonly field: Field;
  /** Over the captured rows' `c0`, `c1`, … and `kind`. */
  readonly sql: string;
  /** The type of `sql`, which the field's holds. */
  readonly type: DataType;
  /** The position of the source's column that it repeats under the same name. */
  readonly repeats?: number | undefined;
  /** The same row of the source may give another value, as by the clock or by the change's metadata. */
  readonly varies?: boolean;
  /** It follows from the kind of the change alone. */
  readonly tellsKind?: boolean;
}

/** A captured table as its transform leaves it. */
export interface Shape {
  readonly columns: readonly ShapedColumn[];
  readonly primaryKey: readonly string[];
  /** The rows to keep, as SQL. */
  readonly condition?: string | undefined;
  /** As for a column. */
  readonly conditionVaries?: boolean;
  /** Its SQL asks for the kind of each change. */
  readonly readsKind?: boolean;
  /** Its SQL holds the current time, so it is good for one step only. */
  readonly expires?: boolean;
}

const EVENT_TYPE = '__data_event_type__';
const RANDOM = /^(UUID|RAND|RAND_INTEGER)$/i;
const ASKS_TIME = /^(CURRENT_|LOCALTIME|NOW$|UNIX_TIMESTAMP$|PROCTIME$)/i;

const metadataFields = ({ source, metadata }: Sync): Field[] =>
  metadata.map((key) => source.metadata.find(({ name }) => name === key)!);

/** `work` need not last, as the SQL holds nothing of it. */
export async function shapeOf(
  work: Work,
  sync: Sync,
  table: CapturedTable,
  transform: Transform | undefined,
): Promise<Shape> {
  const own = withoutIds(table.fields).map((field, i) => ({ field, sql: column(i), type: field.type, repeats: i }));
  if (!transform) return { columns: own, primaryKey: table.primaryKey };
  try {
    const resolution = new Resolution(
      { relation: async () => refuseSubquery(), function: sync.expressions.functions },
      refuseSubquery,
    );
    await resolution.add(expressionsOf(transform));
    return new Shaper(work, sync, table, own, transform, resolution).shape();
  } catch (error) {
    if (!(error instanceof LochanError)) throw error;
    const message = `in the transform of ${labelOf(table)}: ${error.message}`;
    throw new LochanError(error.kind, message, { position: error.position });
  }
}

function refuseSubquery(): never {
  throw invalid('a transform sees one row, so it cannot have a subquery');
}

class Shaper {
  private readonly binder: Binder;
  /** What each of the binder's columns stands for, by its id. */
  private readonly values = new Map<number, ShapedColumn>();
  private readonly writer = new ScalarWriter(refuseSubquery, ({ id }) => this.values.get(id)!.sql);

  constructor(
    private readonly work: Work,
    private readonly sync: Sync,
    private readonly table: CapturedTable,
    private readonly own: readonly ShapedColumn[],
    private readonly transform: Transform,
    private readonly resolution: Resolution,
  ) {
    this.binder = this.binderIn(sync.expressions.timeZone);
  }

  shape(): Shape {
    const { projection, filter, normalizesTypes } = this.transform;
    const site = this.siteWith([], 'a projection');
    const columns: ShapedColumn[] = [];
    for (const item of projection) for (const shaped of this.project(item, site)) insert(columns, shaped, item);
    const names = namesIn(expressionsOf(this.transform));
    return {
      columns: normalizesTypes ? columns.map(normalized) : columns,
      primaryKey: this.primaryKey(columns),
      condition: filter && this.writer.scalar(bindCondition(filter, this.siteWith(columns, 'a filter'))),
      conditionVaries: filter !== undefined && this.varies(filter, columns),
      readsKind: names.has(EVENT_TYPE),
      expires: [...names].some((name) => ASKS_TIME.test(name)),
    };
  }

  private project({ expression, alias }: SelectItem, site: Site): readonly ShapedColumn[] {
    if (expression.kind === 'star' && expression.qualifier.length === 0) return this.own;
    const scalar = bindExpression(expression, site);
    const name = alias ?? (expression.kind === 'name' ? expression.parts.at(-1) : undefined);
    if (name === undefined) throw invalid('a computed column needs a name: add AS name', { position: expression.at });
    const named = expression.kind === 'name' && scalar.kind === 'column' ? this.values.get(scalar.id) : undefined;
    if (named?.repeats !== undefined) {
      return [
        { ...named, field: { ...named.field, name }, repeats: name === named.field.name ? named.repeats : undefined },
      ];
    }
    // The length of a constant says nothing of what another shard's rule may give.
    const stored = scalar.type.kind === 'CHAR' || scalar.type.kind === 'NULL' ? types.string : scalar.type;
    return [
      {
        field: { name, type: withNullable(stored, true) },
        sql: this.writer.scalar(scalar),
        type: scalar.type,
        varies: this.varies(expression, []),
        tellsKind: this.tellsKind(expression),
      },
    ];
  }

  private varies(expression: Expression, projected: readonly ShapedColumn[]): boolean {
    const unsteady = [EVENT_TYPE, 'op_ts', ...projected.flatMap(({ field, varies }) => (varies ? field.name : []))];
    return [...namesIn([expression])].some(
      (name) => unsteady.includes(name) || ASKS_TIME.test(name) || RANDOM.test(name),
    );
  }

  private tellsKind(expression: Expression): boolean {
    const names = namesIn([expression]);
    const isData = (name: string): boolean =>
      name === 'op_ts' || this.table.fields.some((field) => field.name === name);
    return (
      names.has(EVENT_TYPE) && ![...names].some((name) => isData(name) || ASKS_TIME.test(name) || RANDOM.test(name))
    );
  }

  private primaryKey(columns: readonly ShapedColumn[]): string[] {
    const names = columns.map(({ field }) => field.name);
    const { primaryKey: stated, keyPrefix = [] } = this.transform;
    const own = this.table.primaryKey;
    return (stated ?? (own.length > 0 ? [...keyPrefix, ...own] : [])).map((name) => {
      if (names.includes(name)) return name;
      if (stated)
        throw invalid(`the primary key names '${name}', which is no column of the result${didYouMean(name, names)}`);
      const sql = this.own.find(({ field }) => field.name === name)!.sql;
      const renamed = columns.find((each) => each.sql === sql);
      if (renamed) return renamed.field.name;
      throw invalid(
        `the projection leaves out the key column '${name}'; add it, or name another key in 'primary-keys'`,
      );
    });
  }

  /** Of the columns with one name, the first is seen. */
  private siteWith(projected: readonly ShapedColumn[], clause: string): Site {
    const { table, own, sync, binder } = this;
    const extra = (name: string, type: DataType, sql: string): ShapedColumn => ({ field: { name, type }, type, sql });
    const metadata = metadataFields(sync).map(({ name, type }, i) => extra(name, type, column(own.length + i)));
    const kinds = Object.values(RowKind).map((kind) => `WHEN ${kind} THEN ${quoteText(ROW_KIND_NAMES[kind])}`);
    const origin = { __namespace_name__: table.database, __schema_name__: table.database, __table_name__: table.name };
    const hidden = [
      ...Object.entries(origin).map(([name, value]) => extra(name, types.string, literal(value, types.string))),
      extra(EVENT_TYPE, types.string, `(CASE kind ${kinds.join(' ')} END)`),
    ];
    const declare = (value: ShapedColumn): Column => {
      const declared = binder.column(value.field.name, value.type);
      this.values.set(declared.id, value);
      return declared;
    };
    const visible = new Map([...hidden, ...metadata, ...own, ...projected].map((value) => [value.field.name, value]));
    const scope = {
      tables: [{ path: [METADATA], columns: metadata.map(declare) }],
      columns: [...visible.values()].map(declare),
    };
    const intercept = (expression: Expression, site: Site): ReturnType<typeof bindDialect> =>
      bindDialect(expression, site, (zone) => {
        checkTimeZone(zone);
        return { ...site, binder: this.binderIn(zone) };
      });
    return { binder, scope, clause, intercept: this.transform.cdcDialect ? intercept : undefined };
  }

  private binderIn(timeZone: string): Binder {
    const { work, sync } = this;
    const context = { timeZone, now: sync.environment.now(), function: work.function.bind(work) };
    return new Binder(context, this.resolution, sync.expressions.database);
  }
}

function insert(columns: ShapedColumn[], shaped: ShapedColumn, { place, comment }: ProjectionItem): void {
  const added = comment === undefined ? shaped : { ...shaped, field: { ...shaped.field, description: comment } };
  const old = columns.findIndex(({ field }) => field.name === shaped.field.name);
  if (old >= 0) columns.splice(old, 1);
  const behind = (name: string): number =>
    positionOf(
      columns.map(({ field }) => field),
      name,
    ) + 1;
  const position = place === 'first' ? 0 : place ? behind(place.after) : old >= 0 ? old : columns.length;
  columns.splice(position, 0, added);
}

function normalized(shaped: ShapedColumn): ShapedColumn {
  const { type } = shaped.field;
  const widest = isInteger(type) ? types.bigint : isFloating(type) ? types.double : isText(type) ? types.string : type;
  return { ...shaped, field: { ...shaped.field, type: withNullable(widest, type.nullable) } };
}
