// Which options may change, by ALTER TABLE or for one statement.
import { isDeepStrictEqual } from 'node:util';
import { invalid, messageOf } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { deletionVectorOptions, usesLookup } from '../compact/options.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import { mergeOptions } from '../merge/options.ts';
import { validateSchema } from '../schema/validate.ts';
import { bucketOptions, type Table } from '../table.ts';
import { checkOptions, findOption } from './known.ts';

/** The table as one statement sees it, under the options of its hint and of SET. */
export function overrideOptions(table: Table, overrides: Options): Table {
  if (Object.keys(overrides).length === 0) return table;
  checkOptions(overrides);
  const overridden = table.withOptions(overrides);
  const fixed = changedKeys(table.options, overridden.options).find(
    (key) => key === bucketOptions.bucket.key || findOption(key)?.option.immutable,
  );
  if (fixed)
    throw invalid(
      `'${fixed}' decides how table ${table.name} is stored, so one statement cannot change it; take it out of the hint or the SET`,
    );
  const problem = problemWith(overridden);
  // What another writer has stored is not the statement's fault.
  if (problem && messageOf(problem) !== messageOf(problemWith(table))) throw problem;
  if (readsLevelsOtherwise(table, overridden.options)) {
    throw invalid(`${LOOKUP_SWITCH} decides how table ${table.name} is stored, so one statement cannot change it`);
  }
  return overridden;
}

export const LOOKUP_SWITCH = "'changelog-producer' = 'lookup' or 'force-lookup'";

/**
 * With lookups, a key's newest record above level 0 has absorbed the older ones, and without them it has not. That
 * makes a difference unless the newest record simply wins.
 */
export function readsLevelsOtherwise(table: Table, options: Options): boolean {
  if (table.primaryKey.length === 0 || usesLookup(table.options) === usesLookup(options)) return false;
  return mergeEngineOf(table).picks !== 'last';
}

function problemWith({ name, schema, options }: Table): unknown {
  try {
    validateSchema(name, { ...schema, options });
    return undefined;
  } catch (error) {
    return error;
  }
}

/** Refuses a change under which the data that the table holds would be misread. */
export function requireChangeable(table: Table, before: Options, after: Options): void {
  const remedy = 'copy the rows into a new table instead';
  for (const key of changedKeys(before, after)) {
    if (findOption(key)?.option.immutable && !(table.primaryKey.length === 0 && sparesAppendedRows(key, after))) {
      throw invalid(`'${key}' cannot change once table ${table.name} holds data; ${remedy}`);
    }
  }
  const [from, to] = [before, after].map((options) => bucketOptions.bucket.read(options)) as [number, number];
  if (from !== to && Math.min(from, to) < 0) {
    throw invalid(`'bucket' cannot change from ${from} to ${to} once table ${table.name} holds data; ${remedy}`);
  }
}

/** An append table stores no retractions, and one without deletion vectors has nothing that they would hide. */
function sparesAppendedRows(key: string, after: Options): boolean {
  const { enabled } = deletionVectorOptions;
  return key === mergeOptions.ignoreDelete.key || (key === enabled.key && enabled.read(after));
}

/** The options whose value in effect differs. Spelling out a default is no change. */
export function changedKeys(before: Options, after: Options): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => {
    if (before[key] === after[key]) return false;
    const known = findOption(key);
    if (!known?.option.immutable && key !== bucketOptions.bucket.key) return true;
    return !isDeepStrictEqual(known?.option.read(before, known.subject), known?.option.read(after, known.subject));
  });
}
