// What happens to changes on their way into a table.
import { column } from '../../engine/relation.ts';
import { quoteText, raise } from '../../engine/sql-text.ts';
import { isText, typeName } from '../../types/data-type.ts';
import { ROW_KIND_NAMES, RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { MergeTable } from './merge-engine.ts';
import { mergeOptions } from './options.ts';
import { DELETES, fieldNamed, RETRACTS } from './records.ts';
import type { Effect, EngineRules } from './rules.ts';

export function admitSql(table: MergeTable, rules: EngineRules, changes: string): string {
  requireDeleteStrategy(table, rules);
  const withKind = (kind: string, rows: string): string =>
    `SELECT * REPLACE (CAST(${kind} AS TINYINT) AS kind) FROM (${rows})`;
  const kindField = rowKindField(table);
  let sql = kindField === undefined ? changes : withKind(statedKind(table, kindField), changes);
  if (mergeOptions.ignoreDelete.read(table.options)) sql = `SELECT * FROM (${sql}) WHERE NOT ${RETRACTS}`;
  if (mergeOptions.ignoreUpdateBefore.read(table.options))
    sql = `SELECT * FROM (${sql}) WHERE kind <> ${RowKind.updateBefore}`;
  const refusals = rules.refusals().map(({ when, message }) => `WHEN ${when} THEN ${raise(quoteText(message))}`);
  return refusals.length === 0 ? sql : withKind(`CASE ${refusals.join(' ')} ELSE kind END`, sql);
}

export function rowKindField(table: MergeTable): number | undefined {
  const name = mergeOptions.rowKindField.read(table.options);
  if (name === undefined) return undefined;
  const position = fieldNamed(table, name, mergeOptions.rowKindField.key);
  const { type } = table.fields[position]!;
  if (isText(type)) return position;
  throw invalid(`option '${mergeOptions.rowKindField.key}' needs a string column, but '${name}' is ${typeName(type)}`);
}

/** A row that arrives as -D stays one, or DELETE would write back the kind that each row was stored with. */
function statedKind(table: MergeTable, position: number): string {
  const text = column(position);
  const cases = ROW_KIND_NAMES.map((name, kind) => `WHEN upper(${text}) = '${name}' THEN ${kind}`);
  const problem = `column '${table.fields[position]!.name}' must hold a row kind (${ROW_KIND_NAMES.join(', ')}), not `;
  const failure = raise(`${quoteText(problem)} || coalesce('''' || ${text} || '''', 'NULL')`);
  return `CASE WHEN ${DELETES} THEN kind ${cases.join(' ')} ELSE ${failure} END`;
}

type Strategy = Exclude<ReturnType<typeof mergeOptions.deleteStrategy.read>, 'NONE'>;

const STRATEGIES: Readonly<Record<Strategy, readonly [updateBefore: Effect, deletion: Effect, remedy: string]>> = {
  IGNORE_DELETE: ['is ignored', 'is ignored', "set 'ignore-delete' = 'true'"],
  NON_PK_FIELD_TO_NULL: [
    'is ignored',
    'sets the other columns to NULL',
    "set 'ignore-update-before' = 'true' and 'merge-engine' = 'partial-update' with sequence groups",
  ],
  DELETE_ROW_ON_PK: [
    'is ignored',
    'deletes the row',
    "set 'partial-update.remove-record-on-delete' = 'true' on a partial-update table, or 'ignore-update-before' = 'true' on one that deletes rows",
  ],
  CHANGELOG_STANDARD: [
    'deletes the row',
    'deletes the row',
    "use 'merge-engine' = 'deduplicate' without 'ignore-delete' and 'ignore-update-before'",
  ],
};

function requireDeleteStrategy({ name, options }: MergeTable, { effects }: EngineRules): void {
  const strategy = mergeOptions.deleteStrategy.read(options);
  if (strategy === 'NONE') return;
  const ignoresAll = mergeOptions.ignoreDelete.read(options);
  const updateBefore =
    ignoresAll || mergeOptions.ignoreUpdateBefore.read(options) ? 'is ignored' : effects.updateBefore;
  const deletion = ignoresAll ? 'is ignored' : effects.delete;
  const [wantedUpdateBefore, wantedDeletion, remedy] = STRATEGIES[strategy];
  if (updateBefore === wantedUpdateBefore && deletion === wantedDeletion) return;
  throw invalid(
    `'${mergeOptions.deleteStrategy.key}' is ${strategy}, but in ${name} -U ${updateBefore} and -D ${deletion}; ${remedy}`,
  );
}
