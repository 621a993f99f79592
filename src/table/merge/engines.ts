import { invalid } from '../../types/errors.ts';
import { admitSql, rowKindField } from './admit.ts';
import { aggregation } from './aggregation.ts';
import { inSlices, SLICE_FIELDS } from './in-slices.ts';
import { runJoiner } from './join-runs.ts';
import type { MergeEngine, MergeTable } from './merge-engine.ts';
import { mergeOptions } from './options.ts';
import { partialUpdate } from './partial-update.ts';
import { groupingFields, RETRACTS, rising, sequenceFields } from './records.ts';
import { deduplicate, firstRow } from './whole-record.ts';

const ENGINES = { deduplicate, 'first-row': firstRow, 'partial-update': partialUpdate, aggregation };

export function mergeEngineOf(table: MergeTable): MergeEngine {
  const name = mergeOptions.engine.read(table.options);
  const rules = ENGINES[name](table);
  // Old versions of Paimon stored the retractions that they ignored.
  const dropsRetractions = name !== 'aggregation' && mergeOptions.ignoreDelete.read(table.options);
  const whole: Pick<MergeEngine, 'merge' | 'fieldsNeeded'> = {
    fieldsNeeded: (wanted) => rising(wanted, groupingFields(table), sequenceFields(table), rules.companions(wanted)),
    merge(records, fields, known) {
      if (!dropsRetractions) return rules.merge(records, fields, known);
      return rules.merge(`SELECT * FROM (${records}) WHERE NOT ${RETRACTS}`, fields, { ...known, retractions: false });
    },
  };
  return {
    picks: rules.picks,
    order: dropsRetractions ? undefined : rules.order,
    keepsWholeRecords: rules.keepsWholeRecords,
    fieldsNeeded: whole.fieldsNeeded,
    merge: inSlices(whole, groupingFields(table)),
    runMerge: (fields, known) =>
      rules.columns && fields.length <= SLICE_FIELDS ? runJoiner(table, rules.columns, fields, known) : undefined,
    admit: (changes) => admitSql(table, rules, changes),
    requireStatement(statement) {
      const remedy = rules.refusedStatements[statement];
      if (remedy)
        throw invalid(`${statement} cannot be used on ${table.name}, whose merge engine is ${name}: ${remedy}`);
    },
  };
}

/** Refuses options that contradict each other or the columns, so that no table is made whose rows cannot be merged. */
export function validateMergeOptions(table: MergeTable): void {
  const { fields, options, primaryKey, partitionKey } = table;
  const engine = mergeOptions.engine.read(options);
  const sequence = sequenceFields(table);
  rowKindField(table);
  if (sequence.length > 0 && engine === 'first-row') {
    throw invalid("'sequence.field' cannot be used with the first-row merge engine; remove one of them");
  }
  if (sequence.length > 0 && primaryKey.length > 0 && partitionKey.some((i) => !primaryKey.includes(i))) {
    throw invalid(
      "'sequence.field' cannot be used when rows may move between partitions; add the partition columns to the primary key",
    );
  }
  for (const { name } of sequence.map((i) => fields[i]!)) {
    if (mergeOptions.aggregateFunction.isSet(options, name)) {
      throw invalid(`the sequence field '${name}' cannot be aggregated; remove 'fields.${name}.aggregate-function'`);
    }
  }
  if (primaryKey.length > 0) ENGINES[engine](table).refusals();
}
