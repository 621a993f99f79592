// UPDATE, DELETE and MERGE, as plans of changes: the target's fields, then its row id, then the row's kind.
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { Target } from '../context.ts';
import { resolveAggregate } from '../functions/registry.ts';
import type { Assignment, MergeClause, Modification } from '../parse/ast.ts';
import { constant, unless } from '../plan/intrinsics.ts';
import {
  type Column,
  conjunctsOf,
  equatedColumns,
  extend,
  filter,
  outputsOf,
  type Plan,
  type Scalar,
} from '../plan/plan.ts';
import type { Source } from '../ports.ts';
import { type Binder, nullable } from './binder.ts';
import { bindCondition, bindExpression, type Site } from './expression.ts';
import { aliased, type BoundFrom, bindFrom } from './from.ts';
import { sideBySide } from './join.ts';
import { type Namespace, requireColumn } from './scope.ts';
import { fieldPositions, SinkFitter, targetName } from './sink.ts';
import { bindTable } from './table.ts';

type Merge = Modification & { readonly kind: 'merge' };

const kindOf = (kind: RowKind): Scalar => constant(kind, types.tinyint);

export class ModificationBinder {
  private readonly fitter: SinkFitter;
  private readonly current: BoundFrom;
  private readonly fields: readonly Column[];
  /** What a change passes on of the old row. */
  private readonly oldRow: readonly Scalar[];
  private readonly rowId: Column;
  /** The pairs of columns that MERGE's ON requires to be equal. */
  private readonly equated = new Set<string>();

  /** `source` has the target's fields and then the row id. */
  constructor(
    private readonly statement: Modification,
    private readonly target: Target,
    source: Source,
    private readonly binder: Binder,
    settings: Options,
  ) {
    const { path, columns = target.fields } = target;
    const table = bindTable({ kind: 'table', path, source, columns }, binder);
    this.fitter = new SinkFitter(target, binder, settings);
    this.current = aliased(table, statement.target.alias, path);
    this.fields = outputsOf(table.plan).slice(0, target.fields.length);
    this.oldRow = this.fields.map((field, i) =>
      target.keptFields?.includes(i) ? constant(new Uint8Array(), field.type) : field,
    );
    this.rowId = outputsOf(table.plan)[target.fields.length]!;
  }

  bind(): Plan {
    const { statement, current, oldRow } = this;
    if (statement.kind === 'merge') return this.merge(statement);
    const rows = filter(current.plan, statement.where && bindCondition(statement.where, this.site(current, 'WHERE')));
    if (statement.kind === 'delete') return this.fitter.enforced(rows, oldRow, [this.rowId, kindOf(RowKind.delete)]);
    return this.fitter.enforced(rows, this.updated(statement.assignments, current), [
      this.rowId,
      kindOf(RowKind.updateAfter),
    ]);
  }

  private site({ tables, columns }: Namespace, clause: string): Site {
    return { binder: this.binder, scope: { tables, columns }, clause };
  }

  private updated(assignments: readonly Assignment[], names: Namespace): Scalar[] {
    const { target, binder } = this;
    const row = [...this.oldRow];
    fieldPositions(
      assignments.map(({ column }) => column),
      target,
    ).forEach((position, i) => {
      const { column, value } = assignments[i]!;
      const bound = bindExpression(value, this.site(names, 'SET'));
      if (!target.primaryKey.includes(column.name)) {
        row[position] = binder.within(value.at, () => this.newValue(bound, position));
      } else if (!this.keepsValue(this.fields[position]!, bound)) {
        const message = `column '${column.name}' is in the primary key of ${targetName(target)}, so it cannot be updated; delete the row and insert a new one`;
        throw invalid(message, { position: column.at });
      }
    });
    return row;
  }

  private newValue(value: Scalar, position: number): Scalar {
    const { target, binder } = this;
    const [field, assigned] = [this.fields[position]!, this.fitter.assigned(value, position)];
    if (!target.pinsPartitions || !target.partitionKeys.includes(field.name)) return assigned;
    const message = `a row of ${targetName(target)} cannot move to another partition, so '${field.name}' cannot be updated; delete the row and insert a new one`;
    return unless(binder.call('IS DISTINCT FROM', assigned, field), message, field);
  }

  private keepsValue(field: Column, value: Scalar): boolean {
    return value.kind === 'column' && (value.id === field.id || this.equated.has(pairKey(field, value)));
  }

