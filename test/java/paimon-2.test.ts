// What Paimon 1.3 does not have, as Paimon 2's Java API reads it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chainScript, DELTA, FULL } from '../support/chain.ts';
import { needsJava } from '../support/java.ts';
import { openLake } from '../support/lake.ts';
import { onPaimon2 } from '../support/paimon-2.ts';

const CHAINS = {
  plain: {},
  vectors: { 'deletion-vectors.enabled': 'true' },
  partial: { 'merge-engine': 'partial-update', 'ignore-delete': 'true' },
};

/** Two groups, an older version in a later delta, a deletion, a second anchor, and deltas before any anchor. */
const HISTORY = `
  INSERT INTO ${FULL} VALUES ('eu', '20250801', 1, 5, 10, 100, '+I'), ('eu', '20250801', 2, 5, 20, 200, '+I'),
    ('eu', '20250801', 3, 5, 30, 300, '+I');
  INSERT INTO ${DELTA} VALUES ('eu', '20250802', 1, 6, 11, NULL, '+U'), ('eu', '20250802', 2, 4, 21, 201, '+U'),
    ('us', '20250802', 1, 1, 70, 700, '+I');
  INSERT INTO ${DELTA} VALUES ('eu', '20250803', 3, 6, 31, 301, '-D'), ('eu', '20250803', 4, 1, 40, NULL, '+I'),
    ('us', '20250803', 2, 1, 80, 800, '+I');
  CALL sys.compact_chain_table(CURRENT_DATABASE() || '.t', 'region=eu,dt=20250803');
  INSERT INTO ${DELTA} VALUES ('eu', '20250805', 4, 2, NULL, 402, '+U');`;

test('Java reads chain tables, blobs and vectors as Lochan does', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  const expected = ['default.media 1 0a0b [1.0, 2.0]', 'default.media 3 ff null', 'default.media 4 null [0.5, 0.0]'];
  await lake.query(`CREATE TABLE media (id INT, b BLOB, e VECTOR<FLOAT, 2>);
    INSERT INTO media VALUES (1, X'0a0b', ARRAY[1, 2]), (2, X'01', NULL), (3, NULL, NULL), (4, NULL, ARRAY[5e-1, 0]);
    UPDATE media SET b = X'ff' WHERE id = 3; DELETE FROM media WHERE id = 2`);
  for (const [database, options] of Object.entries(CHAINS)) {
    const definition = chainScript(options).replaceAll('default.t', `${database}.t`);
    await lake.query(`CREATE DATABASE \`${database}\`; USE \`${database}\`; ${definition} ${HISTORY}`);
    const rows = await lake.query('SELECT * FROM t');
    assert.ok(rows.length >= 15);
    expected.push(...rows.map((row) => [`${database}.t`, ...Object.values(row).map(String)].join(' ')));
  }
  const tables = ['default.media', ...Object.keys(CHAINS).map((database) => `${database}.t`)];
  const printed = await onPaimon2('ReadTables.java', [warehouse, ...tables]);
  assert.deepEqual(printed.trim().split('\n').sort(), expected.sort());
});
