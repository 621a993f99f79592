import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

test('the list of snapshots follows a filter, and a rollback whose ids are used again', async () => {
  const { lake } = await openLake();
  await lake.query("CREATE TABLE t (v INT) WITH ('write-only' = 'true')");
  const commit = async (times, values) => {
    for (let i = 0; i < times; i++) await lake.query(`INSERT INTO t VALUES ${values}`);
  };
  const sizes = async (where = '') => {
    const rows = await lake.query(`SELECT delta_record_count AS n FROM \`t$snapshots\` ${where} ORDER BY snapshot_id`);
    return rows.map(({ n }) => n).join('');
  };
  await commit(20, '(1)');
  assert.equal(await sizes('WHERE snapshot_id IN (2, 20, 21)'), '11');
  for (let round = 0; round < 2; round++) assert.equal(await sizes(), '1'.repeat(20));
  await lake.query("CALL sys.rollback_to(`table` => 'default.t', snapshot_id => 2)");
  await commit(19, '(1), (2)');
  assert.equal(await sizes(), `11${'2'.repeat(19)}`);
  assert.equal(await sizes('WHERE snapshot_id < 4'), '112');
});
