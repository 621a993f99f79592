import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertScript, openLake, recordedRows } from '../support/lake.ts';

const { lake } = await openLake();
const optionsOf = async (table) =>
  Object.fromEntries((await lake.query(`SELECT * FROM \`${table}$options\``)).map(({ key, value }) => [key, value]));
const refuses = (statement, message) => assert.rejects(lake.query(statement), { kind: 'invalid', message }, statement);

test('a new table stores the bucket options that Java would not assume', async () => {
  const columns = 'a INT, b STRING, c ARRAY<INT>';
  const cases = [
    [`(${columns}, PRIMARY KEY (a) NOT ENFORCED)`, '1'],
    [`(${columns}, PRIMARY KEY (a) NOT ENFORCED) PARTITIONED BY (b)`, '-1'],
    [`(${columns})`, '-1'],
    [`(${columns}) WITH ('bucket-key' = 'b')`, '1', 'b'],
    [`(${columns}) WITH ('write-mode' = 'append-only')`, '1', 'a,b'],
    [`(${columns}) WITH ('bucket' = '3')`, '3', 'a,b'],
    [`(${columns}) DISTRIBUTED BY HASH(a) INTO 4 BUCKETS`, '4', 'a'],
  ];
  for (const [i, [definition, bucket, bucketKey]] of cases.entries()) {
    await lake.query(`CREATE TABLE buckets${i} ${definition}`);
    const options = await optionsOf(`buckets${i}`);
    assert.deepEqual([options.bucket, options['bucket-key']], [bucket, bucketKey], definition);
  }
  await refuses("CREATE TABLE m (a INT) WITH ('write-mode' = 'change-log')", /needs a primary key/);
  await refuses(
    "CREATE TABLE m (a INT PRIMARY KEY NOT ENFORCED) WITH ('write-mode' = 'append-only')",
    /no primary key/,
  );
});

test('an option works, is accepted or refuses its operation; only a near miss is an error', async () => {
  const nearMisses = { bukcet: 'bucket', mergeEngine: 'merge-engine', 'fields.a.distict': 'fields.a.distinct' };
  for (const [typed, meant] of Object.entries(nearMisses)) {
    await refuses(
      `CREATE TABLE o (a INT) WITH ('${typed}' = '1')`,
      `unknown option '${typed}'; did you mean '${meant}'?`,
    );
  }
  await refuses("CREATE TABLE o (a INT) WITH ('sink.parallelism' = 'many')", /must be a whole number/);
  await lake.query(
    "CREATE TABLE o (a INT) WITH ('ticket' = 'T-1', 'sink.parallelism' = '8'); INSERT INTO o VALUES (1)",
  );
  await refuses("SELECT * FROM o /*+ OPTIONS('scan.snapshotid' = '1') */", /did you mean 'scan.snapshot-id'/);
  await refuses("SELECT * FROM o /*+ OPTIONS('partition.default-name' = 'none') */", /one statement cannot change it/);
  await lake.query("ALTER TABLE o SET ('upsert-key' = 'a', 'merge-engine' = 'deduplicate')");
  await assert.rejects(lake.query('INSERT INTO o VALUES (1)'), { kind: 'unsupported', message: /'upsert-key'/ });
  assert.deepEqual(await lake.query('SELECT * FROM o'), [{ a: 1 }]);
  assert.equal((await optionsOf('o')).ticket, 'T-1');
});

test('an ALTER that would make stored rows unreadable or misplace them is refused', async () => {
  await lake.query(`
    CREATE TABLE kept (k INT, word STRING, n INT, gap INT)
      WITH ('bucket' = '2', 'bucket-key' = 'k', 'alter-column-null-to-not-null.disabled' = 'false');
    INSERT INTO kept VALUES (1, 'one', 5, NULL);
    ALTER TABLE kept MODIFY n STRING NOT NULL`);
  await refuses('ALTER TABLE kept MODIFY word INT', /'word' cannot become INT: cannot cast 'one'/);
  await refuses('ALTER TABLE kept MODIFY n DATE', /older files hold it as INT/);
  await refuses('ALTER TABLE kept MODIFY gap INT NOT NULL', /holds NULL/);
  await refuses('ALTER TABLE kept MODIFY k BIGINT', /bucket key/);
  await refuses('ALTER TABLE kept DROP k', /bucket key/);
  await refuses("ALTER TABLE kept RESET ('bucket')", /'bucket' cannot change/);
  await refuses("CALL sys.alter_column_default_value('default.kept', 'gap', 'none')", /default of column 'gap'/);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM kept'), ['[1,"one","5",null]']);

  await lake.query(`
    CREATE TABLE summed (k INT PRIMARY KEY NOT ENFORCED, n INT, op STRING) WITH (
      'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum', 'rowkind.field' = 'op');
    INSERT INTO summed VALUES (1, 5, '+I');
    INSERT INTO summed VALUES (1, 2, '-U')`);
  await refuses("ALTER TABLE summed SET ('fields.n.aggregate-function' = 'max')", /cannot be merged/);
  await refuses("ALTER TABLE summed SET ('deletion-vectors.enabled' = 'true')", /holds data/);
  await refuses("ALTER TABLE summed SET ('ignore-delete' = 'true')", /holds data/);
});

