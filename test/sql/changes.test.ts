import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const { lake } = await openLake();
const contents = (table) => recordedRows(lake, `SELECT * FROM ${table} ORDER BY 1, 2`);

for (const [table, key] of [
  ['keyed', ', PRIMARY KEY (id) NOT ENFORCED'],
  ['appended', ''],
]) {
  test(`MERGE applies the first clause that fits each row of a table that is ${table}`, async () => {
    await lake.query(`
      CREATE TABLE ${table} (id INT, n INT NOT NULL, note STRING, twice AS n * 2${key});
      INSERT INTO ${table} VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c'), (4, 40, 'd'), (5, 50, 'e');
      MERGE INTO ${table} t USING (VALUES (1, 1), (2, -1), (3, 0), (6, 6), (7, -7)) s (id, n) ON t.id = s.id
      WHEN MATCHED AND s.n < 0 THEN DELETE
      WHEN MATCHED AND s.n <> 0 THEN UPDATE SET t.id = s.id, n = twice + s.n
      WHEN NOT MATCHED AND n > 0 THEN INSERT (id, n) VALUES (id, n)
      WHEN NOT MATCHED BY SOURCE AND id = 4 THEN UPDATE SET note = 'alone'`);
    const merged = ['[1,21,"a",42]', '[3,30,"c",60]', '[4,40,"alone",80]', '[5,50,"e",100]', '[6,6,null,12]'];
    assert.deepEqual(await contents(table), merged);

    const from = (rows) => `MERGE INTO ${table} t USING (VALUES ${rows}) s (id, n, note) ON t.id = s.id`;
    await assert.rejects(
      lake.query(`${from("(1, 1, 'x'), (1, 2, 'y')")} WHEN MATCHED THEN UPDATE SET *`),
      /more than once/,
    );
    await assert.rejects(
      lake.query(`${from("(9, CAST(NULL AS INT), 'x')")} WHEN NOT MATCHED THEN INSERT *`),
      /NOT NULL/,
    );
    assert.deepEqual(await contents(table), merged);

    await lake.query(`${from("(1, 1, 'x'), (8, 8, 'y'), (9, 9, 'z')")} WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
      DELETE FROM ${table} d WHERE EXISTS (SELECT 1 FROM ${table} o WHERE o.id = d.id + 1);
      UPDATE ${table} SET n = (SELECT MAX(id) / 3 FROM ${table}) WHERE twice > 2`);
    assert.deepEqual(await contents(table), ['[1,1,"x",2]', '[6,3,null,6]', '[9,3,"z",6]']);
  });
}

test('a default takes the place of a missing or NULL value', async () => {
  await lake.query(`
    CREATE TABLE defaults (id INT, n INT, note STRING);
    CALL sys.alter_column_default_value('default.defaults', 'n', '7');
    INSERT INTO defaults (note, id) VALUES ('left out', 1);
    INSERT INTO defaults VALUES (2, NULL, NULL), (3, 0, 'given')`);
  assert.deepEqual(await contents('defaults'), ['[1,7,"left out"]', '[2,7,null]', '[3,0,"given"]']);
});

async function changeLog(name, key = '') {
  const row = (values) => values && { id: values[0], n: values[1] };
  const lines = [
    ['c', null, [1, 1]],
    ['c', null, [2, 2]],
    ['c', null, [3, 50]],
    ['u', [1, 1], [1, 99]],
    ['u', [3, 50], [3, 3]],
    ['d', [2, 2], null],
    ['u', [4, 4], [4, 4]],
    ['d', [5, 5], null],
  ].map(([op, before, after]) => JSON.stringify({ op, before: row(before), after: row(after) }));
  const folder = scratchFolder({ 'log.json': lines.join('\n') });
  await lake.query(`CREATE TEMPORARY TABLE ${name} (id INT, n INT${key})
    WITH ('connector' = 'filesystem', 'path' = '${folder}/log.json', 'format' = 'debezium-json')`);
}

test('a query sees the rows that a change log leaves', async () => {
  await changeLog('log');
  await changeLog('keyed_log', ', PRIMARY KEY (id) NOT ENFORCED');
  await lake.query('CREATE TABLE copied (id INT, n INT); INSERT INTO copied SELECT * FROM log');
  for (const table of ['log', 'keyed_log', 'copied']) {
    assert.deepEqual(await contents(table), ['[1,99]', '[3,3]', '[4,4]']);
    assert.deepEqual(await recordedRows(lake, `SELECT COUNT(*) FROM ${table} WHERE n < 10`), ['[2]']);
  }
});

test('changes pass through a filter, and an update that leaves it deletes the row', async () => {
  await changeLog('filtered_log');
  await lake.query(`
    CREATE TABLE small (id INT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH ('ignore-update-before' = 'true');
    INSERT INTO small VALUES (5, 0), (6, 0);
    INSERT INTO small SELECT id, n * 2 FROM filtered_log WHERE n < 10`);
  assert.deepEqual(await contents('small'), ['[3,6]', '[4,8]', '[6,0]']);
});

test('MERGE updates and deletes only where the merge engine lets UPDATE and DELETE do so', async () => {
  const engines = {
    summed: "'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum'",
    earliest: "'merge-engine' = 'first-row'",
  };
  for (const [table, options] of Object.entries(engines)) {
    await lake.query(`CREATE TABLE ${table} (k INT PRIMARY KEY NOT ENFORCED, n INT) WITH (${options})`);
    const merge = (clause) =>
      lake.query(`MERGE INTO ${table} t USING (VALUES (1, 7)) s (k, n) ON t.k = s.k WHEN ${clause}`);
    await merge('NOT MATCHED THEN INSERT *');
    await assert.rejects(merge('MATCHED THEN UPDATE SET n = s.n'), /UPDATE cannot be used/);
    await assert.rejects(merge('MATCHED THEN DELETE'), /DELETE cannot be used/);
    assert.deepEqual(await lake.query(`SELECT * FROM ${table}`), [{ k: 1, n: 7 }]);
  }
});

test('an update moves a row to another partition, or is refused where the key would not follow', async () => {
  const layouts = { moving: "'bucket' = '-1'", fixed: "'bucket' = '1'", patched: "'merge-engine' = 'partial-update'" };
  for (const [table, options] of Object.entries(layouts)) {
    await lake.query(`
      CREATE TABLE ${table} (k INT PRIMARY KEY NOT ENFORCED, dt STRING, n INT) PARTITIONED BY (dt) WITH (${options});
      INSERT INTO ${table} VALUES (1, 'mon', 1)`);
    const merge = (dt) =>
      `MERGE INTO ${table} t USING (VALUES (1, '${dt}', 2)) s (k, dt, n) ON t.k = s.k WHEN MATCHED THEN UPDATE SET *`;
    await lake.query(merge('mon'));
    for (const move of [merge('tue'), `UPDATE ${table} SET dt = 'wed'`]) {
      await (table === 'moving' ? lake.query(move) : assert.rejects(lake.query(move), /another partition/));
    }
    const dt = table === 'moving' ? 'wed' : 'mon';
    assert.deepEqual(await lake.query(`SELECT * FROM ${table}`), [{ k: 1, dt, n: 2 }]);
  }
});
