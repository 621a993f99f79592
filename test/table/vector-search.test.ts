import assert from 'node:assert/strict';
import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { embeddings, recallOf } from '../../scripts/embeddings.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { assertScript, openLake } from '../support/lake.ts';
import { embeddedRows, idsFound, nearestIds, WITH_ROW_IDS } from '../support/vectors.ts';

const DELETES = `${WITH_ROW_IDS}, 'deletion-vectors.enabled' = 'true'`;
const index = (type = 'ivf-flat', options = 'distance.metric=l2') =>
  `CALL sys.create_global_index('default.t', 'e', '${type}', options => '${options}')`;
const [query] = embeddings(1, 8, 9);

async function tableOf(rows, options = DELETES, columns = 'id INT, e VECTOR<FLOAT, 8>') {
  const opened = await openLake();
  await opened.lake.query(`CREATE TABLE t (${columns}) ${options && `WITH (${options})`}`);
  const table = await opened.lake.table('t');
  await table.write(rows);
  return { ...opened, table, indexFolder: join(opened.warehouse, 'default.db/t/index') };
}

async function coverage(lake, column = 'e') {
  const [{ result }] = await lake.query(`EXPLAIN SELECT id FROM VECTOR_SEARCH('t', '${column}', ARRAY[0], 1)`);
  return /nearest 1 by (.*)/.exec(result)[1];
}

