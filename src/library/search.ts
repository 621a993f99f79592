import { type Batch, batchOf } from '../engine/relation.ts';
import { resolvePaimon } from '../session/resolve.ts';
import type { Run } from '../session/run.ts';
import type { FullName } from '../session/session.ts';
import { searchIn, selectFrom, tableNamed } from '../session/simple-query.ts';
import { chosenPartitions } from '../session/table-source.ts';
import { compileQuery } from '../sql/compile.ts';
import { QUERY_TYPE, SCORE } from '../sql/search/source.ts';
import { startModeOf } from '../table/history/start-options.ts';
import { positionOf } from '../table/schema/edit-columns.ts';
import { type Field, isBlob, withNullable } from '../types/data-type.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { datumConverter } from '../types/given-values.ts';
import { rowMaker } from '../types/values.ts';
import { columnsOf, conditionOf, hintsOf, type ScanOptions } from './scan-query.ts';

export interface SearchOptions<T, Column extends keyof T = keyof T> extends ScanOptions<T, Column> {
  /** The column with the vectors. */
  readonly column: keyof T & string;
  readonly vector: ArrayLike<number>;
  /** How many rows to find; by default 10. */
  readonly limit?: number | undefined;
  /** Such as `{ 'ivf.nprobe': 32 }`. */
  readonly options?: Readonly<Record<string, string | number | boolean>> | undefined;
}

export interface Match<T> {
  readonly row: T;
  /** More is nearer. */
  readonly score: number;
}

const VECTOR_TYPE = withNullable(QUERY_TYPE, false);

export async function search<T, Found>(run: Run, name: FullName, options: SearchOptions<T>): Promise<Match<Found>[]> {
  const { column, limit = 10 } = options;
  if (typeof column !== 'string') throw invalid('column must name the column with the vectors');
  if (!Number.isInteger(limit)) throw invalid(`limit must be a whole number, not ${limit}`);
  const vector = checkedVector(options.vector);
  const given = Object.entries(options.options ?? {}).map(([key, value]) => [key, String(value)]);
  const hints = { ...Object.fromEntries(given), ...hintsOf(options) };
  const { table } = await resolvePaimon(run.session, name, 'be searched', hints);
  const names = columnsOf(table, options);
  const condition = conditionOf(table, options);
  const columns = names.map((each) => table.fields.findIndex((field) => field.name === each && !isBlob(field.type)));

  // A query costs more than the search itself, so a plain search does without one.
  if (!condition && !columns.includes(-1) && startModeOf(table.options) === 'latest-full') {
    const { nearestRows } = await import('../table/search/search.ts');
    const request = {
      columns,
      column: positionOf(table.fields, column),
      limit,
      queries: [[vector]],
      filter: undefined,
    };
    const fields = columns.map((position) => table.fields[position]!);
    return matchesOf(fields, await nearestRows(run.work, table, request, chosenPartitions(table)));
  }
  const from = searchIn(tableNamed(name, hints), column, { type: VECTOR_TYPE, value: vector }, limit);
  const compiled = await compileQuery(run.work, selectFrom(from, [...names, SCORE], condition), run);
  const { sql, types } = await compiled.rows();
  return matchesOf(compiled.fields.slice(0, -1), batchOf(await run.work.rows(sql, types), types.length));
}

function checkedVector(vector: unknown): number[] {
  try {
    return datumConverter(VECTOR_TYPE)(vector) as number[];
  } catch (cause) {
    throw invalid(`vector: ${messageOf(cause)}`, { cause });
  }
}

/** The score follows the fields. */
function matchesOf<Found>(fields: readonly Field[], { columns, length }: Batch): Match<Found>[] {
  const scores = columns[fields.length] as number[];
  return rowMaker(fields)(columns, length).map((row, i) => ({ row: row as Found, score: scores[i]! }));
}