test('a table without a key can start to ignore deletes, as the errors that meet one advise', async () => {
  await lake.query('CREATE TABLE visits (n INT); INSERT INTO visits VALUES (1)');
  await lake.query("ALTER TABLE visits SET ('ignore-delete' = 'true')");
  assert.equal((await optionsOf('visits'))['ignore-delete'], 'true');
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM visits'), ['[1]']);
});

test('lookups are switched on or off only where no stored value would be counted twice or lost', async () => {
  await lake.query(`
    CREATE TABLE totals (k INT PRIMARY KEY NOT ENFORCED, n INT)
      WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum', 'changelog-producer' = 'lookup')`);
  await (await lake.table('totals')).write(Array.from({ length: 1000 }, (_, k) => ({ k, n: 5 * k * k })));
  await lake.query('INSERT INTO totals VALUES (1, 1)');
  await refuses("SELECT * FROM totals /*+ OPTIONS('changelog-producer' = 'none') */", /one statement cannot change/);
  await refuses("ALTER TABLE totals RESET ('changelog-producer')", /CALL sys.compact first/);
  await lake.query("CALL sys.compact('default.totals'); ALTER TABLE totals RESET ('changelog-producer')");
  assert.deepEqual(await lake.query('SELECT n FROM totals WHERE k = 1'), [{ n: 6 }]);
});

test('options follow a renamed column, and keep a named one from being dropped', async () => {
  await lake.query(`
    CREATE TABLE parts (k INT PRIMARY KEY NOT ENFORCED, a INT, b INT, v INT, op STRING) WITH (
      'merge-engine' = 'partial-update', 'fields.v.sequence-group' = 'a, b', 'fields.a.aggregate-function' = 'sum',
      'rowkind.field' = 'op');
    INSERT INTO parts VALUES (1, 1, 1, 1, '+I');
    ALTER TABLE parts RENAME a TO total;
    ALTER TABLE parts RENAME v TO version;
    ALTER TABLE parts RENAME op TO operation;
    INSERT INTO parts VALUES (1, 2, 2, 2, '+I')`);
  assert.deepEqual(await optionsOf('parts'), {
    bucket: '1',
    'merge-engine': 'partial-update',
    'fields.version.sequence-group': 'total,b',
    'fields.total.aggregate-function': 'sum',
    'rowkind.field': 'operation',
  });
  assert.deepEqual(await lake.query('SELECT total FROM parts'), [{ total: 3 }]);
  for (const column of ['total', 'b', 'version', 'operation'])
    await refuses(`ALTER TABLE parts DROP ${column}`, /names/);
});

test('nested fields are added, renamed, converted and dropped by their paths', () =>
  assertScript(
    lake,
    `CREATE TABLE nest (r ROW<a INT, l ARRAY<ROW<x INT>>>, m MAP<STRING, ROW<q INT>>);
     INSERT INTO nest VALUES (ROW(1, ARRAY[ROW(2)]), MAP['k', ROW(3)]);
     ALTER TABLE nest RENAME r.l.element.x TO y;
     ALTER TABLE nest MODIFY r.l.y STRING;
     ALTER TABLE nest DROP r.a;
     ALTER TABLE nest ADD (r.a INT AFTER l, m.w INT FIRST);
     SELECT * FROM nest;
     --: ROW<\`l\` ARRAY<ROW<\`y\` STRING>>, \`a\` INT>, MAP<STRING, ROW<\`w\` INT, \`q\` INT>>
     --> [[[["2"]],null],[["k",[null,3]]]]
     ALTER TABLE nest DROP r.l.y;
     --! A ROW keeps a field.
     ALTER TABLE nest ADD r.a.b INT;
     --! An INT has no fields.`,
  ));

test('the text of SHOW CREATE TABLE creates the same table', async () => {
  await lake.query(`
    CREATE TABLE original (
      \`a\`\`b\` INT COMMENT 'it''s', date DATE, s STRING NOT NULL DEFAULT '''q''', ts TIMESTAMP_LTZ(3),
      r ROW<\`STRING\` BYTES>, next AS date + INTERVAL '1' DAY, WATERMARK FOR ts AS ts,
      PRIMARY KEY (\`a\`\`b\`, date) NOT ENFORCED
    ) COMMENT 'c' PARTITIONED BY (date) WITH ('owner' = 'o''o')`);
  const textOf = async (table) => (await lake.query(`SHOW CREATE TABLE ${table}`))[0].result;
  const copy = (await textOf('original')).replace('original', 'duplicate');
  await lake.query(copy);
  assert.equal(await textOf('duplicate'), copy);
  assert.match(copy, /DEFAULT '''q'''.*`next` AS `date` \+/s);
});

