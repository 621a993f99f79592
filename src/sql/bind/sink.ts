// Fits rows to the table that they are written to.

import { canAssign } from '../../expr/cast-rules.ts';
import { defaultOf } from '../../expr/default-value.ts';
import { bareTypeName, isBinary, isText, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { positionsOfName } from '../../types/search.ts';
import type { Target } from '../context.ts';
import type { Identifier } from '../parse/ast.ts';
import { constant, unless } from '../plan/intrinsics.ts';
import { type Binding, extend, filter, type Plan, project, type Scalar } from '../plan/plan.ts';
import type { Binder } from './binder.ts';
import { looselyAssigned } from './loose-types.ts';
import { noSuchName, requireDistinct } from './scope.ts';

export const sinkSettings = {
  notNullEnforcer: option(optionTypes.choice('ERROR', 'DROP'), {
    key: 'table.exec.sink.not-null-enforcer',
    default: 'ERROR',
    description: 'Whether a NULL for a NOT NULL column fails the statement, or its row is left out.',
  }),
  typeLengthEnforcer: option(optionTypes.choice('IGNORE', 'TRIM_PAD'), {
    key: 'table.exec.sink.type-length-enforcer',
    default: 'IGNORE',
    description:
      'TRIM_PAD cuts and pads strings and bytes to fit their column even where their own type says that they fit.',
  }),
};

export const targetName = (target: Target): string => `table ${target.path.join('.')}`;

/** Positions in the target's fields. */
export function fieldPositions(names: readonly Identifier[], target: Target): number[] {
  requireDistinct(
    names.map(({ name }) => name),
    'the columns to write',
  );
  return names.map(({ name, at }) => {
    const [position] = positionsOfName(target.fields, name);
    if (position !== undefined) return position;
    const isDerived = target.columns?.some((column) => column.name === name);
    if (isDerived) throw invalid(`column '${name}' is computed or metadata, so it cannot be written`, { position: at });
    throw noSuchName('column', name, targetName(target), target.fields, at);
  });
}

export class SinkFitter {
  private readonly trims: boolean;
  private readonly dropsNulls: boolean;

  constructor(
    private readonly target: Target,
    private readonly binder: Binder,
    settings: Options,
  ) {
    this.trims = sinkSettings.typeLengthEnforcer.read(settings) === 'TRIM_PAD';
    this.dropsNulls = sinkSettings.notNullEnforcer.read(settings) === 'DROP';
  }

  /** The value in its column's type. */
  assigned(value: Scalar, position: number): Scalar {
    const { name, type } = this.target.fields[position]!;
    const column = `column '${name}' of ${targetName(this.target)}`;
    const fitting = canAssign(value.type, type)
      ? value
      : this.binder.looseTypes && looselyAssigned(value, type, column, this.binder);
    if (fitting) {
      // A source may hold longer values than its type says, and only a real cast would cut them.
      const unbounded = isText(type) ? types.string : isBinary(type) ? types.bytes : type;
      return this.binder.cast(this.trims ? this.binder.cast(fitting, unbounded) : fitting, type);
    }
    const [given, wanted] = [value.type, type].map(bareTypeName);
    const remedy = type.kind === 'VARIANT' && isText(value.type) ? 'PARSE_JSON' : 'CAST';
    throw invalid(`${column} is ${wanted}, but its value is ${given}; convert it with ${remedy}`);
  }

  /** One value for each field, from those for the fields at `positions` and the static ones. */
  insertedRow(
    values: readonly Scalar[],
    positions: readonly number[],
    statics: ReadonlyMap<number, Datum> = new Map(),
  ): Scalar[] {
    const { target, binder } = this;
    if (values.length !== positions.length) {
      const names = positions.map((position) => target.fields[position]!.name).join(', ');
      throw invalid(
        `${targetName(target)} takes ${positions.length} columns here (${names}), but ${values.length} are given`,
      );
    }
    const given = new Map(positions.map((position, i) => [position, this.assigned(values[i]!, position)]));
    return target.fields.map((field, position) => {
      if (statics.has(position)) return constant(statics.get(position)!, field.type);
      const value = given.get(position);
      // Paimon puts the default in the place of every NULL, not only of a column left out.
      const fallback = constant(value?.type.nullable === false ? null : defaultOf(field, binder.context), field.type);
      if (value) return fallback.constant === null ? value : binder.call('COALESCE', value, fallback);
      if (fallback.constant !== null || field.type.nullable) return fallback;
      throw invalid(
        `column '${field.name}' of ${targetName(target)} is NOT NULL and has no default, so it needs a value`,
      );
    });
  }

  /** Yields `row`, checked for NULLs, and then `trailing`. */
  enforced(input: Plan, row: readonly Scalar[], trailing: readonly Scalar[] = []): Plan {
    const { target, binder } = this;
    const isAtRisk = (value: Scalar, i: number): boolean => value.type.nullable && !target.fields[i]!.type.nullable;
    const computed: Binding[] = [];
    const values = row.map((value, i) => {
      if (!isAtRisk(value, i) || value.kind === 'column') return value;
      computed.push(binder.define(target.fields[i]!.name, value));
      return computed.at(-1)!.column;
    });
    const required = this.dropsNulls ? values.filter(isAtRisk) : [];
    const kept = filter(
      extend(input, computed),
      binder.all(required.map((value) => binder.call('IS NOT NULL', value))),
    );
    const bindings = target.fields.map(({ name, type }, i) => {
      const value = values[i]!;
      const message = `column '${name}' of ${targetName(target)} is NOT NULL, but a row has NULL in it; to leave such rows out, SET '${sinkSettings.notNullEnforcer.key}' = 'DROP'`;
      const checked =
        isAtRisk(value, i) && !this.dropsNulls ? unless(binder.call('IS NULL', value), message, value) : value;
      return { column: binder.column(name, type), value: checked };
    });
    return project(kept, [...bindings, ...trailing.map((value) => binder.define('', value))]);
  }
}
