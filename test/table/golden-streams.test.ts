import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { scriptsAt } from '../../scripts/conformance/run.ts';
import { parseSteps } from '../../scripts/conformance/script.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { assertReplays } from '../support/replay.ts';

const warehouse = scratchFolder();
cpSync(projectPath('test/golden/warehouse'), warehouse, { recursive: true });
const { lake } = await openLake({ warehouse });

function recordedStream(script) {
  const { sql, answer } = parseSteps(readFileSync(script, 'utf8')).at(-1);
  const options = Object.fromEntries(
    Array.from(sql.matchAll(/'([^']+)' = '([^']+)'/g), ([, key, value]) => [key, value]),
  );
  return { name: /FROM (\w+)/.exec(sql)[1], options, rows: answer.rows };
}

/** Only the changes of one key are in order. The key of each golden stream is its first column. */
async function assertStream(name, request, expected) {
  const table = await lake.table(name);
  const changes = await table.changes({ ...request, follow: false }).toArray();
  const lines = changes.map(({ kind, row }) => `${kind} ${JSON.stringify(Object.values(row))}`);
  const keyOf = (line) => (table.primaryKey.length > 0 ? line.slice(3).split(',')[0] : '');
  const byKey = (all) => all.toSorted((left, right) => keyOf(left).localeCompare(keyOf(right)));
  assert.deepEqual(byKey(lines), byKey(expected));
}

for (const script of scriptsAt(projectPath('test/golden/read')).filter((path) => path.endsWith('-stream.sql'))) {
  const { name, options, rows } = recordedStream(script);
  // Flink works out the old rows of a table that stores no changelog.
  test(`${name} streams as in Flink`, () => assertStream(name, { options, stored: name !== 'changelog_none' }, rows));
}

test('the true changes are the same whatever the changelog producer', async () => {
  const { options, rows } = recordedStream(projectPath('test/golden/read/changelog_none-stream.sql'));
  for (const name of ['changelog_input', 'changelog_lookup', 'changelog_full'])
    await assertStream(name, { options }, rows);
});

const HISTORIES = `append_unaware bucket_cross_partition bucket_dynamic bucket_rescaled dv64 lsm_levels
  merge_aggregation merge_first_row merge_partial merge_sequence v09_dv_dynamic v09_pk py_pk`;

for (const name of HISTORIES.split(/\s+/)) {
  test(`the changes of ${name} rebuild each of its snapshots`, () => assertReplays(lake, name));
}
