import assert from 'node:assert/strict';
import { batchOf, column } from '../../src/engine/relation.ts';
import { engineType } from '../../src/engine/sql-text.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from './engine.ts';

/**
 * Evaluates an expression over rows. `build` gets the columns' SQL and a context, and gives `{ sql, type }`.
 * It also checks that the engine's type is the declared one.
 */
export function evaluateOver(columnTypes, rows, build, timeZone = 'UTC') {
  return engine.withWork(async (work) => {
    const context = { timeZone, now: 0, function: (definition) => work.function(definition) };
    const { table } = await work.load(columnTypes, [batchOf(rows, columnTypes.length)]);
    const { sql, type } = build(
      columnTypes.map((_, i) => column(i)),
      context,
    );
    const query = `SELECT ${sql}, typeof(${sql}), typeof(CAST(NULL AS ${engineType(type)})) FROM ${table} ORDER BY rowid`;
    const results = await work.rows(query, [type, types.string, types.string]);
    assert.equal(results[0][1], results[0][2], sql);
    return results.map(([value]) => value);
  });
}
