import { column } from '../../engine/relation.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { aggregateNameOf, bindAggregate } from './aggregates.ts';
import { type ColumnRule, type ColumnRules, mergeColumns } from './column-merge.ts';
import type { MergeTable } from './merge-engine.ts';
import { mergeOptions } from './options.ts';
import { allOf, RETRACTS, sequenceFields, valueFields } from './records.ts';
import type { Effect, EngineRules, Refusal } from './rules.ts';

export function aggregation(table: MergeTable): EngineRules {
  const { fields, options } = table;
  const removes = mergeOptions.aggregationRemovesOnDelete.read(options);
  const sequence = sequenceFields(table);
  const values = valueFields(table);
  const nameAt = (i: number): string =>
    sequence.includes(i) ? 'last_value' : (aggregateNameOf(fields[i]!, options) ?? 'last_non_null_value');
  const ignoring = values.filter((i) => mergeOptions.ignoreRetract.read(options, fields[i]!.name));
  if (removes && ignoring.length > 0) {
    throw invalid(
      `'${mergeOptions.aggregationRemovesOnDelete.key}' and 'fields.${fields[ignoring[0]!]!.name}.ignore-retract' contradict each other; set only one`,
    );
  }
  const rules: ColumnRules = {
    rule: (i) => ({ fold: bindAggregate(nameAt(i), fields[i]!, options), ignoresRetractions: ignoring.includes(i) }),
    removal: removes ? 'always' : [],
    needsAddition: false,
    refusals: (inPlay) =>
      values
        .filter((i) => inPlay.includes(i))
        .flatMap((i) =>
          columnRefusals(table, i, nameAt(i), rules.rule(i), removes ? `kind = ${RowKind.updateBefore}` : RETRACTS),
        ),
  };
  const clears = ignoring.length === 0 && values.every((i) => nameAt(i).startsWith('last_'));
  const retraction: Effect =
    ignoring.length === values.length ? 'is ignored' : clears ? 'sets the other columns to NULL' : 'retracts values';
  return {
    picks: undefined,
    keepsWholeRecords: false,
    companions: () => [],
    columns: rules,
    merge: (records, inPlay, known) => mergeColumns(table, rules, records, inPlay, known),
    refusals: () => rules.refusals(values),
    effects: { updateBefore: retraction, delete: removes ? 'deletes the row' : retraction },
    refusedStatements: {
      UPDATE: 'the new values would be aggregated with the old; INSERT the difference instead',
      ...(!removes && { DELETE: `it needs '${mergeOptions.aggregationRemovesOnDelete.key}' = 'true'` }),
    },
  };
}

/** The records that a column's aggregate function cannot take. It is asked to retract those that `retracting` selects. */
export function columnRefusals(
  table: MergeTable,
  position: number,
  name: string,
  { fold, ignoresRetractions }: ColumnRule,
  retracting: string,
): Refusal[] {
  const field = table.fields[position]!.name;
  const subject = `the aggregate function '${name}' of column '${field}' in ${table.name}`;
  const malformed = fold.cannotTake?.(column(position));
  const refusals = malformed
    ? [{ when: malformed, message: `${subject} cannot take a value that is not in its format` }]
    : [];
  if (ignoresRetractions || (fold.canRetract && !fold.cannotRetract)) return refusals;
  const value = fold.canRetract ? fold.cannotRetract?.(column(position)) : undefined;
  const message = `${subject} cannot retract ${value ? 'this' : 'a'} value; set 'fields.${field}.ignore-retract' = 'true' to ignore -U and -D rows`;
  return [...refusals, { when: allOf(retracting, value)!, message }];
}
