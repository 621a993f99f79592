import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { canEvolve } from '../../expr/evolve.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import type { TableSchema } from '../../format/schema.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { type DataType, typeName, types } from '../../types/data-type.ts';
import { hasKind, invalid } from '../../types/errors.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { changedKeys, LOOKUP_SWITCH, readsLevelsOtherwise } from '../options/changes.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import { readRecords } from '../scan/records.ts';
import { scanBuckets } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { widens } from './column-changes.ts';

/** Refuses a schema under which the stored rows could not be read. It reads only the columns that are in doubt. */
export async function requireReadable(
  work: Work,
  table: Table,
  snapshot: Snapshot,
  schema: TableSchema,
): Promise<void> {
  if (readsLevelsOtherwise(table, schema.options)) requireOneLevel(table, await liveBuckets(table, snapshot));
  const altered = table.withSchema(schema);
  const oldTypes = schema.fields.map((field) => table.fields.find(({ id }) => id === field.id)?.type);
  const retyped = schema.fields.flatMap(({ type }, i) =>
    oldTypes[i] && typeName(oldTypes[i]) !== typeName(type) ? i : [],
  );
  const mergesDiffer = changedKeys(table.options, schema.options).some((key) => key.startsWith('fields.'));
  if (retyped.length === 0 && !mergesDiffer) return;

  work.step('checking stored rows');
  const buckets = await liveBuckets(table, snapshot);
  const files = (await Promise.all(buckets.map((bucket, group) => placeFiles(table, bucket, group)))).flat();
  const fileSchemas = await Promise.all(
    [...new Set(files.map(({ file }) => file.schemaId))].map((id) => table.schemas.get(id)),
  );
  for (const position of retyped) {
    const { id, name, type } = schema.fields[position]!;
    const storedTypes = fileSchemas.flatMap(({ fields }) => fields.find((field) => field.id === id)?.type ?? []);
    await explain(`'${name}' cannot become ${typeName(type)}`, async () => {
      requireConvertible(storedTypes, type);
      if (!storedTypes.every((stored) => widens(stored, type))) {
        await evaluate(work, await readRecords(work, altered, files, [position]), [position]);
      }
      if (oldTypes[position]!.nullable && !type.nullable) await requireNoNulls(work, altered, buckets, position);
    });
  }
  // Only a retraction can make a merge fail.
  const retracting = buckets.filter((bucket) => bucket.files.some((file) => file.deleteRowCount !== 0));
  if (!mergesDiffer || table.primaryKey.length === 0 || retracting.length === 0) return;
  await explain('the stored rows cannot be merged under these options', async () => {
    const columns = schema.fields.map((_, i) => i);
    await evaluate(work, (await scanBuckets(work, altered, retracting, { columns, filter: ALWAYS })).sql, columns);
  });
}

function requireOneLevel(table: Table, buckets: readonly BucketFiles[]): void {
  const compactedLevels = ({ files }: BucketFiles): number => new Set(files.flatMap(({ level }) => level || [])).size;
  if (buckets.every((bucket) => compactedLevels(bucket) <= 1)) return;
  throw invalid(`${LOOKUP_SWITCH} changes how the files of table ${table.name} merge; CALL sys.compact first`);
}

/** A file is converted straight from the type that it was written with, not by the steps in between. */
function requireConvertible(storedTypes: readonly DataType[], type: DataType): void {
  const stuck = storedTypes.find((stored) => !canEvolve(stored, type));
  if (stuck) throw invalid(`older files hold it as ${typeName(stuck)}; rewrite them with INSERT OVERWRITE first`);
}

function evaluate(work: Work, query: string, positions: readonly number[]): Promise<void> {
  return work.run(`SELECT max(hash(${positions.map(column).join(', ')})) FROM (${query})`);
}

async function requireNoNulls(work: Work, table: Table, buckets: BucketFiles[], position: number): Promise<void> {
  const { sql } = await scanBuckets(work, table, buckets, { columns: [position], filter: ALWAYS });
  const nulls = await work.rows(`SELECT true FROM (${sql}) WHERE ${column(0)} IS NULL LIMIT 1`, [types.boolean]);
  if (nulls.length > 0) throw invalid('a row holds NULL there; update or delete it first');
}

async function explain(refusal: string, check: () => Promise<void>): Promise<void> {
  try {
    await check();
  } catch (cause) {
    throw hasKind(cause, 'invalid')
      ? invalid(`${refusal}: ${cause.message.replace(/; TRY_CAST .*/, '; update or delete that row first')}`, { cause })
      : cause;
  }
}
