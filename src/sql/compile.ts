// Statements to relations. Compiling finds a statement's mistakes and reads no rows; those are read on request.
import { column as columnName, type Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import { castDatum } from '../expr/cast-datum.ts';
import { allOf, holds, type Predicate } from '../expr/predicate.ts';
import { type DataType, type Field, isTimestamp, typeName, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { invalid, invariant } from '../types/errors.ts';
import { millisOf } from '../types/time-zone.ts';
import { Binder } from './bind/binder.ts';
import { bindCondition, bindExpression, type Site } from './bind/expression.ts';
import { bindInsert, staticPartition } from './bind/insert.ts';
import { ModificationBinder } from './bind/modification.ts';
import { bindQuery } from './bind/query.ts';
import { Resolution } from './bind/resolve-names.ts';
import { EMPTY_SCOPE } from './bind/scope.ts';
import type { CompileContext, Target } from './context.ts';
import { type Execution, evaluate, explanationOf, foldConstants, relationOf } from './emit/relation.ts';
import { ScalarWriter } from './emit/scalars.ts';
import type { Constant, Expression, Insert, Modification, PartitionSpec, Query } from './parse/ast.ts';
import { partsOfModification } from './parse/children.ts';
import type { Plan } from './plan/plan.ts';
import { storedTypesOf } from './plan/stored-types.ts';
import { impliedBy } from './plan/to-predicate.ts';
import { mapSubqueries } from './plan/traverse.ts';
import type { Source } from './ports.ts';

export interface Compiled {
  readonly fields: readonly Field[];
  rows(): Promise<Relation>;
  explain(): Promise<string>;
}

/** The target's rows: its fields, and then a row id. */
type Current = Pick<Source, 'scan'>;

export interface CompiledModification {
  changes(current: Current): Promise<Relation>;
  explain(current: Current): Promise<string>;
}

export async function compileQuery(work: Work, query: Query, context: CompileContext): Promise<Compiled> {
  const { plan, columns } = bindQuery(query, await binderFor(work, [query], context));
  return compiled(
    plan,
    columns.map(({ name, type }) => ({ name, type })),
    { work, ...context },
    false,
  );
}

/** A query's fields, each with its table's type for it if it is a stored column that comes through unchanged. */
export async function describeQuery(
  work: Work,
  query: Query,
  context: CompileContext,
): Promise<{ field: Field; storedType: DataType | undefined }[]> {
  const { plan, columns } = bindQuery(query, await binderFor(work, [query], context));
  const storedTypes = storedTypesOf(plan, columns);
  return columns.map(({ name, type }, i) => ({ field: { name, type }, storedType: storedTypes[i] }));
}

/** The rows have exactly the types of the target's fields. */
export async function compileInsert(
  work: Work,
  insert: Pick<Insert, 'query' | 'columns' | 'partition'>,
  target: Target,
  context: CompileContext,
): Promise<Compiled & { readonly partition: Predicate }> {
  const statics = await partitionValues(work, insert.partition, target, context);
  const binder = await binderFor(work, [insert.query], context);
  const { plan, changes } = bindInsert(insert, statics, target, binder, context.settings);
  return { ...compiled(plan, target.fields, { work, ...context }, changes), partition: holdsAll(statics) };
}

export async function compileModification(
  work: Work,
  statement: Modification,
  target: Target,
  context: CompileContext,
): Promise<CompiledModification> {
  const binder = await binderFor(work, partsOfModification(statement), context);
  await binder.resolution.addComputed(target.columns);
  const source: Source = {
    // No name is empty, so a query cannot reach the row id.
    fields: [...target.fields, { name: '', type: types.bigint }],
    scan: () => invariant(false, "a modification reads the table's current rows") as never,
  };
  const plan = new ModificationBinder(statement, target, source, binder, context.settings).bind();
  const reading = (current: Current): Execution => ({
    work,
    ...context,
    scan: (scan) => (scan.source === source ? current : scan.source),
  });
  return {
    changes: (current) => relationOf(plan, reading(current), true),
    explain: (current) => explanationOf(plan, reading(current)),
  };
}

/** The rows that a PARTITION clause covers. */
export async function compilePartition(
  work: Work,
  spec: PartitionSpec,
  target: Target,
  context: CompileContext,
): Promise<Predicate> {
  return holdsAll(await partitionValues(work, spec, target, context));
}

export async function evaluateConstants(
  work: Work,
  expressions: readonly Expression[],
  context: CompileContext,
): Promise<Constant[]> {
  const site = { binder: await binderFor(work, expressions, context), scope: EMPTY_SCOPE, clause: 'a constant' };
  const scalars = expressions.map((expression) => bindExpression(expression, site));
  return (await evaluate(scalars, { work, ...context })).map((value, i) => ({ value, type: scalars[i]!.type }));
}

/** The type of a computed column or a watermark. */
export async function typeExpression(
  work: Work,
  expression: Expression,
  fields: readonly Field[],
  context: CompileContext,
): Promise<DataType> {
  const scalar = bindExpression(expression, await rowSite(work, expression, fields, 'a column definition', context));
  return mapSubqueries(scalar, () => refuseSubquery(expression)).type;
}

/** A condition on one row: as SQL over `c<position>`, and as a predicate, which may keep more rows unless `exact`. */
export async function compileCondition(
  work: Work,
  expression: Expression,
  fields: readonly Field[],
  context: CompileContext,
): Promise<{ predicate: Predicate; exact: boolean; sql: string }> {
  const condition = bindCondition(expression, await rowSite(work, expression, fields, 'the filter', context));
  const writer = new ScalarWriter(
    () => refuseSubquery(expression),
    ({ id }) => columnName(id),
  );
  return {
    sql: writer.scalar(condition),
    ...impliedBy(condition, await foldConstants([condition], { work, ...context })),
  };
}

function compiled(plan: Plan, fields: readonly Field[], execution: Execution, changes: boolean): Compiled {
  return { fields, rows: () => relationOf(plan, execution, changes), explain: () => explanationOf(plan, execution) };
}

/** With a `clock`, it binds for a stream. */
export async function binderFor(
  work: Work,
  syntax: Parameters<Resolution['add']>[0],
  context: CompileContext,
  clock?: () => number,
): Promise<Binder> {
  const { names, timeZone, now, database } = context;
  const resolution = new Resolution(names, (asOf) => pointInTime(work, asOf, context), clock !== undefined);
  await resolution.add(syntax);
  return new Binder(
    { timeZone, now, clock, function: (definition) => work.function(definition) },
    resolution,
    database,
    context.looseTypes,
  );
}

/** Each column's id is its field's position. */
async function rowSite(
  work: Work,
  expression: Expression,
  fields: readonly Field[],
  clause: string,
  context: CompileContext,
): Promise<Site> {
  const binder = await binderFor(work, [expression], context);
  return { binder, scope: { tables: [], columns: fields.map(({ name, type }) => binder.column(name, type)) }, clause };
}

function refuseSubquery({ at }: Expression): never {
  throw invalid('this expression sees one row, so it cannot have a subquery', { position: at });
}

async function pointInTime(work: Work, asOf: Expression, context: CompileContext): Promise<number> {
  const [{ value, type }] = (await evaluateConstants(work, [asOf], context)) as [Constant];
  if (value === null || !isTimestamp(type)) {
    const given = value === null ? 'NULL' : typeName(type);
    throw invalid(`FOR SYSTEM_TIME AS OF needs a timestamp, not ${given}`, { position: asOf.at });
  }
  return millisOf(castDatum(value, type, types.timestampLtz(3), context) as bigint);
}

export async function partitionValues(
  work: Work,
  spec: PartitionSpec,
  target: Target,
  context: CompileContext,
): Promise<Map<number, Datum>> {
  const values = await evaluateConstants(
    work,
    spec.map(({ value }) => value),
    context,
  );
  return staticPartition(spec, values, target, context);
}

function holdsAll(values: ReadonlyMap<number, Datum>): Predicate {
  return allOf([...values].map(([position, value]) => holds(position, value)));
}
