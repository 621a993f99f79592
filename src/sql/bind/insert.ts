import { castDatum } from '../../expr/cast-datum.ts';
import { canCast } from '../../expr/cast-rules.ts';
import { bareTypeName, type DataType, isTimestamp, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { parseTimestamp } from '../../types/temporal.ts';
import type { Target } from '../context.ts';
import type { Constant, Insert, PartitionSpec } from '../parse/ast.ts';
import { passChanges } from '../plan/pass-changes.ts';
import type { Plan } from '../plan/plan.ts';
import type { Binder } from './binder.ts';
import { bindQuery } from './query.ts';
import { rethrowAt } from './resolve-names.ts';
import { fieldPositions, SinkFitter, targetName } from './sink.ts';

/** The values of a PARTITION clause in their columns' types, by position in the target's fields. */
export function staticPartition(
  spec: PartitionSpec,
  values: readonly Constant[],
  target: Target,
  zone: { readonly timeZone: string },
): Map<number, Datum> {
  const positions = fieldPositions(
    spec.map(({ column }) => column),
    target,
  );
  const entries = spec.map(({ column }, i) => {
    try {
      if (!target.partitionKeys.includes(column.name)) {
        throw invalid(`'${column.name}' is no partition column of ${targetName(target)}`);
      }
      const { value, type: from } = values[i]!;
      const { type } = target.fields[positions[i]!]!;
      if (!canCast(from, type)) throw invalid(`partition column '${column.name}' is ${bareTypeName(type)}`);
      return [positions[i]!, partitionValue(value, from, type, zone)] as const;
    } catch (error) {
      return rethrowAt(error, column.at);
    }
  });
  return new Map(entries);
}

/** Text may also be a timestamp as SHOW PARTITIONS lists it, such as `2024-03-01T06:00`. */
function partitionValue(value: Datum, from: DataType, to: DataType, zone: { readonly timeZone: string }): Datum {
  const listed = typeof value === 'string' && isTimestamp(to) ? parseTimestamp(value) : undefined;
  if (listed !== undefined) return castDatum(listed, types.timestamp(9), to, zone);
  return castDatum(value, from, to, zone);
}

/** With `changes`, the plan's last column holds each row's kind. */
export function bindInsert(
  insert: Pick<Insert, 'query' | 'columns'>,
  statics: ReadonlyMap<number, Datum>,
  target: Target,
  binder: Binder,
  settings: Options,
): { plan: Plan; changes: boolean } {
  const listed = insert.columns && fieldPositions(insert.columns, target);
  const repeated = insert.columns?.find((_, i) => statics.has(listed![i]!));
  if (repeated)
    throw invalid(`column '${repeated.name}' already has its value from PARTITION`, { position: repeated.at });
  const positions = listed ?? [...target.fields.keys()].filter((position) => !statics.has(position));
  const { plan, columns } = bindQuery(insert.query, binder);
  const fitter = new SinkFitter(target, binder, settings);
  const rows = binder.within(insert.query.at, () =>
    fitter.enforced(plan, fitter.insertedRow(columns, positions, statics)),
  );
  // A table without a key cannot take back a row, so it gets those that the changes leave.
  const changes = target.primaryKey.length > 0 && !binder.streaming ? passChanges(rows) : undefined;
  return { plan: changes ?? rows, changes: changes !== undefined };
}