test('a VECTOR takes only values of its dimension, and keeps it', async () => {
  const { lake } = await openLake();
  await assertScript(
    lake,
    `CREATE TABLE t (id INT, e VECTOR<FLOAT, 2>, f ARRAY<INT> COMMENT '__VECTOR_FIELD;3; counts');
    INSERT INTO t VALUES (1, ARRAY[5e-1, 1], ARRAY[1, 2, 3]), (2, NULL, NULL);
    ALTER TABLE t ADD g VECTOR<DOUBLE, 1>;
    SELECT * FROM t;
    --: INT, ARRAY<FLOAT>, ARRAY<INT>, ARRAY<DOUBLE>
    --> [1,[0.5,1.0],[1,2,3],null]
    --> [2,null,null,null]`,
  );
  assert.match((await lake.query('SHOW CREATE TABLE t'))[0].result, /`f` VECTOR<INT, 3> COMMENT 'counts'/);
  for (const [sql, message] of [
    [
      'INSERT INTO t (e) VALUES (ARRAY[1, 2, 3])',
      /column 'e' of table default.t takes vectors of 2 elements, but a row has 3/,
    ],
    ['INSERT INTO t (e) VALUES (ARRAY[1, NULL])', /takes no NULL inside a vector/],
    ['UPDATE t SET e = ARRAY[1]', /takes vectors of 2 elements, but a row has 1/],
    ['ALTER TABLE t MODIFY e VECTOR<FLOAT, 3>', /cannot change from VECTOR<FLOAT, 2> to VECTOR<FLOAT, 3>/],
    ['ALTER TABLE t MODIFY e ARRAY<FLOAT>', /cannot change/],
    ['CREATE TABLE u (e VECTOR<STRING, 2>)', /but not STRING/],
    ['CREATE TABLE u (e VECTOR<FLOAT, 0>)', /dimension must be from 1/],
    ['CREATE TABLE u (e ARRAY<VECTOR<FLOAT, 2>>)', /VECTOR inside another type/],
    ["CREATE TABLE u (e INT COMMENT '__VECTOR_FIELD;2')", /must be an ARRAY/],
    ['CREATE TABLE u (e VECTOR<FLOAT, 2> PRIMARY KEY NOT ENFORCED)', /primary key cannot hold 'e'/],
    ['SELECT CAST(ARRAY[1, 2, 3] AS VECTOR<FLOAT, 2>)', /only a table's column/],
  ]) {
    await assert.rejects(lake.query(sql), message, sql);
  }
  await assert.rejects(
    (await lake.table('t')).write([{ e: new Float32Array(3) }]),
    /row 1, column 'e'.* an array of 2 elements/,
  );
  assert.deepEqual(await lake.query('SELECT COUNT(*) AS n FROM t'), [{ n: 2n }]);
});

test("options that only end like an index's stay the user's own", async () => {
  const { table } = await tableOf([{ id: 1 }], "'connector' = 'paimon', 'app.m' = 'x', 'team.nlist' = 'x'");
  assert.equal((await table.scan().toArray()).length, 1);
});

test('an UPDATE checks vectors with data evolution too', async () => {
  const { lake } = await tableOf(embeddedRows(3, 8));
  await assert.rejects(lake.query('UPDATE t SET e = ARRAY[1]'), /takes vectors of 8 elements, but a row has 1/);
});

test('every kind of table gives the same rows and scores, under every metric', async () => {
  const odd = [null, new Array(8).fill(Number.NaN), new Array(8).fill(Number.POSITIVE_INFINITY)].map((e, i) => ({
    id: -1 - i,
    e,
  }));
  const rows = [...embeddedRows(60, 8), { id: 60, e: new Float32Array(8) }];
  const tables = [
    await tableOf([...rows, ...odd], '', 'id INT PRIMARY KEY NOT ENFORCED, e ARRAY<DOUBLE>'),
    await tableOf([...rows, ...odd]),
    await tableOf([...rows, ...odd], `${WITH_ROW_IDS}, 'vector.file.format' = 'parquet'`),
  ];
  await tables[2].lake.query(index('ivf-flat', 'ivf-flat.distance.metric=cosine'));
  for (const metric of ['l2', 'inner_product', 'cosine']) {
    const request = { column: 'e', vector: query, limit: 100, columns: ['id'], options: { 'distance.metric': metric } };
    const answers = await Promise.all(tables.map(({ table }) => table.search(request)));
    for (const found of answers) {
      assert.deepEqual(
        found.map(({ row }) => row.id),
        nearestIds(rows, query, 100, metric),
        metric,
      );
      assert.ok(
        found.every(({ score }, i) => Math.abs(score - answers[0][i].score) < 1e-4),
        metric,
      );
    }
  }
});

test('a search follows random writes, deletes, updates, compactions and builds', async () => {
  for (const seed of [1, 2]) {
    const { lake } = await openLake();
    await lake.query(`CREATE TABLE t (id INT, part INT, e VECTOR<FLOAT, 8>) PARTITIONED BY (part)
      WITH (${DELETES}, 'global-index.row-count-per-shard' = '40' ${seed === 2 ? ", 'vector.file.format' = 'parquet'" : ''})`);
    const table = await lake.table('t');
    let [rows, next] = [[], 0];
    const fresh = (n, part) => {
      next += 100;
      return embeddedRows(n + 10, 8, next, next).map((row) => ({ ...row, part }));
    };
    const steps = {
      async write(n) {
        const added = fresh(n, Number(n % 3 === 0));
        rows.push(...added);
        await table.write(added);
      },
      async delete(n) {
        rows = rows.filter(({ id }) => id % 7 !== n % 7);
        await lake.query(`DELETE FROM t WHERE MOD(id, 7) = ${n % 7}`);
      },
      async update(n) {
        const [{ e }] = fresh(0, 0);
        const row = rows[n % rows.length];
        row.e = e;
        await lake.query('UPDATE t SET e = ? WHERE id = ?', { parameters: [e, row.id] });
      },
      async overwrite(n) {
        const added = fresh(n, 1);
        rows = [...rows.filter(({ part }) => part !== 1), ...added];
        await table.overwrite(added);
      },
      compact: () => lake.query("CALL sys.compact('default.t')"),
      build: () => lake.query(index()),
    };
    const names = fc.constantFrom(...Object.keys(steps), 'write', 'build');
    for (const [name, n] of [
      ['write', 50],
      ['build'],
      ...fc.sample(fc.tuple(names, fc.nat(60)), { seed, numRuns: 16 }),
    ]) {
      await steps[name](n);
      assert.deepEqual(await idsFound(table, query, { limit: 1000 }), nearestIds(rows, query, 1000), `${seed} ${name}`);
      const chosen = rows.filter(({ id, part }) => id % 3 === 0 && part === 0);
      const filtered = await idsFound(table, query, {
        where: 'MOD(id, 3) = 0 AND part = 0',
        limit: 4,
        options: { 'ivf.refine_factor': 2 },
      });
      assert.deepEqual(filtered, nearestIds(chosen, query, 4), `${seed} ${name}`);
    }
    await steps.build();
    assert.match(await coverage(lake), /rows without an index: 0$/);
  }
});

test('refining raises recall, and gives exact scores', async () => {
  const rows = embeddedRows(3000, 8);
  const { lake, table } = await tableOf(rows);
  await lake.query(index('ivf-pq', 'ivf-pq.distance.metric=l2,ivf-pq.pq.m=2'));
  const queries = [...embeddings(15, 8, 2)];
  const exact = queries.map((vector) => nearestIds(rows, vector, 10));
  const recall = async (options) =>
    recallOf(await Promise.all(queries.map((vector) => idsFound(table, vector, { options }))), exact);
  const [plain, twice, tenfold] = [
    await recall({}),
    await recall({ refine_factor: 2 }),
    await recall({ 'ivf.refine_factor': 10 }),
  ];
  assert.ok(plain < twice && twice < tenfold && tenfold > 0.98, `${plain}, ${twice}, ${tenfold}`);
  assert.ok((await recall({ 'ivf.refine_factor': 10, 'ivf.nprobe': 1 })) < 0.9);
  assert.equal(await recall({ 'global-index.enabled': false }), 1);
  const [best] = await table.search({ column: 'e', vector: rows[7].e, options: { 'ivf.refine_factor': 5 } });
  assert.deepEqual([best.row.id, best.score], [7, 1]);
});

test('a build extends the index, and older snapshots keep theirs until they expire', async () => {
  const { lake, table, indexFolder } = await tableOf(
    embeddedRows(100, 8),
    `${WITH_ROW_IDS}, 'global-index.row-count-per-shard' = '50'`,
  );
  await lake.query(index());
  await table.write([{ id: 100, e: query }]);
  assert.equal(await coverage(lake), 'l2, ivf-flat shards: 2, rows without an index: 1');
  assert.deepEqual(await idsFound(table, query, { limit: 1 }), [100]);
  assert.ok(!(await idsFound(table, query, { options: { 'vector-index.search-mode': 'fast' } })).includes(100));
  assert.ok(!(await idsFound(table, query, { at: 2 })).includes(100));
  await lake.query(index());
  await table.write(embeddedRows(5, 8, 3, 101));
  await lake.query(`${index()}; CALL sys.compact('default.t')`);
  assert.equal(await coverage(lake), 'l2, ivf-flat shards: 3, rows without an index: 0');
  assert.equal(readdirSync(indexFolder).length, 4);
  const cleanUp = `CALL sys.expire_snapshots('default.t', retain_max => 1, retain_min => 1)`;
  await lake.query(cleanUp);
  assert.equal(readdirSync(indexFolder).length, 3);
  assert.deepEqual(await idsFound(table, query, { limit: 1 }), [100]);
  await lake.query(`CALL sys.drop_global_index('default.t', 'e', 'ivf-flat', dry_run => TRUE); ${cleanUp}`);
  assert.equal(readdirSync(indexFolder).length, 3);
  await lake.query(`CALL sys.drop_global_index('default.t', 'e', 'ivf-flat'); ${cleanUp}`);
  assert.deepEqual(readdirSync(indexFolder), []);
});

test('an index and its metric follow their column', async () => {
  const { lake } = await tableOf(embeddedRows(30, 8));
  await lake.query(`${index('ivf-sq', '')}; ALTER TABLE t RENAME e TO f`);
  assert.equal(await coverage(lake, 'f'), 'inner_product, ivf-sq shards: 1, rows without an index: 0');
  const update = (hint) => lake.query(`UPDATE t ${hint} SET f = ? WHERE id = 1`, { parameters: [query] });
  await assert.rejects(
    update("/*+ OPTIONS('global-index.column-update-action' = 'THROW_ERROR') */"),
    /changes an indexed column/,
  );
  await lake.query('UPDATE t SET id = id + 0');
  assert.match(await coverage(lake, 'f'), /shards: 1/);
  await update('');
  assert.equal(await coverage(lake, 'f'), 'inner_product, rows without an index: 30');
  await lake.query(
    "CALL sys.create_global_index('default.t', 'f', 'ivf-flat'); ALTER TABLE t DROP f; INSERT INTO t VALUES (1)",
  );
  assert.deepEqual(await lake.query('SELECT * FROM `t$table_indexes`'), []);
});

test('an index goes when its vectors are converted to another type', async () => {
  const rows = [0.9, 0.4, 2].map((x, id) => ({ id, e: [x] }));
  const { lake } = await tableOf(rows, DELETES, 'id INT, e VECTOR<FLOAT, 1>');
  await lake.query(`${index()}; ALTER TABLE t MODIFY e VECTOR<INT, 1>; UPDATE t SET id = id + 10;
    CALL sys.compact('default.t'); ALTER TABLE t MODIFY e VECTOR<FLOAT, 1>`);
  const found = await lake.query("SELECT e, __paimon_search_score AS score FROM VECTOR_SEARCH('t', 'e', ARRAY[1], 1)");
  assert.deepEqual([[...found[0].e], found[0].score], [[0], 0.5]);
});

test('a build commits beside appends, but not beside an update of its column or another build', async (t) => {
  const { lake, warehouse, table } = await tableOf(embeddedRows(50, 8));
  const { lake: other } = await openLake({ warehouse });
  const buildDuring = async (sql, ...parameters) => {
    const { adopt } = LocalStore.prototype;
    const mock = t.mock.method(LocalStore.prototype, 'adopt', async function (files) {
      mock.mock.restore();
      await other.query(sql, { parameters });
      return adopt.call(this, files);
    });
    await lake.query(index());
  };
  await assert.rejects(buildDuring('UPDATE t SET e = ? WHERE id = 3', query), { kind: 'conflict' });
  await buildDuring('INSERT INTO t VALUES (50, NULL)');
  assert.deepEqual(await idsFound(table, query, { limit: 1 }), [3]);
  assert.equal(await coverage(lake), 'l2, ivf-flat shards: 1, rows without an index: 1');
  await assert.rejects(buildDuring(index()), { kind: 'conflict' });
});

test('mistakes are named, and commit nothing', async () => {
  const { lake, table } = await tableOf(embeddedRows(20, 8), DELETES, 'id INT, e ARRAY<FLOAT>');
  await lake.query('CREATE TABLE plain AS SELECT * FROM t; CREATE VIEW v AS SELECT * FROM t');
  const search = (args) => `SELECT * FROM VECTOR_SEARCH(${args})`;
  const refusals = async (cases) => {
    for (const [sql, message] of cases) await assert.rejects(lake.query(sql), message, sql);
  };
  await refusals([
    [index('ivf-falt'), /no index type 'ivf-falt'; did you mean 'ivf-flat'/],
    [index('ivf-rq'), /building a 'ivf-rq' index/],
    [index('ivf-pq', 'ivf-pq.pq.m=3'), /must divide the dimension 8/],
    [index('ivf-pq', 'ivf-pq.nlst=3'), /option 'ivf-pq.nlst'; did you mean 'ivf-pq.nlist'/],
    [index('ivf-pq', 'nlist=3'), /has no option 'nlist'/],
    [index('ivf-pq', 'ivf-pq.pq.use-opq=true'), /use-opq/],
    [index('ivf-sq', 'ivf-sq.distance.metric=l1'), /must be one of l2, inner_product, cosine/],
    ["CALL sys.create_global_index('default.t', 'id', 'ivf-flat')", /column 'id' of table default.t is INT/],
    ["CALL sys.create_global_index('default.plain', 'e', 'ivf-flat')", /'data-evolution.enabled'/],
    [search("'t', 'e', ARRAY[1], 1"), /has a vector of 8 elements, where 1 are needed/],
    [search("'plain', 'e', ARRAY[1], 1"), /has a vector of 8 elements, where 1 are needed/],
  ]);
  assert.deepEqual(await lake.query('SELECT COUNT(*) AS n FROM `t$snapshots`'), [{ n: 1n }]);
  await lake.query(index());
  await refusals([
    [index('ivf-sq'), /has an index of the type 'ivf-flat'/],
    [index('ivf-flat', 'ivf-flat.metric=cosine'), /has an index with the metric l2/],
    [search("'t', 'e', ARRAY[1, 2], 1"), /the query vector has 2 elements, but column 'e' of table default.t needs 8/],
    [search("'t', 'e', ARRAY[1, 2, 3, 4, 5, 6, 7, NULL], 1"), /only finite numbers/],
    [search("'t', 'e', 'near', 1"), /must be an ARRAY of numbers/],
    [search("'t', 'id', ARRAY[1], 1"), /not a VECTOR or an ARRAY of numbers/],
    [search("'t', 'ee', ARRAY[1], 1"), /'ee'/],
    [search("'v', 'e', ARRAY[1], 1"), /needs a Paimon table/],
    [search("'t', 'e', ARRAY[1], 0"), /top_k must be from 1 to 10000/],
    [search("'t', 'e', ARRAY[1], 1, MAP['incremental-between', '1,2']"), /changes between snapshots/],
    [search("'t', 'e', ARRAY[1]"), /VECTOR_SEARCH takes/],
    [search("'t', 'e', ARRAY[1], 1, 'ivf.nprob=2'"), /did you mean 'ivf.nprobe'/],
    ["CALL sys.vector_search('default.t', 'e', '1,x', 1)", /'x' is no number/],
  ]);
  await table.write([{ id: 20, e: [1] }]);
  await refusals([[index(), /a vector of 1 elements, where 8 are needed, in the row with the _ROW_ID 20/]]);
});

test('a lost or cut index file is reported, and the index can be dropped', async () => {
  const { lake, warehouse, indexFolder } = await tableOf(embeddedRows(20, 8));
  await lake.query(index());
  const path = join(indexFolder, readdirSync(indexFolder)[0]);
  const search = async () => idsFound(await (await openLake({ warehouse })).lake.table('t'), query);
  truncateSync(path, 200);
  await assert.rejects(search(), { kind: 'corrupt', message: /it has 200 bytes.*drop_global_index/ });
  const { value: checkup } = await lake.doctor().next();
  const finding = checkup.findings.find(({ check }) => check === 'indexes');
  assert.match(finding.message, /has 200 bytes/);
  rmSync(path);
  await assert.rejects(search(), { kind: 'corrupt', message: /is missing/ });
  await lake.query(finding.sql);
  assert.equal((await search()).length, 10);
});