  private merge({ source: item, on, clauses }: Merge): Plan {
    const { binder, current } = this;
    const source = bindFrom(item, binder, undefined);
    const has = (when: MergeClause['when']): boolean => clauses.some((clause) => clause.when === when);
    const type = has('notMatched')
      ? has('notMatchedBySource')
        ? 'full'
        : 'right'
      : has('notMatchedBySource')
        ? 'left'
        : 'inner';
    const condition = bindCondition(on, this.site(sideBySide(current, source), 'ON'));
    for (const conjunct of conjunctsOf(condition)) this.equated.add(pairKey(...equatedColumns(conjunct)));
    const inTarget = binder.define('in target', constant(true, types.boolean));
    const inSource = binder.define('in source', constant(true, types.boolean));
    const joined: Plan = {
      kind: 'join',
      type,
      left: extend(current.plan, [inTarget]),
      right: extend(source.plan, [inSource]),
      condition,
      lateral: false,
    };

    const names = { matched: sideBySide(current, source), notMatched: source, notMatchedBySource: current };
    const [targetMark, sourceMark] = [nullable(inTarget.column), nullable(inSource.column)];
    const applies = {
      matched: binder.call('AND', binder.call('IS NOT NULL', targetMark), binder.call('IS NOT NULL', sourceMark)),
      notMatched: binder.call('IS NULL', targetMark),
      notMatchedBySource: binder.call('IS NULL', sourceMark),
    };
    const tests = clauses.flatMap(({ when, condition }, i) => [
      condition
        ? binder.call('AND', applies[when], bindCondition(condition, this.site(names[when], 'WHEN')))
        : applies[when],
      constant(i, types.int),
    ]);
    const chosen = binder.define('clause', binder.apply('CASE', [...tests, constant(null, types.int)]));
    const acting = filter(extend(joined, [chosen]), binder.call('IS NOT NULL', chosen.column));

    const rows = clauses.map((clause) =>
      binder.within(clause.at, () => this.changedRow(clause, names[clause.when], source)),
    );
    const pick = (i: number): Scalar => {
      const values = rows.map((row) => row[i]!);
      if (values.every((value) => value === values[0])) return values[0]!;
      const cases = values
        .slice(0, -1)
        .flatMap((value, j) => [binder.call('=', chosen.column, constant(j, types.int)), value]);
      return binder.apply('CASE', [...cases, values.at(-1)!]);
    };
    const row = this.fields.map((_, i) => pick(i));
    const { plan, kind } = has('matched')
      ? this.onceEach(acting, applies.matched, pick(row.length))
      : { plan: acting, kind: pick(row.length) };
    return this.fitter.enforced(plan, row, [this.rowId, kind]);
  }

  /** The new values of the fields, and the kind. */
  private changedRow({ action, at }: MergeClause, names: Namespace, source: Namespace): Scalar[] {
    const { target, fitter } = this;
    const namesake = (name: string): Column => requireColumn(source.columns, { name, at }, 'the source of MERGE');
    if (action.kind === 'delete') return [...this.oldRow, kindOf(RowKind.delete)];
    if (action.kind === 'update') {
      const row =
        action.assignments === '*'
          ? target.fields.map(({ name }, i) =>
              target.primaryKey.includes(name) ? this.fields[i]! : this.newValue(namesake(name), i),
            )
          : this.updated(action.assignments, names);
      return [...row, kindOf(RowKind.updateAfter)];
    }
    const values =
      action.values === '*'
        ? target.fields.map(({ name }) => namesake(name))
        : action.values.map((value) => bindExpression(value, this.site(names, 'VALUES')));
    const positions = action.columns ? fieldPositions(action.columns, target) : [...target.fields.keys()];
    return [...fitter.insertedRow(values, positions), kindOf(RowKind.insert)];
  }

  /** Makes the statement fail if it would change one row twice, as the outcome would be left to chance. */
  private onceEach(input: Plan, matched: Scalar, kind: Scalar): { plan: Plan; kind: Scalar } {
    const { binder, target } = this;
    const keys = this.fields.filter(({ name }) => target.primaryKey.includes(name));
    const call = resolveAggregate('COUNT', [], { windowed: true }, binder.context);
    const column = binder.column('matches', call.type);
    const over = { partitionBy: keys.length > 0 ? keys : [this.rowId], orderBy: [] };
    const repeated = binder.call('AND', matched, binder.call('>', column, constant(1n, types.bigint)));
    const message = `MERGE would change a row of ${targetName(target)} more than once; make the source have one row for each`;
    return {
      plan: { kind: 'over', input, calls: [{ column, name: 'COUNT', call, args: [], over }] },
      kind: unless(repeated, message, kind),
    };
  }
}

const pairKey = (...columns: Column[]): string =>
  columns
    .map(({ id }) => id)
    .sort()
    .join();
