// What procedures answer, which conformance scripts do not record, and how their arguments are checked.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertScript, openLake, recordedRows } from '../support/lake.ts';

async function lakeWithSales() {
  const { lake, warehouse } = await openLake();
  await lake.query(`
    CREATE TABLE sales (dt DATE, shop VARCHAR(3), n INT) PARTITIONED BY (dt, shop);
    INSERT INTO sales VALUES (DATE '2001-01-01', 'a', 1), (DATE '2999-01-01', 'abc', 2);
    INSERT INTO sales VALUES (DATE '2999-01-01', CAST(NULL AS STRING), 3)`);
  const call = async (text) => (await lake.query(`CALL sys.${text}`)).map((row) => ({ ...row }));
  const numbers = async () => (await lake.query('SELECT n FROM sales ORDER BY n')).map(({ n }) => n);
  return { lake, call, numbers, folder: `${warehouse}/default.db/sales` };
}

test('procedures answer with the columns and texts of Paimon', async () => {
  const { call } = await lakeWithSales();
  assert.deepEqual(await call("create_tag('default.sales', 'a')"), [{ result: 'Success' }]);
  const [{ tagName, snapshot }] = await call("create_tag_from_timestamp('default.sales', 'b', 0)");
  assert.deepEqual([tagName, snapshot], ['b', 1n]);
  assert.deepEqual(await call("expire_tags('default.sales')"), [{ expired_tags: 'No expired tags.' }]);
  assert.deepEqual(await call("expire_partitions('default.sales', '1 d')"), [
    { expired_partitions: 'dt=2001-01-01, shop=a' },
  ]);
  assert.deepEqual(await call("rollback_to('default.sales', 'a')"), [
    { previous_snapshot_id: 3n, current_snapshot_id: 2n },
  ]);
  assert.deepEqual(await call("expire_snapshots('default.sales', 1, 1)"), [{ result: '1' }]);
});

test('a wrong call names the argument and what it must be, and changes nothing', async () => {
  const { call, numbers } = await lakeWithSales();
  for (const [text, message] of [
    ["create_tags('default.sales', 'a')", /did you mean 'create_tag'/],
    ["repair('default.sales')", /sys.repair is not supported/],
    ["create_tag('default.sales')", /tag of sys.create_tag is missing; it takes table, tag, \[snapshot_id\]/],
    ["create_tag('sales', 'a')", /must be a name such as 'database.table', not 'sales'/],
    ["create_tag('default.sales$files', 'a')", /system table/],
    ["create_tag('default.sales', 'a', 'one')", /snapshot_id .* must be a whole number, not 'one'/],
    ["create_tag('default.sales', 'a', 1, '1 d', 5)", /got 5 arguments/],
    ["create_tag(`table` => 'default.sales', tags => 'a')", /did you mean 'tag'/],
    ["create_tag(`table` => 'default.sales', tag => 'a', tag => 'b')", /given twice/],
    ["rollback_to('default.sales')", /either a tag or a snapshot_id/],
    ["expire_snapshots('default.sales', 0)", /at least 1/],
    ["expire_snapshots(`table` => 'default.sales', older_than => 'yesterday')", /must be a time/],
    ["clear_consumers('default.sales', 'a)|(b')", /regular expression/],
    ["reset_consumer('default.sales', 'x/../../y', 1)", /cannot contain/],
    ["drop_partition('default.sales', '')", /must be pairs/],
    ["drop_partition('default.sales', 'n=1')", /no partition column/],
    ["drop_partition('default.sales', 'dt=soon')", /cannot cast 'soon'/],
    ["compact(`table` => 'default.sales', options => 'bucket=3')", /bucket/],
  ]) {
    await assert.rejects(call(text), message, text);
  }
  assert.deepEqual(await numbers(), [1, 2, 3]);
});

test('partitions are named by their exact values, and NULL by the default name', async () => {
  const { call, numbers } = await lakeWithSales();
  await call("drop_partition('default.sales', 'shop=abcd')");
  assert.deepEqual(await numbers(), [1, 2, 3]);
  await call("drop_partition('default.sales', 'shop=__DEFAULT_PARTITION__', 'dt=2001-01-01')");
  assert.deepEqual(await numbers(), [2]);
});

test('orphans are counted, and a lost file is taken out of the table', async () => {
  const { call, numbers, folder } = await lakeWithSales();
  const bucket = `${folder}/dt=11323/shop=a/bucket-0`;
  const lost = `${bucket}/${readdirSync(bucket)[0]}`;
  writeFileSync(`${bucket}/data-stray.parquet`, 'seven b');
  utimesSync(`${bucket}/data-stray.parquet`, 0, 0);
  assert.deepEqual(await call("remove_orphan_files('default.*')"), [{ result: '1' }, { result: '7' }]);

  rmSync(lost);
  assert.deepEqual(await call("remove_unexisting_files('default.sales', TRUE)"), [{ result: lost }]);
  await assert.rejects(numbers());
  await call("remove_unexisting_files('default.sales')");
  assert.deepEqual(await numbers(), [2, 3]);
});

test('a branch starts from a tag whose snapshot has expired, and its tags can be read', async () => {
  const { lake } = await openLake();
  await assertScript(
    lake,
    `CREATE TABLE t (k INT, PRIMARY KEY (k) NOT ENFORCED) WITH ('changelog-producer' = 'input');
    INSERT INTO t VALUES (1);
    CALL sys.create_tag('default.t', 'old');
    INSERT OVERWRITE t VALUES (2);
    CALL sys.expire_snapshots('default.t', 1, 1);
    CALL sys.create_branch('default.t', 'b', 'old');
    CALL sys.delete_tag('default.t', 'old');
    INSERT INTO \`t$branch_b\` VALUES (3);
    SELECT * FROM \`t$branch_b\` /*+ OPTIONS('scan.version' = 'old') */;
    --: INT
    --> [1]`,
  );
});

test('$statistics shows what an ANALYZE has stored', async () => {
  const { lake, folder } = await lakeWithSales();
  const path = `${folder}/snapshot/snapshot-2`;
  writeFileSync(path, readFileSync(path, 'utf8').replace('{', '{"statistics":"stat-1",'));
  mkdirSync(`${folder}/statistics`);
  const colStats = { n: { colId: 2, min: 'a": b' } };
  writeFileSync(
    `${folder}/statistics/stat-1`,
    JSON.stringify({ snapshotId: 1, schemaId: 0, mergedRecordCount: 2, colStats }),
  );
  const printed = '{\n  "n" : {\n    "colId" : 2,\n    "min" : "a\\": b"\n  }\n}';
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM `sales$statistics`'), [
    JSON.stringify([1, 0, 2, null, printed]),
  ]);
});

test('a batch write is tagged even if the table is write-only', async () => {
  const { lake } = await openLake();
  await lake.query(`
    CREATE TABLE t (n INT) WITH ('write-only' = 'true', 'tag.automatic-creation' = 'batch', 'tag.batch.customized-name' = 'last');
    INSERT INTO t VALUES (1)`);
  assert.deepEqual(await recordedRows(lake, 'SELECT tag_name, snapshot_id FROM `t$tags`'), ['["last",1]']);
});
