// Exact search in the engine, for tables whose rows have no ids by which an index could name them.
import { column } from '../../engine/relation.ts';
import { quoteText, raise } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import type { Metric } from '../../format/vector-index/metric.ts';
import { dimensionOf, types } from '../../types/data-type.ts';
import { scanTable } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { PLAIN_METRIC, requestedMetric, storedMetric } from './options.ts';
import { checkedQuery, type Found, type TableSearch } from './request.ts';
import { FLOATS, placeOfColumn } from './vectors.ts';

const PRODUCT = 'array_inner_product(stored, wanted)';
const length = (vector: string): string => `sqrt(array_inner_product(${vector}, ${vector}))`;

/** As `Metric` and `scoreOf` define them. */
const FORMULAS: Readonly<Record<Metric, { distance: string; score: string }>> = {
  l2: { distance: 'pow(array_distance(stored, wanted), 2)', score: '1 / (1 + distance)' },
  inner_product: { distance: `0 - ${PRODUCT}`, score: '0 - distance' },
  cosine: {
    distance: `1 - coalesce(${PRODUCT} / nullif(${length('stored')} * ${length('wanted')}, 0), 0 * ${PRODUCT})`,
    score: '1 - distance',
  },
};

export async function searchByScan(work: Work, table: Table, request: TableSearch): Promise<Found> {
  const { limit, filter } = request;
  const source = { table, position: request.column };
  const field = table.fields[request.column]!;
  const metric = requestedMetric(table, field) ?? storedMetric(table, field) ?? PLAIN_METRIC;
  let dimension = dimensionOf(field.type);
  async function* batches(): AsyncIterable<{ length: number; columns: number[][][] }> {
    for await (const batch of request.queries) {
      dimension ??= batch[0]?.length;
      for (const values of batch) checkedQuery(values, dimension!, source);
      yield { length: batch.length, columns: [batch as number[][]] };
    }
  }
  const queries = await work.load([FLOATS], batches());
  const read = [...new Set([...request.columns, request.column, ...(filter?.columns ?? [])])];
  const scan = await scanTable(work, table, { columns: read, filter: filter?.predicate ?? ALWAYS });

  // The engine's functions on lists refuse a NULL anywhere in a chunk, even where a whole list is NULL.
  const fixed = (list: string): string => `CAST(${list} AS FLOAT[${dimension ?? 1}])`;
  const vector = column(request.column);
  const misfit = `${quoteText(`${placeOfColumn(source)} has a vector of `)} || len(${vector}) || ' elements, where ${dimension} are needed'`;
  // The engine may reorder conditions, but not the arms of a CASE.
  const stored = `CASE WHEN ${filter ? `(${filter.sql}) IS NOT TRUE` : 'false'} THEN NULL
    WHEN len(${vector}) <> ${dimension ?? 'NULL'} THEN ${raise(misfit)}
    WHEN list_count(${vector}) = len(${vector}) THEN ${fixed(vector)} END`;
  const kept = request.columns.map((position, i) => `${column(position)} AS ${column(i)}, `).join('');
  const rows = `SELECT ${kept}${stored} AS stored FROM (${scan.sql}) AS scanned(${read.map(column)})`;
  const numbered = `SELECT row_number() OVER (ORDER BY rowid) - 1 AS query, ${fixed('c0')} AS wanted FROM ${queries.table}`;
  const measured = `SELECT * EXCLUDE (stored, wanted), ${FORMULAS[metric].distance} AS distance FROM (${rows}), (${numbered}) WHERE stored IS NOT NULL`;
  const nearest =
    queries.rowCount === 1
      ? `ORDER BY distance LIMIT ${limit}`
      : `QUALIFY row_number() OVER (PARTITION BY query ORDER BY distance) <= ${limit} ORDER BY query, distance`;
  return {
    rows: `SELECT * EXCLUDE (distance), CAST(${FORMULAS[metric].score} AS ${types.float.kind}) AS score FROM (SELECT * FROM (${measured}) WHERE isfinite(distance) ${nearest})`,
    summary: `nearest ${limit} by ${metric}, exactly; ${scan.summary}`,
  };
}
