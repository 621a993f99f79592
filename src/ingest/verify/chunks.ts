// The first pass compares a checksum for each chunk of rows. The second fetches the chunks whose sums differ.
// A chunk is a share of the keys' hashes, as neither collations nor transforms keep the keys in one order.
import { column } from '../../engine/relation.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { allFields } from '../../table/scan/records.ts';
import { scanTable } from '../../table/scan/scan.ts';
import { isNested, types } from '../../types/data-type.ts';
import type { Pipeline } from '../yaml/pipeline.ts';
import type { Comparison } from './comparison.ts';
import { readSource, unlessSpoilt } from './source.ts';
import { Tally } from './tally.ts';

const CHUNKS = 65536;

export function hashOf({ sink }: Comparison, columns: readonly number[], qualifier = ''): string {
  const values = columns.map((at) => {
    const value = qualifier + column(at);
    // An empty list has the hash of NULL.
    return isNested(sink.fields[at]!.type) ? `${value}, ${value} IS NULL` : value;
  });
  return `hash(${values.join(', ') || 0})`;
}

export const chunkOf = (comparison: Comparison): string => `${hashOf(comparison, comparison.identity)} % ${CHUNKS}`;

export interface Sums {
  readonly sourceRows: number;
  /** The chunks that differ. */
  readonly chunks: Staged;
}

export async function compareSums(
  work: Work,
  pipeline: Pipeline,
  comparisons: readonly Comparison[],
): Promise<Map<Comparison, Sums>> {
  const scratch = work.fork();
  const tally = await gather(
    scratch,
    pipeline,
    comparisons,
    (comparison, rows) => `SELECT ${chunkOf(comparison)} AS chunk, sum(weight) FILTER (shard >= 0) AS given,
      sum(weight) AS balance, sum(weight * CAST(${hashOf(comparison, comparison.compared)} AS HUGEINT)) AS checksum
      FROM (${rows}) GROUP BY chunk`,
  );
  const sums = new Map<Comparison, Sums>();
  for (const comparison of comparisons.filter(({ spoilt }) => !spoilt)) {
    const table = tally.tableOf(comparison)!;
    const [given] = await work.rows(`SELECT CAST(coalesce(sum(given), 0) AS BIGINT) FROM ${table}`, [types.bigint]);
    const sql = `SELECT chunk FROM ${table} GROUP BY chunk HAVING sum(balance) <> 0 OR sum(checksum) <> 0`;
    sums.set(comparison, { sourceRows: Number(given![0]), chunks: await work.stage({ sql, types: [] }) });
  }
  await scratch.close();
  return sums;
}

/** Both sides' rows in the chunks that differ, as `readSource` gives them. The lake's have shard and weight -1. */
export function fetchChunks(work: Work, pipeline: Pipeline, suspects: ReadonlyMap<Comparison, Sums>): Promise<Tally> {
  return gather(
    work,
    pipeline,
    [...suspects.keys()],
    (comparison, rows) =>
      `SELECT * FROM (${rows}) WHERE ${chunkOf(comparison)} IN (${suspects.get(comparison)!.chunks.sql})`,
  );
}

async function gather(
  work: Work,
  pipeline: Pipeline,
  comparisons: readonly Comparison[],
  reduce: (comparison: Comparison, rows: string) => string,
): Promise<Tally> {
  const tally = new Tally(work);
  const take = (comparison: Comparison, rows: string): Promise<void> => tally.add(comparison, reduce(comparison, rows));
  if (comparisons.length === 0) return tally;
  work.step('reading the source');
  await readSource(work, pipeline, comparisons, undefined, take);
  for (const comparison of comparisons) {
    const { sink } = comparison;
    const scanning = work.fork();
    work.step(`reading ${sink.name}`);
    await unlessSpoilt(comparison, async () => {
      const { sql } = await scanTable(scanning, sink, { columns: allFields(sink), filter: ALWAYS });
      await take(comparison, `SELECT *, -1 AS shard, -1 AS weight FROM (${sql})`);
    });
    await scanning.close();
  }
  return tally;
}
