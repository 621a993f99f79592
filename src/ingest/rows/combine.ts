// One step's rows for a sink that several tables feed, or whose rows they replace.
import type { Relation } from '../../engine/relation.ts';
import { emptyRelation } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import type { Delivery } from '../../sql/streams.ts';
import { allFields, columnList, IS_ROW, unionAll, withKind } from '../../table/scan/records.ts';
import { scanTable } from '../../table/scan/scan.ts';
import type { Table } from '../../table/table.ts';
import { RowKind } from '../../types/datum.ts';
import { keepsLastState } from './convert.ts';

export const asChanges = ({ sql, changes }: Relation): string => (changes ? sql : withKind(sql, RowKind.insert));

/** The rows of each shard keep their order. */
export function combineShards(sink: Table, shards: readonly Relation[]): Relation {
  const types = sink.typesOf(allFields(sink));
  if (shards.length <= 1) return shards[0] ?? emptyRelation(types);
  if (!shards.some(({ changes }) => changes)) return { sql: unionAll(shards.map(({ sql }) => sql)), types };
  if (sink.primaryKey.length === 0) return { sql: unionAll(shards.map(asChanges)), types, changes: true };
  // The order between shards is not known. A row that moved is deleted in one and present in another, and must stay.
  const numbered = shards.map(
    (rows, i) => `SELECT *, ${i} AS shard, row_number() OVER () AS place FROM (${asChanges(rows)})`,
  );
  const stays = `arg_max(${IS_ROW}, place) OVER (PARTITION BY shard, ${columnList(sink.primaryKey)})`;
  const sql = `SELECT * EXCLUDE (shard, place) FROM (${unionAll(numbered)}) ORDER BY ${stays}, shard, place`;
  return { sql, types, changes: true };
}

/** The rows in place of all that the sink holds. Streams pass over an overwrite, so deletes are better where they work. */
export async function replacing(
  work: Work,
  sink: Table,
  rows: Relation,
): Promise<Pick<Delivery, 'rows' | 'overwrite'>> {
  if (!keepsLastState(sink)) return { rows, overwrite: true };
  const stored = await scanTable(work, sink, { columns: allFields(sink), filter: ALWAYS });
  const sql = unionAll([withKind(stored.sql, RowKind.delete), asChanges(rows)]);
  return { rows: { sql, types: rows.types, changes: true } };
}
