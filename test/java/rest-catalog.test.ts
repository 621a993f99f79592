import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { type JavaRestServer, startJavaRestServer } from '../../scripts/peers/java-rest-server.ts';
import { scratchFolder } from '../support/folders.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { assertScript, recordedRows } from '../support/lake.ts';
import { openRestClient, useRest } from '../support/rest.ts';
import { openServer } from '../support/server.ts';

test("Flink works through Lochan's server", needsJava, async () => {
  const { server, lake } = await openServer();
  await lake.query(`CREATE DATABASE shop; CREATE TABLE shop.\`by lochan\` AS SELECT 5 AS n;
    CREATE VIEW shop.doubled AS SELECT 2 * n AS m FROM shop.\`by lochan\``);
  /** With the rows that a statement must give, or what its failure must say. */
  const script = [
    ...useRest(server.url).map((sql) => [sql]),
    ["CREATE DATABASE spare COMMENT 'unused'"],
    ["ALTER DATABASE spare SET ('k' = 'v')"],
    ['DROP DATABASE spare'],
    ['USE shop'],
    ['SELECT * FROM doubled', ['[10]']],
    [
      `CREATE TABLE orders (id INT, dt STRING, item ROW<name STRING> COMMENT 'café', twice AS id * 2,
      PRIMARY KEY (id, dt) NOT ENFORCED) PARTITIONED BY (dt) WITH ('manifest.merge-min-count' = '2')`,
    ],
    ['CREATE TABLE orders (id INT)', /already exists/],
    ["INSERT INTO orders VALUES (1, 'mon', ROW('pen')), (2, 'tue', ROW('ink'))"],
    ["CALL sys.create_tag('shop.orders', 'first')"],
    ['ALTER TABLE orders ADD qty INT'],
    ['ALTER TABLE orders MODIFY item ROW<name STRING, size INT>'],
    ['ALTER TABLE orders RENAME qty TO amount'],
    ["ALTER TABLE orders MODIFY amount BIGINT COMMENT 'pieces'"],
    ["ALTER TABLE orders SET ('merge-engine' = 'first-row')", /cannot change once/],
    ["INSERT INTO orders VALUES (1, 'mon', ROW('pad', 4), 7)"],
    ["CALL sys.create_branch('shop.orders', 'trial', 'first')"],
    ["INSERT INTO `orders$branch_trial` VALUES (3, 'wed', ROW('nib'))"],
    ['SELECT id FROM `orders$branch_trial`', ['[1]', '[2]', '[3]']],
    ["ALTER TABLE orders DROP PARTITION (dt = 'tue')"],
    ['SHOW PARTITIONS orders', ['["dt=mon"]']],
    ["CALL sys.rollback_to(`table` => 'shop.orders', snapshot_id => CAST(2 AS BIGINT))"],
    ['ALTER TABLE orders RENAME TO sales'],
    ['CREATE VIEW amounts AS SELECT id, twice, item.name, amount FROM sales'],
    ['SELECT * FROM amounts', ['[1,2,"pad",7]', '[2,4,"ink",null]']],
    ['DROP TABLE `by lochan`'],
    ['DROP VIEW doubled'],
    ['SHOW TABLES', ['["amounts"]', '["sales"]']],
  ];
  const steps = await runOnJava(
    scratchFolder(),
    script.map(([sql]) => sql),
  );
  for (const [i, [sql, expected]] of script.entries()) {
    const { kind, message = '', rows } = steps[i].answer;
    if (expected instanceof RegExp) assert.match(message, expected, sql);
    else assert.notEqual(kind, 'failure', `${sql}: ${message}`);
    if (Array.isArray(expected)) assert.deepEqual(rows.toSorted(), expected, sql);
  }
  assert.deepEqual((await recordedRows(lake, 'SELECT * FROM shop.amounts')).sort(), [
    '[1,2,"pad",7]',
    '[2,4,"ink",null]',
  ]);
  assert.equal((await recordedRows(lake, 'SELECT * FROM shop.`sales$branch_trial`')).length, 3);
  assert.match((await recordedRows(lake, 'DESCRIBE shop.sales')).join(), /café.*pieces/);
});

describe("the server of Paimon's tests, with Paimon's DLF signer", needsJava, () => {
  let java: JavaRestServer;
  before(async () => {
    java = await startJavaRestServer();
  });
  after(() => java?.stop());
  const open = (options = {}) => openRestClient(java.uri, { ...java.options, token: undefined, ...options });

  test('it accepts signed requests, changes of schema and commits', async () => {
    await assertScript(
      await open(),
      `CREATE TABLE \`é t\` (id INT PRIMARY KEY NOT ENFORCED, tags ARRAY<ROW<a INT>>, v INT) WITH ('sequence.field' = 'v');
      INSERT INTO \`é t\` VALUES (1, ARRAY[ROW(5)], 1);
      ALTER TABLE \`é t\` MODIFY tags ARRAY<ROW<b STRING, a BIGINT>> COMMENT '标签' FIRST;
      ALTER TABLE \`é t\` RENAME v TO version;
      INSERT INTO \`é t\` (id, version) VALUES (1, 0), (2, 0);
      CREATE TABLE copied AS SELECT id, tags[1].a AS a FROM \`é t\`;
      CREATE VIEW seen AS SELECT * FROM copied;
      SELECT * FROM seen;
      --: INT, BIGINT
      --> [1,5]
      --> [2,null]
      CALL sys.rollback_to(\`table\` => 'default.é t', snapshot_id => 1);
      SELECT id FROM \`é t\`;
      --: INT
      --> [1]
      `,
    );
  });

  test('it refuses a signature with another secret, token or region', async () => {
    for (const key of ['dlf.access-key-secret', 'dlf.security-token', 'dlf.region']) {
      await assert.rejects(open({ [key]: 'us-wrong' }), /refused the credentials.*'dlf.access-key-secret'/);
    }
  });
});
