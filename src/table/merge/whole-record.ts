// The engines that keep one of a key's records as it is.
import { column } from '../../engine/relation.ts';
import { quoteText, raise } from '../../engine/sql-text.ts';
import type { MergeTable } from './merge-engine.ts';
import { mergeOptions } from './options.ts';
import { groupingFields, orderKey, RETRACTS, sequenceTerms } from './records.ts';
import type { EngineRules } from './rules.ts';

export function deduplicate(table: MergeTable): EngineRules {
  const terms = sequenceTerms(table);
  return {
    picks: terms.length === 0 && !mergeOptions.ignoreDelete.read(table.options) ? 'last' : undefined,
    order: orderKey(terms),
    keepsWholeRecords: true,
    companions: () => [],
    merge: (records, fields) =>
      pickRecord(table, records, fields, (value) => `arg_max_null(${value}, ${orderKey(terms)})`),
    refusals: () => [],
    effects: { updateBefore: 'deletes the row', delete: 'deletes the row' },
    refusedStatements: {},
  };
}

export function firstRow(table: MergeTable): EngineRules {
  const message = `table ${table.name} keeps the first row of each key and cannot take a -U or -D row; set 'ignore-delete' = 'true' to drop them`;
  const pick = (value: string): string => `arg_min_null(${value}, seq)`;
  const kind = `CASE WHEN count(*) > 1 AND bool_or(${RETRACTS}) THEN ${raise(quoteText(message))} ELSE ${pick('kind')} END`;
  const remedy = 'the first row of a key never changes; use INSERT OVERWRITE';
  return {
    picks: 'first',
    keepsWholeRecords: true,
    companions: () => [],
    merge: (records, fields) => pickRecord(table, records, fields, pick, kind),
    refusals: () => [{ when: RETRACTS, message }],
    effects: { updateBefore: 'is refused', delete: 'is refused' },
    refusedStatements: { UPDATE: remedy, DELETE: remedy },
  };
}

function pickRecord(
  table: MergeTable,
  records: string,
  fields: readonly number[],
  pick: (value: string) => string,
  kind = pick('kind'),
): string {
  const keys = groupingFields(table);
  const values = fields.map((i) => `${keys.includes(i) ? column(i) : pick(column(i))} AS ${column(i)}`);
  return `SELECT ${values.join(', ')}, ${pick('seq')} AS seq, ${kind} AS kind FROM (${records}) GROUP BY ${keys.map(column).join(', ')}`;
}
