import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake, recordedRows } from '../support/lake.ts';

test('Java sees the row ids and column updates that Lochan made, and numbers on from them', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  const tables = { tracked: '', evolving: ", 'data-evolution.enabled' = 'true'" };
  for (const [name, more] of Object.entries(tables)) {
    await lake.query(`CREATE TABLE ${name} (k INT, v STRING)
        WITH ('row-tracking.enabled' = 'true', 'compaction.min.file-num' = '2'${more});
      INSERT INTO ${name} VALUES (1, 'a'), (2, 'b'); INSERT INTO ${name} VALUES (3, 'c');
      CALL sys.compact('default.${name}'); UPDATE ${name} SET v = 'x' WHERE k = 2`);
  }
  const read = (name) => `SELECT * FROM \`${name}$row_tracking\` ORDER BY k`;
  const names = Object.keys(tables);
  const steps = await runOnJava(warehouse, [
    ...names.map((name) => `INSERT INTO ${name} VALUES (4, 'd')`),
    ...names.map(read),
  ]);
  const expected = [
    ['[1,"a",0,1]', '[2,"x",1,4]', '[3,"c",2,2]', '[4,"d",3,5]'],
    ['[1,"a",0,4]', '[2,"x",1,4]', '[3,"c",2,4]', '[4,"d",3,5]'],
  ];
  for (const [i, name] of names.entries()) {
    assert.deepEqual(steps[names.length + i].answer.rows, expected[i]);
    assert.deepEqual(await recordedRows(lake, read(name)), expected[i]);
  }
});
