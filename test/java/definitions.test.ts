import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const definition = (table) => [
  `CREATE TABLE ${table} (
    id INT PRIMARY KEY NOT ENFORCED, fare INT COMMENT 'per head', twice AS fare * 2, seen TIMESTAMP(3), version INT,
    hull ROW<beam INT, decks ARRAY<ROW<name STRING>>>, WATERMARK FOR seen AS seen - INTERVAL '5' SECOND
  ) COMMENT 'trips' WITH ('bucket' = '1', 'sequence.field' = 'version')`,
  `INSERT INTO ${table} VALUES (1, 4, TIMESTAMP '2024-05-01 08:00:00', 2, ROW(3, ARRAY[ROW('upper')]))`,
  `ALTER TABLE ${table} ADD deck STRING FIRST`,
  `ALTER TABLE ${table} RENAME version TO revision`,
  `ALTER TABLE ${table} MODIFY hull ROW<keel INT, beam BIGINT, decks ARRAY<ROW<name STRING, cabins INT>>>`,
];
const laterChanges = (table) => [
  `ALTER TABLE ${table} ADD half AS fare / 2 AFTER id`,
  `ALTER TABLE ${table} DROP deck`,
];
const readings = (table) => [
  `DESCRIBE ${table}`,
  `SELECT * FROM ${table}`,
  `SELECT * FROM \`${table}$options\` WHERE \`key\` <> 'path' ORDER BY \`key\``,
];

test('Java and Lochan alter each other’s definitions, and both read the same', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(definition('ours').join(';'));
  await lake.query("CREATE TABLE plain (a INT, b ARRAY<INT>) WITH ('bucket' = '2'); CREATE VIEW v AS SELECT 1");
  const statements = [...definition('theirs'), ...laterChanges('ours'), 'INSERT INTO plain VALUES (1, ARRAY[2])'];
  const first = await runOnJava(warehouse, [...statements, 'SHOW TABLES']);
  assert.deepEqual(
    first.filter(({ answer }) => answer.kind === 'failure'),
    [],
  );
  assert.deepEqual(first.at(-1).answer.rows, ['["ours"]', '["plain"]', '["theirs"]']);

  await lake.query(laterChanges('theirs').join(';'));
  const queries = [...readings('ours'), ...readings('theirs')];
  const answers = (await runOnJava(warehouse, queries)).map(({ answer }) => answer.rows);
  assert.deepEqual(answers.slice(0, 3), answers.slice(3));
  assert.deepEqual(await Promise.all(queries.map((query) => recordedRows(lake, query))), answers);
});
