import type { Work } from '../../engine/work.ts';
import { ALWAYS, isAlways, type Predicate } from '../../expr/predicate.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import { keepsRetractions } from '../chain/options.ts';
import { liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import { allFields, withKind } from '../scan/records.ts';
import { scanBuckets } from '../scan/scan.ts';
import { bucketOptions, publishSchema, type Table } from '../table.ts';
import { writeOptions } from '../write/options.ts';
import { commitWrite } from '../write/write.ts';

export interface RescaleRequest {
  /** By default the `bucket` option. */
  readonly buckets?: number | undefined;
  readonly partitions?: Predicate | undefined;
}

/** Rewrites partitions into another number of buckets. If that is all of them, the `bucket` option follows. */
export async function rescaleTable(work: Work, stored: Table, request: RescaleRequest): Promise<void> {
  const { buckets = stored.bucketCount, partitions = ALWAYS } = request;
  if (stored.bucketMode !== 'fixed') throw invalid(`table ${stored.name} has no fixed number of buckets to change`);
  if (buckets < 1) throw invalid(`a table needs at least 1 bucket, not ${buckets}`);
  requireSupport(stored, 'write');
  const count = { [bucketOptions.bucket.key]: String(buckets) };
  // The option comes first: it stops other writers, so the rewrite need not race them.
  const altered =
    isAlways(partitions) && buckets !== stored.bucketCount ? await withStoredOptions(stored, count) : stored;
  const table = altered.withOptions({ ...count, [writeOptions.dynamicOverwrite.key]: 'false' });
  await commitWrite(work, table, async (_, base) => {
    const live = await liveBuckets(table, base, partitions);
    const mode = { keepRetractions: keepsRetractions(table.options) };
    const { sql, changes } = await scanBuckets(work, table, live, { columns: allFields(table), filter: ALWAYS }, mode);
    return { changes: changes ? sql : withKind(sql, RowKind.insert), overwrite: partitions, read: partitions };
  });
}

async function withStoredOptions(table: Table, options: Record<string, string>): Promise<Table> {
  const { schema, context } = table;
  const next = {
    ...schema,
    id: schema.id + 1,
    options: { ...schema.options, ...options },
    timeMillis: context.environment.now(),
  };
  if (await publishSchema(table, next)) return context.authority ? table.reopen() : table.withSchema(next);
  throw new LochanError('conflict', `table ${table.name} was altered meanwhile; run the statement again`);
}
