// Jobs in the spellings of Realtime Compute's manual, with the options that no other test of a real MySQL gives.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { loginOf, needsMysql, sharedMysql } from '../support/mysql.ts';
import { pipelineFixture } from '../support/pipeline.ts';

const SHOP = `CREATE TABLE orders (id INT PRIMARY KEY, city VARCHAR(9), created DATETIME(3), price FLOAT);
  CREATE TABLE moves (id INT PRIMARY KEY, city VARCHAR(9)); CREATE TABLE tmp_1 (id INT PRIMARY KEY);
  INSERT INTO orders VALUES (1, 'oban', '2024-05-01 08:00:00', 1.5); INSERT INTO moves VALUES (1, 'oban')`;

describe("the manual's spellings", needsMysql, () => {
  const mysql = sharedMysql();

  test('in a pipeline', async () => {
    const p = await pipelineFixture(mysql, SHOP, {
      source: String.raw`name: MySQL Source
tables.exclude: db.tmp_\.*
server-id: 8601-8604
scan.binlog.newly-added-table.enabled: true
include-comments.enabled: true
scan.incremental.snapshot.unbounded-chunk-first.enabled: true
scan.only.deserialize.captured.tables.changelog.enabled: true`,
      sink: `name: Paimon Sink
catalog.properties.metastore: filesystem
commit.user-prefix: shop
partition.key: ods.moves:city
sink.cross-partition-upsert.tables: ods.moves;ods.orders
sink.commit.parallelism: 2
table.properties.bucket: 2
table.properties.deletion-vectors.enabled: true`,
      transform: String.raw`- source-table: db.orders
  projection: \*, DATE_FORMAT(CAST(created AS TIMESTAMP), 'yyyy-MM-dd') AS day, __schema_name__ || '.' || __table_name__ origin
  primary-keys: id
  partition-keys: day
  description: adds the day`,
      route: String.raw`- source-table: db.\.*
  sink-table: ods.<>
  replace-symbol: <>`,
      pipeline: 'schema.change.behavior: evolve',
    });
    await p.run();
    await p.source(`UPDATE moves SET city = 'wick'; UPDATE orders SET created = '2024-05-02';
      CREATE TABLE tmp_2 LIKE moves; CREATE TABLE late LIKE moves; INSERT INTO late VALUES (3, 'mull')`);
    await p.run();
    assert.equal(await p.rows('SHOW TABLES IN ods'), '["late"] ["moves"] ["orders"]');
    assert.equal(await p.rows('SELECT * FROM ods.moves UNION ALL SELECT * FROM ods.late'), '[1,"wick"] [3,"mull"]');
    assert.equal(await p.rows('SELECT id, `day`, origin FROM ods.orders'), '[1,"2024-05-02","db.orders"]');
    assert.equal(
      await p.rows("SELECT table_name, `value` FROM sys.all_table_options WHERE `key` = 'bucket'"),
      '["late","2"] ["moves","-1"] ["orders","-1"]',
    );
    assert.equal(await p.rows("SELECT DISTINCT commit_user LIKE 'shop%' FROM ods.`moves$snapshots`"), '[true]');
  });

  test('in CTAS and CDAS', async () => {
    const p = await pipelineFixture(mysql, SHOP);
    const login = Object.entries(loginOf(mysql)).map(([key, value]) => `'${key}' = '${value}'`);
    await p.sql(`CREATE CATALOG \`mysql-catalog\` WITH ('type' = 'mysql', ${login}, 'default-database' = 'db')`);
    const run = async () => {
      await p.sql(`BEGIN STATEMENT SET;
        CREATE DATABASE IF NOT EXISTS \`lake\`.\`all-tables\`
        WITH ('bucket' = '-1', 'changelog-producer' = 'input', 'enableTypeNormalization' = 'true')
        AS DATABASE \`mysql-catalog\`.\`db\` INCLUDING ALL TABLES /*+ OPTIONS('server-id'='8001-8004') */;
        CREATE TABLE IF NOT EXISTS one WITH ('connector' = 'paimon', 'bucket' = '4')
        AS TABLE \`mysql-catalog\`.db.moves /*+ OPTIONS('server-id'='8001-8004') */
        ADD COLUMN (\`c_id\` AS \`id\` + 10 AFTER \`id\`, \`first\` AS UPPER(city) FIRST);
        END;`);
      await Promise.all(p.lake.jobs.map((job) => job.done));
    };
    await run();
    await p.source(
      'ALTER TABLE orders MODIFY id BIGINT, MODIFY price DOUBLE, MODIFY city TEXT; UPDATE moves SET id = 2',
    );
    await run();
    assert.equal(await p.rows('SHOW TABLES IN `all-tables`'), '["moves"] ["orders"] ["tmp_1"]');
    assert.equal(
      await p.columns('`all-tables`.orders'),
      'id BIGINT NOT NULL, city STRING, created TIMESTAMP(3), price DOUBLE',
    );
    assert.equal(await p.rows('SELECT * FROM one'), '["OBAN",2,12,"oban"]');
  });
});
