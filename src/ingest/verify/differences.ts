// Pairs the rows of the chunks that differ, and judges each pair.
import { printValue } from '../../connectors/text/print-value.ts';
import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { allFields, columnList } from '../../table/scan/records.ts';
import { isBinary, types } from '../../types/data-type.ts';
import { hashOf } from './chunks.ts';
import type { Comparison } from './comparison.ts';
import type { RowDifference, TableReport } from './report.ts';

/** The other verdicts are `older`, `kept` and `expired`, which are on purpose. */
export const IS_FAULT = "verdict IN ('missing', 'extra', 'changed')";

/**
 * One row for each difference: the row that the lake should hold, or else the one that it should not; the `verdict`;
 * the hashes of its `identity` and of the lake's row, `held`; and the positions of the `differing` columns.
 */
export function findDifferences(work: Work, comparison: Comparison, rows: string): Promise<Staged> {
  const { sink, compared, identity, late, shards, keepsRows, expires } = comparison;
  const keyed = sink.primaryKey.length > 0;
  const others = allFields(sink).filter((at) => !compared.includes(at));
  const net = `SELECT ${[...compared.map(column), ...others.map((at) => `any_value(${column(at)}) AS ${column(at)}`)]},
      max(shard) AS shard, coalesce(sum(weight) FILTER (shard >= 0), 0) AS wanted, count(*) FILTER (shard < 0) AS held
    FROM ${rows} GROUP BY ${columnList(compared)}`;
  // Where several source rows have one key, the lake may hold any of them.
  const unmatched = (side: string, other: string): string =>
    keyed
      ? `SELECT *, 0 AS nth FROM net ANTI JOIN (SELECT * FROM net WHERE wanted > 0 AND held > 0)
          USING (${columnList(identity)}) WHERE ${side} > 0`
      : `SELECT *, row_number() OVER (PARTITION BY ${columnList(identity) || 'true'}) AS nth
          FROM (SELECT *, unnest(range(CAST(${side} - ${other} AS BIGINT))) FROM net WHERE ${side} > ${other})`;

  const isUnfilled = (at: number): string => {
    const numbers = shards.flatMap(({ unfilled }, number) => (unfilled.includes(at) ? number : []));
    return numbers.length > 0 ? `source.shard IN (${numbers})` : 'false';
  };
  const isOlder = (at: number): string => (late.includes(at) ? `lake.${column(at)} IS NULL` : 'false');
  const differing = compared.map(
    (at) => `CASE WHEN source.${column(at)} IS DISTINCT FROM lake.${column(at)}
      AND NOT (${isUnfilled(at)} OR ${isOlder(at)}) THEN '${at}' END`,
  );
  // Without a key, which of two such rows belongs to which cannot be told.
  const mayBeOlder = keyed ? 'false' : ['false', ...late.map(isOlder)].join(' OR ');
  const values = allFields(sink).map((at) => {
    const staysAsItIs = others.includes(at) ? 'true' : isUnfilled(at);
    return `if(source.nth IS NULL OR (lake.nth IS NOT NULL AND ${staysAsItIs}), lake.${column(at)}, source.${column(at)})`;
  });
  const paired = `SELECT ${selectList(values)}, concat_ws(',', ${differing}) AS differing,
      ${hashOf(comparison, compared, 'lake.')} AS held,
      CASE WHEN lake.nth IS NULL THEN '${expires ? 'expired' : 'missing'}'
        WHEN source.nth IS NULL THEN '${keepsRows ? 'kept' : 'extra'}'
        WHEN differing = '' OR ${mayBeOlder} THEN 'older' ELSE 'changed' END AS verdict
    FROM (${unmatched('wanted', 'held')}) AS source FULL JOIN (${unmatched('held', 'wanted')}) AS lake
    ON ${['nth', ...identity.map(column)].map((name) => `source.${name} IS NOT DISTINCT FROM lake.${name}`).join(' AND ')}`;
  const best = `QUALIFY row_number() OVER (PARTITION BY ${columnList(identity)} ORDER BY ${IS_FAULT}) = 1`;
  const sql = `WITH net AS MATERIALIZED (${net})
    SELECT *, ${hashOf(comparison, identity)} AS identity FROM (${paired}) ${keyed ? best : ''}`;
  return work.stage({ sql, types: sink.typesOf(allFields(sink)) });
}

type Counts = Pick<TableReport, 'missing' | 'extra' | 'changed' | 'inFlight' | 'differences' | 'intended'>;

/** `inFlight` is a condition on the differences. */
export async function summarize(
  work: Work,
  comparison: Comparison,
  { table }: Staged,
  inFlight: string,
  maxKeys: number,
): Promise<Counts> {
  const { sink, late, compared, keepsRows, notes } = comparison;
  const rows = await work.rows(
    `SELECT if(${IS_FAULT} AND ${inFlight}, 'inFlight', verdict), count(*) FROM ${table} GROUP BY 1`,
    [types.string, types.bigint],
  );
  const count = (verdict: string): number => Number(rows.find(([name]) => name === verdict)?.[1] ?? 0);
  const nameOf = (at: number): string => sink.fields[at]!.name;
  const shown = sink.primaryKey.length > 0 ? sink.primaryKey : compared;
  const texts = shown.map((at) => {
    const { type } = sink.fields[at]!;
    if (isBinary(type)) return `'0x' || hex(${column(at)})`;
    return printValue(column(at), type, { separator: ' ', instantSeparator: ' ' });
  });
  const named = await work.rows(
    `SELECT verdict, differing, ${texts} FROM ${table} WHERE ${IS_FAULT} AND NOT ${inFlight}
      ORDER BY ${columnList(shown)} LIMIT ${maxKeys}`,
    [types.string, types.string, ...shown.map(() => types.string)],
  );
  const younger = late.map((at) => `'${nameOf(at)}'`).join(', ');
  const onPurpose = {
    older: `rows from before a change of columns${younger && ` (${younger})`}`,
    kept: `rows that are only in the lake, as ${keepsRows}`,
    expired: 'rows that are only in the source, as partitions expire',
  };
  return {
    missing: count('missing'),
    extra: count('extra'),
    changed: count('changed'),
    inFlight: count('inFlight'),
    differences: (named as [RowDifference['kind'], string, ...(string | null)[]][]).map(
      ([kind, differing, ...key]) => ({
        kind,
        key: Object.fromEntries(shown.map((at, i) => [nameOf(at), key[i]!])),
        columns: kind === 'changed' ? differing.split(',').map(Number).map(nameOf) : [],
      }),
    ),
    intended: [
      ...notes,
      ...Object.entries(onPurpose).flatMap(([verdict, rows]) =>
        count(verdict) > 0 ? `${rows}: ${count(verdict)}` : [],
      ),
    ],
  };
}
