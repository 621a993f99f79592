import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

/** A lake whose function `race` has another process run `statement` while a query is under way. */
async function racingLake(statement) {
  const { lake, warehouse } = await openLake();
  await lake.query("CREATE TABLE t (p STRING, n INT) PARTITIONED BY (p); INSERT INTO t VALUES ('a', 1), ('b', 2)");
  const statuses = [];
  lake.registerFunction('race', {
    parameters: ['INT'],
    returns: 'INT',
    evaluate(n) {
      const rival = [projectPath('bin/lochan.cjs'), 'sql', '--warehouse', warehouse, '-e', statement];
      const env = { ...process.env, LOCHAN_HOME: scratchFolder() };
      if (statuses.length === 0) statuses.push(spawnSync(process.execPath, rival, { env }).status);
      return n * 10;
    },
  });
  const numbers = async () => {
    assert.deepEqual(statuses, [0]);
    return (await lake.query('SELECT n FROM t ORDER BY n')).map(({ n }) => n);
  };
  return { lake, numbers };
}

const REWRITE = "INSERT OVERWRITE t SELECT p, race(n) FROM t WHERE p = 'a'";

test('an overwrite made from the table itself fails rather than lose a row written meanwhile', async () => {
  const { lake, numbers } = await racingLake("INSERT INTO t VALUES ('a', 3)");
  await assert.rejects(lake.query(REWRITE), { kind: 'conflict' });
  assert.deepEqual(await numbers(), [1, 2, 3]);
});

test('a write to a partition that the overwrite did not read is no conflict', async () => {
  const { lake, numbers } = await racingLake("INSERT INTO t VALUES ('b', 3)");
  await lake.query(REWRITE);
  assert.deepEqual(await numbers(), [2, 3, 10]);
});
