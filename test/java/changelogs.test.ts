import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake } from '../support/lake.ts';

const TABLES = {
  none: '',
  input: ", 'changelog-producer' = 'input'",
  lookup: ", 'changelog-producer' = 'lookup'",
  full: ", 'changelog-producer' = 'full-compaction'",
  vectors: ", 'changelog-producer' = 'lookup', 'deletion-vectors.enabled' = 'true'",
  sums: ", 'changelog-producer' = 'lookup', 'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum'",
};

const COMMITS = [
  "(1, 10, '+I'), (2, 20, '+I'), (3, 30, '+I'), (4, 40, '+I'), (4, 41, '+I')",
  "(1, 10, '-U'), (1, 11, '+U'), (2, 20, '-D'), (3, 30, '+I'), (5, 50, '+I'), (9, 90, '-D')",
  "(2, 22, '+I'), (4, 41, '-D'), (5, 51, '+U'), (6, 60, '+I'), (6, 60, '-D')",
];

const history = (writer) =>
  Object.entries(TABLES).flatMap(([name, options]) => [
    `CREATE TABLE ${writer}_${name} (k INT, v INT, op STRING, PRIMARY KEY (k) NOT ENFORCED)
      WITH ('bucket' = '2', 'rowkind.field' = 'op', 'continuous.discovery-interval' = '100 ms'${options})`,
    ...COMMITS.map((rows) => `INSERT INTO ${writer}_${name} VALUES ${rows}`),
  ]);

const stream = (writer) =>
  Object.keys(TABLES)
    .map((name) => `SELECT '${name}', k, v FROM ${writer}_${name} /*+ OPTIONS('scan.snapshot-id' = '1') */`)
    .join(' UNION ALL ');

/** A stream keeps order within a key only. */
function byKey(rows) {
  const keyOf = (row) => /"\w+",\d+/.exec(row)[0];
  return rows.toSorted((left, right) => keyOf(left).localeCompare(keyOf(right)));
}

test("Java streams the same changes from Lochan's tables as from its own", needsJava, async () => {
  const { lake, warehouse } = await openLake();
  for (const sql of history('lochan')) await lake.query(sql);
  const steps = await runOnJava(warehouse, [
    ...history('java'),
    "SET 'execution.runtime-mode' = 'streaming'",
    stream('java'),
    stream('lochan'),
  ]);
  assert.deepEqual(
    steps.filter(({ answer }) => answer.kind === 'failure'),
    [],
  );
  const [expected, actual] = steps.slice(-2).map(({ answer }) => byKey(answer.rows));
  for (const name of Object.keys(TABLES)) assert.ok(expected.includes(`-U ["${name}",1,10]`), name);
  // A lone retraction makes no row. Java alone departs from that, and only when it compacts by lookup.
  const loneRetraction = '+I ["sums",9,-90]';
  assert.ok(expected.includes(loneRetraction));
  assert.deepEqual(
    actual,
    expected.filter((row) => row !== loneRetraction),
  );
});
