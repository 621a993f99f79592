// The check of a sink table that the job did not create.
import { physical } from '../../table/schema/definition.ts';
import { definitionOptions } from '../../table/schema/options.ts';
import type { Table } from '../../table/table.ts';
import { backquote, bareTypeName, type Field, isNested } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Sync } from '../sync.ts';
import type { Shape } from '../transform/compile.ts';
import type { Draft } from './draft.ts';
import { holdsType, mergedType } from './types.ts';

/** The table's own option comes before the job's. */
export function isChecked(sync: Sync, { options }: Table): boolean {
  return definitionOptions.checksExisting.isSet(options)
    ? definitionOptions.checksExisting.read(options)
    : sync.checksExisting;
}

export function alterStatement({ name }: Pick<Table, 'name'>, change: string): string {
  return `ALTER TABLE ${name
    .split(/\.(.*)/s, 2)
    .map(backquote)
    .join('.')} ${change}`;
}

const listed = (names: readonly string[]): string => (names.length > 0 ? `(${names.join(', ')})` : 'none');

/** Why rows with the key cannot go into the table, if they cannot. Flink CDC adds the partition columns to a key. */
export function keyProblem({ definition }: Draft, key: readonly string[]): string | undefined {
  const { primaryKey, partitionKeys } = definition!;
  const agrees =
    key.every((name) => primaryKey.includes(name)) &&
    primaryKey.every((name) => key.includes(name) || partitionKeys.includes(name));
  return agrees ? undefined : `its primary key is ${listed(primaryKey)}, but that of the rows is ${listed(key)}`;
}

/** Adds the nullable columns that the table lacks, and gives their names. Any other difference is refused. */
export async function adopt(
  draft: Draft,
  source: string,
  shape: Shape,
  partitionKeys: readonly string[],
): Promise<string[]> {
  const given = shape.columns.map(({ field }) => field);
  const stored = draft.definition!.partitionKeys;
  const remake = `drop the table, so that the job creates it: DROP TABLE ${draft.label}`;
  const ofKeys = [
    keyProblem(draft, shape.primaryKey),
    partitionKeys.length > 0 && partitionKeys.join() !== stored.join()
      ? `it is partitioned by ${listed(stored)}, not by ${listed(partitionKeys)}`
      : undefined,
  ].flatMap((problem) => (problem ? `${problem}; ${remake}` : []));
  const problems = [...ofKeys, ...columnProblems(draft, given, remake)];
  const missing = given.filter(({ name }) => !draft.field(name));
  const added = missing.map(({ defaultValue: _, ...field }) => physical(field));
  const refusal =
    problems.length === 0 && added.length > 0 && (await draft.tryEdit((columns) => [...columns, ...added]));
  if (refusal) problems.push(refusal);
  if (problems.length === 0) return missing.map(({ name }) => name);
  throw invalid(
    `table ${draft.label} exists, and does not match ${source}:\n${problems.map((problem) => `  - ${problem}\n`).join('')}` +
      `To fit the rows to the table as it is, set '${definitionOptions.checksExisting.key}' to false`,
  );
}

function columnProblems(draft: Draft, given: readonly Field[], remake: string): string[] {
  const run = (verb: string, { name, type }: Field): string =>
    `run ${alterStatement({ name: draft.label }, `${verb} ${backquote(name)} ${bareTypeName(type)}`)}`;
  const ofGiven = given.flatMap((field) => {
    const { name, type } = field;
    const stored = draft.field(name);
    if (!stored) return type.nullable ? [] : `it lacks the NOT NULL column '${name}'; ${run('ADD', field)}`;
    if (holdsType(stored.type, type)) return [];
    const remedy =
      draft.isKey(name) || isNested(stored.type)
        ? remake
        : run('MODIFY', { name, type: mergedType(stored.type, type) });
    return `its column '${name}' is ${bareTypeName(stored.type)}, which cannot hold ${bareTypeName(type)}; ${remedy}`;
  });
  const extra = draft.fields.filter(
    ({ name, type, defaultValue }) =>
      !type.nullable && defaultValue === undefined && !given.some((field) => field.name === name),
  );
  return [
    ...ofGiven,
    ...extra.map(
      (field) =>
        `the rows have no value for its NOT NULL column '${field.name}'; ${draft.isKey(field.name) ? remake : run('MODIFY', field)}`,
    ),
  ];
}
