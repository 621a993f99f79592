// A MySQL pipeline's checkpoint, as earlier builds saved it. The server is a replica that has the same transactions.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { recordedRows } from '../support/lake.ts';
import { needsMysql, pipelineFrom, sharedMysql } from '../support/mysql.ts';
import { openLakeIn, storedTests } from '../support/stored.ts';

const ORIGIN = '11111111-2222-3333-4444-555555555555';
const COPIED = [
  'CREATE DATABASE shop',
  "CREATE TABLE shop.orders (id INT PRIMARY KEY, state ENUM('new', 'paid'), price DECIMAL(8, 2))",
  'CREATE TABLE shop.visits (page VARCHAR(20) CHARACTER SET latin1)',
  "INSERT INTO shop.orders VALUES (1, 'new', 1.5), (2, 'new', 2.5)",
  "INSERT INTO shop.visits VALUES ('home')",
];
const FOLLOWED = ['ALTER TABLE shop.orders ADD note TEXT', "UPDATE shop.orders SET note = 'gift' WHERE id = 1"];
const LATER = [
  "UPDATE shop.orders SET state = 'paid' WHERE id = 1",
  'DELETE FROM shop.orders WHERE id = 2',
  'ALTER TABLE shop.orders ADD n INT',
  "INSERT INTO shop.orders VALUES (3, 'new', 3, NULL, 7)",
  "INSERT INTO shop.visits VALUES ('café')",
];

describe('a stored pipeline', needsMysql, () => {
  const mysql = sharedMysql();
  /** The server passes over the transactions that it has already. */
  async function replay(statements) {
    for (const [i, statement] of statements.entries())
      await mysql.query(`SET gtid_next = '${ORIGIN}:${i + 1}'; ${statement}; SET gtid_next = AUTOMATIC`);
  }
  async function catchUp(folder) {
    const { lake, warehouse } = await openLakeIn(folder);
    const yaml = `${pipelineFrom(mysql, warehouse)}
transform:
  - source-table: shop.visits
    projection: page, UPPER(page) AS loud
pipeline:
  name: shop`;
    await (await lake.runPipeline(yaml, { once: true })).done;
    return lake;
  }

  storedTests(
    'mysql',
    async (folder) => {
      for (const statements of [COPIED, [...COPIED, ...FOLLOWED]]) {
        await replay(statements);
        await catchUp(folder);
      }
    },
    (folder) => {
      test('it goes on after its last transaction, with the schemas that it had', async () => {
        await replay([...COPIED, ...FOLLOWED, ...LATER]);
        const lake = await catchUp(folder);
        assert.deepEqual(await recordedRows(lake, 'SELECT * FROM shop.orders ORDER BY id'), [
          '[1,"paid","1.50","gift",null]',
          '[3,"new","3.00",null,7]',
        ]);
        assert.deepEqual(await recordedRows(lake, 'SELECT * FROM shop.visits ORDER BY page'), [
          '["café","CAFÉ"]',
          '["home","HOME"]',
        ]);
      });
    },
  );
});
