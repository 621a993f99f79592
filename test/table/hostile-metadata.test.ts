// Whoever can write a table's metadata must not thereby reach the files around it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { LocalStore } from '../../src/storage/local-store.ts';
import { commit } from '../../src/table/commit/commit.ts';
import { entryOf, liveBuckets } from '../../src/table/log/live-files.ts';
import { openTable } from '../../src/table/table.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { openLake } from '../support/lake.ts';

const CLEAN_UPS = [
  'TRUNCATE TABLE t',
  "CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)",
  "CALL sys.delete_tag('default.t', 'held')",
  "CALL sys.rollback_to(`table` => 'default.t', snapshot_id => 1)",
  "CALL sys.purge_files('default.t')",
  "CALL sys.remove_orphan_files('default.t')",
  'DROP TABLE t',
];

async function withVictim() {
  const { lake, warehouse } = await openLake();
  await lake.query('CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p)');
  await lake.query("INSERT INTO t VALUES (1, 'a')");
  writeFileSync(`${warehouse}/victim`, 'precious');
  const path = `${warehouse}/default.db/t`;
  const assertUntouched = () => {
    assert.deepEqual(readdirSync(warehouse).sort(), ['default.db', 'victim']);
    assert.deepEqual(
      readdirSync(`${warehouse}/default.db`).filter((name) => name !== 't'),
      [],
    );
    assert.equal(readFileSync(`${warehouse}/victim`, 'utf8'), 'precious');
  };
  const attempt = (sql) =>
    lake.query(sql).catch((error) => assert.notEqual(error.kind ?? 'internal', 'internal', error));
  return { warehouse, path, attempt, assertUntouched };
}

const ENTRIES = {
  'an external path': ({ warehouse }) => ({ name: 'victim', externalPath: `file:${warehouse}/victim` }),
  'an external path through the table': ({ path }) => ({ name: 'victim', externalPath: `${path}/../../victim` }),
  'a name that climbs': () => ({ name: '../../../../victim' }),
  'an extra file that climbs': () => ({ name: 'other', extraFiles: ['../../../../victim'] }),
};

for (const [trick, fileOf] of Object.entries(ENTRIES)) {
  test(`no clean-up deletes a file that a manifest names by ${trick}`, async () => {
    for (const statements of [
      CLEAN_UPS,
      CLEAN_UPS.slice(3),
      CLEAN_UPS.slice(4),
      CLEAN_UPS.toSpliced(0, 0, CLEAN_UPS[2]),
    ]) {
      const scene = await withVictim();
      const table = await openTable(
        { store: new LocalStore(), environment: systemEnvironment },
        { path: scene.path, name: 't' },
      );
      const base = await table.snapshots.latest();
      const [bucket] = await liveBuckets(table, base);
      await commit(table, {
        kind: 'APPEND',
        base,
        files: [entryOf('add', bucket, { ...bucket.files[0], ...fileOf(scene) })],
      });
      for (const sql of ["CALL sys.create_tag('default.t', 'held')", ...statements]) await scene.attempt(sql);
      scene.assertUntouched();
    }
  });
}

test("no clean-up deletes a file that a snapshot's own members name", async () => {
  for (const member of ['baseManifestList', 'changelogManifestList', 'indexManifest', 'statistics']) {
    const { path, attempt, assertUntouched } = await withVictim();
    await attempt("INSERT INTO t VALUES (2, 'a')");
    const file = `${path}/snapshot/snapshot-1`;
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), commitIdentifier: 1, [member]: '../../../victim' }),
    );
    for (const sql of CLEAN_UPS) await attempt(sql);
    assertUntouched();
  }
});

test("neither a schema's options nor a row's values lead a write out of the table", async () => {
  for (const key of ['data-file.prefix', 'data-file.path-directory', 'partition.default-name']) {
    for (const way of ['../../../../x', '../../x/', '/../../../x', '..']) {
      const { path, attempt, assertUntouched } = await withVictim();
      const schema = JSON.parse(readFileSync(`${path}/schema/schema-0`, 'utf8'));
      writeFileSync(
        `${path}/schema/schema-0`,
        JSON.stringify({ ...schema, options: { ...schema.options, [key]: way } }),
      );
      await attempt(`INSERT INTO t VALUES (2, '${way}'), (3, CAST(NULL AS STRING))`);
      assertUntouched();
    }
  }
});
