// Tables on an object store come, go and move by many requests, and their process may die after any of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { numbers } from '../../scripts/statements.ts';
import { LochanError } from '../../src/types/errors.ts';
import { objectLakes } from '../support/object-lake.ts';
import { BUCKET, Objects } from '../support/object-store.ts';

const lakeOn = objectLakes();
const WRITES = /^(createIfAbsent|replace|write|copy|delete|deleteTree|makeFolder)$/;

async function prepared() {
  const objects = new Objects();
  await lakeOn(objects).query(`
    CREATE DATABASE other;
    CREATE TABLE a (k INT PRIMARY KEY NOT ENFORCED);
    INSERT INTO a VALUES (1);
    CALL sys.create_tag('default.a', 'first');
    CALL sys.create_branch('default.a', 'side', 'first');
    ALTER TABLE a ADD v INT;
    INSERT INTO a VALUES (2, 2)`);
  return objects;
}

/** The keys, or undefined if there is no such table. */
const keysOf = (lake, table) =>
  lake.query(`SELECT k FROM ${table} ORDER BY k`).then(
    (rows) => rows.map(({ k }) => k),
    (error) => assert.match(error.message, /does not exist/),
  );

/** Runs the statement in processes that die after 0, 1, 2, … writes, and lets `check` look at what each has left. */
async function dyingAtEachWrite(sql, check) {
  const original = await prepared();
  for (let allowed = 0; ; allowed++) {
    const objects = original.copy();
    let writes = 0;
    const mortal = lakeOn(objects, (method) => {
      if (WRITES.test(method)) writes++;
      if (writes > allowed) throw new LochanError('unavailable', 'dead');
    });
    await mortal.query(sql).catch((error) => assert.match(error.message, /dead/));
    const lake = lakeOn(objects);
    await check(lake, writes <= allowed, objects).catch((error) =>
      assert.fail(`after ${allowed} writes: ${error.stack}`),
    );
    await lake.query('SHOW TABLES; SHOW TABLES IN other');
    assert.deepEqual(
      [...objects.files.keys()].filter((path) => path.includes('.claim-')),
      [],
    );
    if (writes <= allowed) return assert.ok(allowed > 3);
  }
}

for (const target of ['b', 'other.b']) {
  test(`an interrupted rename to ${target} leaves the table whole and writable under one name`, () =>
    dyingAtEachWrite(`ALTER TABLE a RENAME TO ${target}`, async (lake, hasEnded, objects) => {
      const [old, moved] = [await keysOf(lake, 'a'), await keysOf(lake, target)];
      assert.deepEqual([old, moved].filter(Boolean), [[1, 2]]);
      assert.ok(moved || !hasEnded);
      const [name, free] = moved ? [target, 'a'] : ['a', target];
      await lake.query(`INSERT INTO ${name} VALUES (3, 3); CREATE TABLE ${free} (k INT)`);
      assert.deepEqual([await keysOf(lake, name), await keysOf(lake, free)], [[1, 2, 3], []]);
      assert.deepEqual(await keysOf(lake, name.replace(/\w+$/, '`$&$$branch_side`')), [1]);
      const folder = `.db/${free.at(-1)}/`;
      assert.equal([...objects.files.keys()].filter((path) => path.includes(folder)).length, 1);
    }));
}

test('an interrupted drop leaves the whole table or none, and its name can be used again', () =>
  dyingAtEachWrite('DROP TABLE a', async (lake, hasEnded) => {
    const keys = await keysOf(lake, 'a');
    if (keys) assert.deepEqual([keys, hasEnded], [[1, 2], false]);
    await lake.query('CREATE TABLE IF NOT EXISTS a (k INT)');
    assert.deepEqual(await keysOf(lake, 'a'), keys ?? []);
  }));

test('an interrupted replacement leaves the old table or the new', () =>
  dyingAtEachWrite('REPLACE TABLE a AS SELECT k + 10 AS k FROM a', async (lake, hasEnded) => {
    const keys = await keysOf(lake, 'a');
    assert.deepEqual(keys, hasEnded || keys[0] > 10 ? [11, 12] : [1, 2]);
  }));

