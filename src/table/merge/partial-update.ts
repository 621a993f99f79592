import { column } from '../../engine/relation.ts';
import { invalid } from '../../types/errors.ts';
import { aggregateNameOf, bindAggregate, lastNonNullValue, lastValue } from './aggregates.ts';
import { columnRefusals } from './aggregation.ts';
import { anyPresent, type ColumnRule, type ColumnRules, mergeColumns, type Sequence } from './column-merge.ts';
import type { FoldInput } from './fold.ts';
import type { MergeTable } from './merge-engine.ts';
import { mergeOptions } from './options.ts';
import { fieldNamed, orderingFields, RETRACTS, valueFields } from './records.ts';
import type { EngineRules, Refusal } from './rules.ts';

const GROUP_OPTION = /^fields\.(.+)\.sequence-group$/s;
const { ignoreDelete, partialRemovesOnDelete, removingSequences } = mergeOptions;

export function partialUpdate(table: MergeTable): EngineRules {
  const { fields, options } = table;
  const groups = sequenceGroups(table);
  const removal = removalOf(table, groups);
  const values = valueFields(table);
  const aggregateAt = (i: number): string | undefined =>
    groups.get(i)?.includes(i) ? undefined : aggregateNameOf(fields[i]!, options);

  function rule(position: number): ColumnRule {
    const field = fields[position]!;
    const [sequence, name] = [groups.get(position), aggregateAt(position)];
    if (!sequence) {
      if (name === undefined || name === 'last_non_null_value')
        return { fold: lastNonNullValue(field), ignoresRetractions: true };
      throw invalid(
        `partial update aggregates only within a sequence group; list '${field.name}' in a 'fields.<sequence column>.sequence-group' option`,
      );
    }
    if (name !== undefined) {
      const ignoresRetractions = mergeOptions.ignoreRetract.read(options, field.name);
      return { fold: bindAggregate(name, field, options), ignoresRetractions, sequence };
    }
    // A retraction clears the group's other columns, but advances its sequence.
    if (!sequence.includes(position))
      return { fold: lastValue, ignoresRetractions: false, sequence, followsSequence: true };
    const fold = { ...lastValue, sql: (input: FoldInput) => lastValue.sql({ ...input, retracts: undefined }) };
    return { fold, ignoresRetractions: false, sequence, followsSequence: true };
  }

  function refusals(inPlay: readonly number[]): Refusal[] {
    const refused = values
      .filter((i) => inPlay.includes(i))
      .flatMap((i) => {
        const columnRule = rule(i);
        if (!columnRule.sequence) return [];
        const retracting = `${RETRACTS} AND ${anyPresent(columnRule.sequence.map(column))}`;
        return columnRefusals(table, i, aggregateAt(i) ?? '', columnRule, retracting);
      });
    if (groups.size > 0 || removal === 'always') return refused;
    const message =
      `the partial-update table ${table.name} cannot take a -U or -D row; ` +
      `set '${ignoreDelete.key}' = 'true' to drop them, ` +
      `'${partialRemovesOnDelete.key}' = 'true' to delete whole rows, or use sequence groups to retract columns`;
    return [{ when: RETRACTS, message }];
  }

  const rules: ColumnRules = { rule, removal, needsAddition: true, refusals };
  const removes = removal === 'always' || removal.length > 0;
  const clears = values.every((i) => aggregateAt(i) === undefined);
  const retraction = groups.size === 0 ? 'is refused' : clears ? 'sets the other columns to NULL' : 'retracts values';
  return {
    picks: undefined,
    keepsWholeRecords: false,
    companions: (wanted) => [
      ...wanted.flatMap((i) => groups.get(i) ?? []),
      ...(removal === 'always' ? [] : removal.flat()),
    ],
    columns: rules,
    merge: (records, inPlay, known) => mergeColumns(table, rules, records, inPlay, known),
    refusals: () => refusals(values),
    effects: {
      updateBefore: removal === 'always' ? 'is ignored' : retraction,
      delete: removes ? 'deletes the row' : retraction,
    },
    refusedStatements: removes
      ? {}
      : {
          DELETE: `it needs '${partialRemovesOnDelete.key}' = 'true', or '${removingSequences.key}' if it has sequence groups`,
        },
  };
}

/** The sequence of each field that is in a group, the sequence's own fields included. */
function sequenceGroups(table: MergeTable): Map<number, Sequence> {
  const groups = new Map<number, Sequence>();
  for (const key of Object.keys(table.options)) {
    const [, subject] = GROUP_OPTION.exec(key) ?? [];
    if (subject === undefined) continue;
    const sequence = orderingFields(
      table,
      subject.split(',').map((name) => name.trim()),
      key,
    );
    const members = mergeOptions.sequenceGroup
      .read(table.options, subject)!
      .map((name) => fieldNamed(table, name, key));
    for (const position of new Set([...members, ...sequence])) {
      if (groups.has(position))
        throw invalid(`column '${table.fields[position]!.name}' is in more than one sequence group; keep it in one`);
      groups.set(position, sequence);
    }
  }
  return groups;
}

function removalOf(table: MergeTable, groups: ReadonlyMap<number, Sequence>): ColumnRules['removal'] {
  const always = partialRemovesOnDelete.read(table.options);
  const names = removingSequences.read(table.options);
  if ((always || names.length > 0) && ignoreDelete.read(table.options)) {
    throw invalid(
      `'${ignoreDelete.key}' and '${(always ? partialRemovesOnDelete : removingSequences).key}' contradict each other; set only one`,
    );
  }
  if (always && groups.size > 0) {
    throw invalid(
      `'${partialRemovesOnDelete.key}' cannot be used with sequence groups; set '${removingSequences.key}' instead`,
    );
  }
  const sequences = names.map((name) => {
    const position = fieldNamed(table, name, removingSequences.key);
    const sequence = groups.get(position);
    if (sequence?.includes(position)) return sequence;
    throw invalid(`option '${removingSequences.key}' names '${name}', which is not the sequence column of a group`);
  });
  return always ? 'always' : [...new Set(sequences)];
}
