// Writes the source's rows over those that differ. A commit counts only if the job has made none since the binlog was
// last followed, so an older row never lands on a newer one. The job is asked to pause meanwhile, or a busy one
// would always come first.
import { column, type Relation } from '../../engine/relation.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { commitOptions } from '../../table/commit/commit.ts';
import { allFields, columnList, unionAll, withKind } from '../../table/scan/records.ts';
import { modifyTable, type RowSource } from '../../table/write/modify.ts';
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { REPAIRER } from '../reread/ownership.ts';
import { keepsLastState } from '../rows/convert.ts';
import { hashOf } from './chunks.ts';
import type { Comparison } from './comparison.ts';
import { IS_FAULT } from './differences.ts';
import type { JobWatch } from './job-watch.ts';

/** The job waits for each commit, so none may take long. */
const ROWS_BESIDE_A_JOB = 200_000;

/** Gives the number of differences that it mended. */
export async function repair(
  work: Work,
  comparison: Comparison,
  differences: Staged,
  watch: JobWatch,
): Promise<number> {
  const { sink } = comparison;
  const keyed = sink.primaryKey.length > 0;
  if (!keyed && watch.wasKilled) throw invalid('the job has rows for it that may not be committed; run the job first');
  const faults = `SELECT * FROM ${differences.table} WHERE ${IS_FAULT}`;
  const slices = keyed && watch.running ? Math.ceil((await countOf(work, faults)) / ROWS_BESIDE_A_JOB) : 1;
  let total = 0;
  for (let slice = 0; slice < slices; slice++) {
    // Most of the binlog can be read before the pause.
    if (watch.running) await watch.follow([comparison]);
    let count = 0;
    await modifyTable(
      work,
      sink.withOptions({ [commitOptions.userPrefix.key]: REPAIRER }),
      'MERGE',
      async (current) => {
        if (watch.running) await watch.pause.take();
        await watch.follow([comparison]);
        if (comparison.spoilt) throw invalid(comparison.spoilt);
        // A stopped job's changes can be made ahead of it, if making them again does no harm.
        const left = keepsLastState(sink) && !(await watch.isActive()) ? 'false' : watch.touches(comparison);
        const chosen = `${faults} AND identity % ${slices} = ${slice} AND NOT ${left}`;
        count = await countOf(work, chosen);
        const sql = await (keyed ? upserts : replacements)(work, comparison, chosen, current);
        return { sql, types: current.fields.map(({ type }) => type), changes: true } satisfies Relation;
      },
    ).finally(() => watch.pause.release());
    total += count;
  }
  return total;
}

async function upserts(work: Work, { sink }: Comparison, faults: string, current: RowSource): Promise<string> {
  // Having read the table is what makes the commit give way to the job's.
  await current.scan(work, { columns: [], filter: ALWAYS });
  const kind = `CAST(if(verdict = 'extra', ${RowKind.delete}, ${RowKind.insert}) AS TINYINT)`;
  return `SELECT ${withoutId(sink.fields.length)}, ${kind} AS kind FROM (${faults})`;
}

async function replacements(work: Work, comparison: Comparison, faults: string, current: RowSource): Promise<string> {
  const { sink, compared } = comparison;
  const added = `SELECT ${withoutId(sink.fields.length)} FROM (${faults}) WHERE verdict <> 'extra'`;
  const unwanted = `SELECT held, count(*) AS copies FROM (${faults}) WHERE verdict <> 'missing' GROUP BY held`;
  if ((await countOf(work, unwanted)) === 0) return withKind(added, RowKind.insert);
  const columns = [...allFields(sink), sink.fields.length];
  const stored = await current.scan(work, { columns, filter: ALWAYS });
  const removed = `SELECT ${columnList(columns)} FROM (${stored.sql}) JOIN (${unwanted}) ON held = ${hashOf(comparison, compared)}
    QUALIFY row_number() OVER (PARTITION BY held) <= copies`;
  return unionAll([withKind(removed, RowKind.delete), withKind(added, RowKind.insert)]);
}

function withoutId(width: number): string {
  return `${columnList([...Array(width).keys()])}, CAST(NULL AS BIGINT) AS ${column(width)}`;
}

async function countOf(work: Work, query: string): Promise<number> {
  return Number((await work.rows(`SELECT count(*) FROM (${query})`, [types.bigint]))[0]![0]);
}