test("a default is written as it was declared, be it the word null or a time in the session's zone", async () =>
  assertScript(
    (await openLake()).lake,
    `SET 'table.local-time-zone' = 'Asia/Tokyo';
     CREATE TABLE t (n INT, word STRING DEFAULT 'null', absent STRING DEFAULT NULL,
       since TIMESTAMP_LTZ(0) DEFAULT TIMESTAMP '2024-01-01 09:00:00');
     INSERT INTO t (n) VALUES (1);
     SELECT word, absent, CAST(since AS STRING) FROM t;
     --: STRING, STRING, STRING
     --> ["null",null,"2024-01-01 09:00:00"]`,
  ));

test('a list of columns is stored without the spaces that Java would take for part of a name', async () => {
  await lake.query(`
    CREATE TABLE ordered (k INT PRIMARY KEY NOT ENFORCED, a INT, b INT) WITH ('sequence.field' = 'a, b');
    CREATE TABLE grouped (k INT PRIMARY KEY NOT ENFORCED, a INT, b INT, c INT, d INT)
      WITH ('merge-engine' = 'partial-update');
    ALTER TABLE grouped SET ('fields.a, b.sequence-group' = ' c , d')`);
  assert.equal((await optionsOf('ordered'))['sequence.field'], 'a,b');
  assert.equal((await optionsOf('grouped'))['fields.a,b.sequence-group'], 'c,d');
});

test('commits are signed with the prefix that the table gives', async () => {
  await lake.query("CREATE TABLE signed WITH ('commit.user-prefix' = 'nightly') AS SELECT 1 AS n");
  assert.match(
    (await lake.query('SELECT commit_user FROM `signed$snapshots`'))[0].commit_user,
    /^nightly_[\da-f-]{36}$/,
  );
});

test('partitions can be named as SHOW PARTITIONS prints them', async () => {
  await lake.query(`
    CREATE TABLE days (n INT, dt DATE) PARTITIONED BY (dt);
    INSERT INTO days VALUES (1, DATE '2024-02-29'), (2, DATE '2024-03-01'), (3, NULL), (4, DATE '2024-03-02');
    ALTER TABLE days DROP PARTITION (dt = '19782'), PARTITION (dt = '2024-03-01'), PARTITION (dt = '__DEFAULT_PARTITION__')`);
  assert.deepEqual(await lake.query('SELECT n FROM days'), [{ n: 4 }]);
  assert.match((await lake.query("EXPLAIN DELETE FROM days WHERE dt = DATE '2024-03-02'"))[0].result, /1 of 1 file/);
});

test('new columns go before the partition columns where the table says so', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (a INT, dt STRING) PARTITIONED BY (dt) WITH ('add-column-before-partition' = 'true');
    ALTER TABLE t ADD (b INT, c INT, d INT AFTER dt); ALTER TABLE t MODIFY a BIGINT`);
  assert.equal((await lake.query('DESCRIBE t')).map(({ name }) => name).join(' '), 'a b c dt d');
});

test('an append table gives its partitions in the order of their creation, or of their values', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (dt STRING, n INT) PARTITIONED BY (dt)
    WITH ('write-mode' = 'append-only', 'scan.infer-parallelism' = 'false', 'compaction.max.file-num' = '50')`);
  for (const [n, dt] of ['b', 'c', 'a', 'b'].entries()) await lake.query(`INSERT INTO t VALUES ('${dt}', ${n})`);
  const order = async (hint) => (await lake.query(`SELECT n FROM t ${hint}`)).map(({ n }) => n);
  assert.deepEqual(await order(''), [0, 3, 1, 2]);
  assert.deepEqual(await order("/*+ OPTIONS('scan.plan-sort-partition' = 'true') */"), [2, 0, 3, 1]);
});

test('a view keeps the columns that it was made with', async () => {
  await lake.query('CREATE TABLE base AS SELECT 1 AS n; CREATE VIEW whole AS SELECT * FROM base, base AS again');
  await lake.query('ALTER TABLE base ADD extra INT FIRST');
  assert.deepEqual(await lake.query('SELECT * FROM whole'), [{ n: 1, n0: 1 }]);
});

test('a view cannot come to read itself', async () => {
  await lake.query('CREATE VIEW lower_view AS SELECT 1 AS n; CREATE VIEW upper_view AS SELECT * FROM lower_view');
  await refuses('ALTER VIEW lower_view AS SELECT * FROM upper_view', /its own name/);
});
