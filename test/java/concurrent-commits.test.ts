import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const TABLES = ['events', 'accounts'];
const JAVA_COMMITS = 10;

test('Java and Lochan commit to the same tables at once, and no commit is lost', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  await lake.query('CREATE TABLE events (id INT, writer STRING)');
  await lake.query(
    "CREATE TABLE accounts (id INT, writer STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')",
  );

  // A compaction that loses a race fails Java's job, so Java leaves compacting to Lochan.
  const hint = "/*+ OPTIONS('write-only' = 'true', 'commit.max-retries' = '100', 'commit.max-retry-wait' = '50 ms') */";
  const javaIds = Array.from({ length: JAVA_COMMITS }, (_, i) => 2 * i + 1);
  const inserts = javaIds.flatMap((id) => TABLES.map((table) => `INSERT INTO ${table} ${hint} VALUES (${id}, 'Java')`));
  let javaRuns = true;
  const java = runOnJava(warehouse, inserts).finally(() => {
    javaRuns = false;
  });
  const expected = javaIds.map((id) => `[${id},"Java"]`);
  for (let id = 0; javaRuns; id += 2) {
    for (const table of TABLES) await lake.query(`INSERT INTO ${table} VALUES (${id}, 'Lochan')`);
    expected.push(`[${id},"Lochan"]`);
    await setTimeout(30);
  }
  assert.deepEqual(
    (await java).filter(({ answer }) => answer.kind === 'failure'),
    [],
  );

  const reads = await runOnJava(
    warehouse,
    TABLES.map((table) => `SELECT * FROM ${table}`),
  );
  for (const [i, table] of TABLES.entries()) {
    assert.deepEqual(reads[i].answer.rows.toSorted(), expected.toSorted());
    assert.deepEqual((await recordedRows(lake, `SELECT * FROM ${table}`)).sort(), expected.toSorted());
    // The two really overlapped: other snapshots lie between the first of Java and its last.
    const first = await firstSnapshotWith(lake, table, javaIds[0]);
    assert.ok((await firstSnapshotWith(lake, table, javaIds.at(-1))) - first > JAVA_COMMITS);
  }
});

test('Java writes its own partition and compacts all of them while Lochan updates its keys', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE sums (writer STRING, k INT, n INT, PRIMARY KEY (writer, k) NOT ENFORCED)
    PARTITIONED BY (writer) WITH ('bucket' = '1', 'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum',
    'commit.max-retries' = '100', 'commit.max-retry-wait' = '50 ms', 'num-sorted-run.compaction-trigger' = '20')`);
  const round = ["INSERT INTO sums VALUES ('Java', 1, 1)", "CALL sys.compact(`table` => 'default.sums')"];
  let javaRuns = true;
  const java = runOnJava(warehouse, Array(4).fill(round).flat()).finally(() => {
    javaRuns = false;
  });
  let written = 0;
  for (; javaRuns; written++) {
    await lake.query("INSERT INTO sums VALUES ('Lochan', 1, 1), ('Lochan', 2, 1)");
    await setTimeout(200);
  }
  // A compaction that loses a race fails Java's job, and must change nothing.
  const failed = (await java).map(({ answer }) => answer.kind === 'failure');
  assert.ok(failed.every((fails, i) => !fails || i % 2 === 1));
  const expected = ['["Java",1,4]', `["Lochan",1,${written}]`, `["Lochan",2,${written}]`];
  assert.deepEqual((await recordedRows(lake, 'SELECT * FROM sums')).sort(), expected);
  assert.deepEqual((await runOnJava(warehouse, ['SELECT * FROM sums']))[0].answer.rows.toSorted(), expected);
  // Only Java puts a space before the colon.
  const compactedByJava = readdirSync(`${warehouse}/default.db/sums/snapshot`)
    .map((name) => readFileSync(`${warehouse}/default.db/sums/snapshot/${name}`, 'utf8'))
    .filter((json) => json.includes('"commitKind" : "COMPACT"'));
  assert.ok(compactedByJava.length > 0);
});

async function firstSnapshotWith(lake, table, id) {
  let [[low, high]] = (
    await recordedRows(lake, `SELECT MIN(snapshot_id), MAX(snapshot_id) FROM \`${table}$snapshots\``)
  ).map((row) => JSON.parse(row));
  while (low < high) {
    const middle = (low + high) >> 1;
    const rows = await lake.query(
      `SELECT id FROM ${table} /*+ OPTIONS('scan.snapshot-id' = '${middle}') */ WHERE id = ${id}`,
    );
    if (rows.length > 0) high = middle;
    else low = middle + 1;
  }
  return low;
}
