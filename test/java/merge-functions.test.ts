import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkStep, describeMismatch } from '../../scripts/conformance/run.ts';
import { batchOf } from '../../src/engine/relation.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { openTable } from '../../src/table/table.ts';
import { writeTable } from '../../src/table/write/write.ts';
import { typeName } from '../../src/types/data-type.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { engine } from '../support/engine.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake } from '../support/lake.ts';
import { histories, shapeOf, tables } from '../table/merge-cases.ts';
import { mergeModel, REFUSED } from '../table/merge-model.ts';

/** One commit for each record of a key, so that every merge is left to the reader. */
async function writeHistories(lake, warehouse, name, definition) {
  const { fields, options } = shapeOf(definition);
  const columns = fields.map((field) => `${field.name} ${typeName(field.type)}`);
  const settings = Object.entries({ ...options, bucket: 1, 'write-only': true }).map(
    ([key, value]) => `'${key}' = '${value}'`,
  );
  await lake.query(
    `CREATE TABLE ${name} (${columns}, PRIMARY KEY (${fields.at(-1).name}) NOT ENFORCED) WITH (${settings})`,
  );
  const context = { store: new LocalStore(), environment: systemEnvironment };
  const table = await openTable(context, { name, path: join(warehouse, 'default.db', name) });
  const isAccepted = (history) =>
    history.every((record) => mergeModel(definition, [record, record]) !== REFUSED) &&
    mergeModel(definition, history) !== REFUSED;
  const keys = histories(definition, [0, 0, 2, 1, 3], 200).filter(isAccepted);
  for (let turn = 0; keys.some((history) => turn < history.length); turn++) {
    const rows = keys.flatMap((history, key) =>
      history[turn] ? [[...history[turn].values, key, history[turn].kind]] : [],
    );
    await engine.withWork(async (work) => {
      const types = fields.map((field) => field.type);
      await writeTable(work, table, await work.load(types, [batchOf(rows, types.length + 1)], { changes: true }), {});
    });
  }
  const shown = fields.flatMap(({ name }, i) => {
    const { distinct, aggregate = '', group, type } = definition.columns[i] ?? {};
    // The differences that docs/store/merge-engines.md lists.
    if (
      (aggregate.startsWith('first_') && (group || definition.removes)) ||
      (group && !type.nullable && !group.includes(i))
    )
      return [];
    return distinct ? `ARRAY_SORT(${name})` : name;
  });
  return `SELECT ${shown} FROM ${name}`;
}

test('Java merges random histories as Lochan does', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  const queries = [];
  for (const [title, definition] of Object.entries(tables)) {
    // Java lets a descending sequence leak into other tables.
    if (definition.engine === 'first-row' || definition.descending) continue;
    queries.push(await writeHistories(lake, warehouse, title.replace(/\W+/g, '_').replace(/^/, 't_'), definition));
  }
  const steps = await runOnJava(warehouse, queries);
  assert.equal(steps.filter(({ answer }) => answer.rows?.length > 0).length, queries.length);
  const mismatches = [];
  for (const step of steps) mismatches.push(await checkStep(lake, step));
  assert.deepEqual(
    mismatches.flatMap((mismatch) => (mismatch ? describeMismatch('Java', mismatch) : [])),
    [],
  );
});
