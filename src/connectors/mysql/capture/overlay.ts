// Makes an exact changelog of a table that is being copied, out of a chunk of its rows and its changes meanwhile.
import { type Batch, column, type Relation, rowsOf } from '../../../engine/relation.ts';
import { literal, selectList } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import { RowKind } from '../../../types/datum.ts';
import type { MysqlTable } from '../schema/table.ts';
import type { MysqlConnection } from '../wire/connection.ts';
import { ChunkKey, isBytes, isWholeNumber } from './chunk-key.ts';
import type { Bound } from './position.ts';

const { insert, updateBefore, updateAfter, delete: deletion } = RowKind;
/** Where a change's key lies. */
const [GIVEN, IN_CHUNK] = [0, 1];
const WIDEST = types.decimal(38, 0);

/** Lends a connection to MySQL. */
type Asker = <T>(question: (connection: MysqlConnection) => Promise<T>) => Promise<T>;

interface Overlay {
  readonly table: MysqlTable;
  readonly changes: Relation;
  readonly after: Bound | undefined;
  readonly chunk: { readonly rows: Relation; readonly through: Bound | undefined } | undefined;
}

/**
 * Changes to rows that were given earlier pass. Within the chunk, a key's last change takes the place of whatever the
 * chunk saw of it. Changes beyond are dropped, as a later chunk will see them.
 */
export async function overlay(work: Work, { table, changes, after, chunk }: Overlay, ask: Asker): Promise<Relation> {
  const bounds = [after, chunk?.through].filter((bound) => bound !== undefined);
  const withKinds = changes.changes ? changes.sql : `SELECT *, ${insert}::TINYINT AS kind FROM (${changes.sql})`;
  const staged = await work.stage({ ...changes, sql: withKinds, changes: true });
  const passed = await withBoundsPassed(work, table, staged.table, bounds, ask);
  const zoned = `(SELECT *, passed + ${after ? GIVEN : IN_CHUNK} AS zone FROM (${passed}))`;
  const columns = changes.types.map((_, i) => column(i)).join(', ');

  // An update that takes a row out of the given ones, or into them, is a deletion or an insertion to them.
  const given = `
    SELECT ${columns}, CAST(CASE
      WHEN kind = ${updateBefore} AND next_zone <> ${GIVEN} THEN ${deletion}
      WHEN kind = ${updateAfter} AND last_kind = ${updateBefore} AND last_zone <> ${GIVEN} THEN ${insert}
      ELSE kind END AS TINYINT) AS kind
    FROM (
      SELECT *, lead(zone) OVER logged AS next_zone, lag(zone) OVER logged AS last_zone, lag(kind) OVER logged AS last_kind
      FROM ${zoned} WINDOW logged AS (ORDER BY n)
    ) WHERE zone = ${GIVEN} ORDER BY n`;
  if (!chunk) return { ...changes, sql: given, changes: true };

  const key = engineColumns(table, table.primaryKey).join(', ');
  const untouched = `FROM (${chunk.rows.sql}) ANTI JOIN ${staged.table} USING (${key})`;
  const outcomes = `
    FROM ${zoned} WHERE kind IN (${insert}, ${updateAfter}) AND zone = ${IN_CHUNK}
    AND n IN (SELECT max(rowid) FROM ${staged.table} GROUP BY ${key})`;
  const copied = [untouched, outcomes].map((rows) => `SELECT ${columns}, ${insert}::TINYINT AS kind ${rows}`);
  return { ...changes, sql: [`(${given})`, ...copied].join(' UNION ALL '), changes: true };
}

function engineColumns(table: MysqlTable, names: readonly string[]): string[] {
  return names.map((name) => column(table.columns.findIndex((other) => other.name === name)));
}

/** The staged changes, each with its number `n` and the count of bounds that its key has `passed`. */
async function withBoundsPassed(
  work: Work,
  table: MysqlTable,
  staged: string,
  bounds: readonly Bound[],
  ask: Asker,
): Promise<string> {
  const key = new ChunkKey(table, bounds[0]?.columns ?? []);
  const columns = engineColumns(table, key.names);
  if (key.columns.every(isWholeNumber)) {
    const own = `[${columns.map((name) => `${name}::DECIMAL(38,0)`).join(', ')}]`;
    const tests = bounds.map(
      ({ values }) => `(${own} > [${values.map((n) => literal(BigInt(n), WIDEST)).join(', ')}])::INT`,
    );
    return `SELECT *, rowid AS n, ${tests.join(' + ') || 0} AS passed FROM ${staged}`;
  }
  const texts = columns.map((name, i) => (isBytes(key.columns[i]!) ? `hex(${name})` : `${name}::VARCHAR`));
  const keys = { sql: `SELECT ${selectList(texts)} FROM ${staged}`, types: texts.map(() => types.string) };
  const counts: Batch[] = [];
  for await (const batch of work.batches(keys)) {
    const passed = await ask((connection) => key.countPassed(connection, rowsOf(batch), bounds));
    counts.push({ length: batch.length, columns: [passed] });
  }
  const loaded = await work.load([types.int], counts);
  return `SELECT changes.*, changes.rowid AS n, counts.c0 AS passed
    FROM ${staged} AS changes POSITIONAL JOIN ${loaded.table} AS counts`;
}