test('a commit during a rename moves with the table, or is refused', async () => {
  const original = await prepared();
  const outcomes = new Set();
  for (let moment = 1; ; moment++) {
    const objects = original.copy();
    let [writes, insert] = [0, undefined];
    // It has opened the table before the rename began.
    const opened = deferred();
    const go = deferred();
    const writer = lakeOn(objects, async (method) => {
      if (!WRITES.test(method)) return;
      opened.resolve();
      await go.promise;
    });
    const inserting = writer.query('INSERT INTO a VALUES (3, 3)').then(
      () => 'committed',
      (error) => assert.match(error.message, /being renamed|dropped or replaced/) ?? 'refused',
    );
    await opened.promise;
    await lakeOn(objects, async (method) => {
      if (!WRITES.test(method) || ++writes !== moment) return;
      go.resolve();
      insert = await inserting;
    }).query('ALTER TABLE a RENAME TO b');
    go.resolve();
    outcomes.add(await inserting);
    assert.deepEqual(await keysOf(lakeOn(objects), 'b'), (await inserting) === 'committed' ? [1, 2, 3] : [1, 2]);
    if (!insert) break;
  }
  assert.deepEqual([...outcomes], ['committed', 'refused']);
});

const isSnapshot = (method, path) => method === 'createIfAbsent' && path.includes('/a/snapshot/');

test('a commit that a rename has taken along is not called refused', async () => {
  const objects = await prepared();
  const [halfDeleted, told] = [deferred(), deferred()];
  let renaming: Promise<unknown> | undefined;
  const writer = lakeOn(objects, async (method, path) => {
    if (renaming) return halfDeleted.promise;
    if (!isSnapshot(method, path)) return;
    renaming = lakeOn(objects, async (method, path) => {
      if (method !== 'deleteTree' || !path.endsWith('/a')) return;
      halfDeleted.resolve();
      await told.promise;
    }).query('ALTER TABLE a RENAME TO b');
  });
  await assert.rejects(writer.query('INSERT INTO a VALUES (3, 3)').finally(told.resolve), /may or may not/);
  await renaming;
  assert.deepEqual(await keysOf(lakeOn(objects), 'b'), [1, 2, 3]);
});

test('a snapshot that arrives after its writer has given up finds its files', async () => {
  const objects = await prepared();
  const store = objects.store();
  const { createIfAbsent } = store.remote;
  let arrive: (() => Promise<unknown>) | undefined;
  store.remote.createIfAbsent = async (path, bytes) => {
    if (arrive) return arrive().then(() => 'taken');
    arrive = () => createIfAbsent(path, bytes);
    return 'unknown';
  };
  await assert.rejects(lakeOn({ store: () => store }).query('INSERT INTO a VALUES (3, 3)'), /may or may not/);
  await arrive();
  assert.deepEqual(await keysOf(lakeOn(objects), 'a'), [1, 2, 3]);
});

test('orphan files are deleted, and not only counted', async () => {
  const objects = await prepared();
  const before = [...objects.files.keys()];
  for (const name of ['bucket-0/data-lost.parquet', 'manifest/manifest-lost', '.staging-1/part'])
    objects.files.set(`${BUCKET}/lake/default.db/a/${name}`, { bytes: Buffer.from('x'), modified: 0 });
  await lakeOn(objects).query("CALL sys.remove_orphan_files('default.a')");
  assert.deepEqual([...objects.files.keys()], before);
});

test('no statement waits for a request of its own for each file, snapshot or tag', async () => {
  const [objects, count] = [new Objects(), 100];
  const history = Array.from(
    { length: count },
    (_, i) => `INSERT INTO old VALUES (${i}); CALL sys.create_tag('default.old', 't${i}')`,
  );
  await lakeOn(objects).query(`${numbers('many', count)};
    CREATE TABLE wide (p BIGINT, v INT) PARTITIONED BY (p) WITH ('file.format' = 'orc');
    INSERT INTO wide SELECT n, 1 FROM many;
    CREATE TABLE old (k INT) WITH ('write-only' = 'true'); ${history.join(';')}`);
  const statements = [
    'SELECT SUM(v) FROM wide',
    "CALL sys.remove_orphan_files('default.wide')",
    "CALL sys.remove_unexisting_files('default.wide')",
    'SELECT * FROM `old$snapshots`',
    'SELECT * FROM `old$tags`',
    `SELECT * FROM old /*+ OPTIONS('incremental-between' = '1,${count}') */`,
    "SET 'execution.runtime-mode' = 'streaming'; SELECT * FROM old /*+ OPTIONS('scan.snapshot-id' = '1') */",
    "CALL sys.remove_orphan_files('default.old')",
  ];
  for (const sql of statements) {
    // Requests are answered in waves, so those that wait for each other fall into different ones.
    let [waves, wave] = [0, undefined];
    await lakeOn(objects, () => {
      wave ??= setTimeout(2).then(() => {
        [waves, wave] = [waves + 1, undefined];
      });
      return wave;
    }).query(sql, { once: true });
    assert.ok(waves < count, `${waves} round trips for ${sql}`);
  }
});

function deferred() {
  let resolve = () => undefined;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}
