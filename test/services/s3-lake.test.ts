import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join, relative } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { runScript, scriptsAt } from '../../scripts/conformance/run.ts';
import { paimonS3Jar } from '../../scripts/peers/maven.ts';
import { sequentialRoundTrips } from '../../scripts/s3/proxy.ts';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { chainScript, DELTA, FULL } from '../support/chain.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { needsS3, sharedS3 } from '../support/s3.ts';
import { assertNoMismatch } from '../support/scripts.ts';
import { embeddedRows, idsFound, WITH_ROW_IDS } from '../support/vectors.ts';

const CONFORMANCE = projectPath('test/conformance');

describe('a lake on S3', needsS3, () => {
  const s3 = sharedS3();
  const lakeAt = async (warehouse, warehouseOptions = s3.options) =>
    (await openLake({ warehouse, warehouseOptions })).lake;

  // Scripts that open further catalogs and paths give no options.
  before(() => {
    process.env.AWS_ENDPOINT_URL = s3.endpoint;
    process.env.AWS_ACCESS_KEY_ID = s3.options['s3.access-key'];
    process.env.AWS_SECRET_ACCESS_KEY = s3.options['s3.secret-key'];
  });

  for (const script of ['tables', 'ddl', 'history'].flatMap((folder) => scriptsAt(join(CONFORMANCE, folder)))) {
    test(relative(CONFORMANCE, script), async () =>
      assertNoMismatch(script, await runScript(script, { warehouse: s3.freshFolder() })),
    );
  }

  test('a chain table is read, folded and followed', async () => {
    const lake = await lakeAt(s3.freshFolder());
    await lake.query(`${chainScript()}
      INSERT INTO ${FULL} VALUES ('eu', '20250101', 1, 1, 1, 1, '+I'), ('eu', '20250101', 2, 1, 1, 1, '+I');
      INSERT INTO ${DELTA} VALUES ('eu', '20250102', 1, 2, 0, 0, '-D'), ('eu', '20250103', 3, 1, 1, 1, '+I')`);
    const ids = async (options = {}) => (await lake.query('SELECT id FROM t', options)).map(({ id }) => id).sort();
    assert.deepEqual(await ids(), [1, 2, 2, 2, 3]);
    await lake.query(
      "CALL sys.compact_chain_table('default.t', 'dt=20250102'); SET 'execution.runtime-mode' = 'streaming'",
    );
    assert.deepEqual(await ids({ once: true }), [2, 3]);
  });

  /** A new connection, and a way to see the requests of one statement. */
  async function watched(warehouse, delayMillis = 0) {
    const proxy = await s3.proxy({ delayMillis });
    const lake = await lakeAt(warehouse, proxy.options);
    return async (sql) => {
      proxy.requests.length = 0;
      const rows = await recordedRows(lake, sql);
      const data = proxy.requests.filter(({ method, key }) => method === 'GET' && key.includes('/bucket-'));
      const bytes = data.reduce((sum, request) => sum + request.bytes, 0);
      return { rows, bytes, trips: sequentialRoundTrips(proxy.requests) };
    };
  }

  test('a query fetches only the parts of a variant that it names', async () => {
    const warehouse = s3.freshFolder();
    const lake = await lakeAt(warehouse);
    await lake.query("CREATE TABLE t (v VARIANT) WITH ('variant.inferShreddingSchema' = 'true')");
    const fields = (n) =>
      Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`f${i}`, (n * 2654435761 * (i + 1)) % 1e9]));
    const rows = Array.from({ length: 5000 }, (_, n) => ({
      v: { ...fields(n), in: { n: n === 7 ? '7' : n, tags: [n] }, [`rare${n % 50}`]: 1 },
    }));
    for (const _ of [1, 2]) await (await lake.table('t')).write(rows);
    const query =
      "SELECT SUM(v['in']['n']), SUM(v['in']['tags'][0]), COUNT(v['rare3']), COUNT(v['in']), COUNT(v['f0']['x']) FROM t";
    const pruned = await (await watched(warehouse))(query);
    const whole = await (await watched(warehouse))(
      `${query} /*+ OPTIONS('variant.read.pushdown.enabled' = 'false') */`,
    );
    for (const { rows: found } of [pruned, whole]) assert.deepEqual(found, ['[24995000.0,24995000.0,200,10000,0]']);
    assert.ok(pruned.bytes * 3 < whole.bytes, `${pruned.bytes} of ${whole.bytes} bytes`);
  });

  test('a vector search fetches only the clusters that it scans, from several shards at once', async () => {
    const warehouse = s3.freshFolder();
    const lake = await lakeAt(warehouse);
    const rows = embeddedRows(4000, 32);
    await lake.query(
      `CREATE TABLE t (id INT, e VECTOR<FLOAT, 32>) WITH (${WITH_ROW_IDS}, 'global-index.row-count-per-shard' = '1000')`,
    );
    await (await lake.table('t')).write(rows);
    await lake.query("CALL sys.create_global_index('default.t', 'e', 'ivf-flat', options => 'distance.metric=l2')");
    const trips = [];
    for (const parallel of [1, 5]) {
      const proxy = await s3.proxy({ delayMillis: 20 });
      const table = await (await lakeAt(warehouse, proxy.options)).table('t');
      const options = { 'ivf.nprobe': 1, 'search.parallel_number': parallel };
      assert.deepEqual(await idsFound(table, rows[2500].e, { limit: 1, options }), [2500]);
      const reads = proxy.requests.filter(({ key }) => key.endsWith('.index'));
      assert.ok(reads.reduce((sum, { bytes }) => sum + bytes, 0) < (4000 * 32 * 4) / 2);
      trips.push(sequentialRoundTrips(reads));
    }
    assert.ok(trips[1] < trips[0], `${trips}`);
  });

  test('a query fetches only the blobs that it gives, and a presigned URL gives one until it expires', async () => {
    const warehouse = s3.freshFolder();
    const lake = await lakeAt(warehouse);
    const blobs = [Buffer.from('<html>'), Buffer.alloc(0), randomBytes(12_000_000), randomBytes(100_000)];
    await lake.query('CREATE TABLE t (id INT, b BLOB)');
    const table = await lake.table('t');
    await table.write(blobs.map((b, id) => ({ id, b })));
    const { rows, bytes } = await (await watched(warehouse))('SELECT b IS NULL FROM t WHERE MOD(id, 4) = 3');
    assert.deepEqual(rows, ['[false]']);
    assert.ok(bytes > 100_000 && bytes < 200_000, `${bytes} bytes`);
    const [{ b }] = await table.scan({ where: { id: 2 }, descriptors: true }).toArray();
    assert.ok(blobs[2].equals(await buffer(table.readBlob(b))));

    const urls = (validity, where = 'TRUE') =>
      `SELECT sys.descriptor_to_presigned_url('default.t', b, INTERVAL ${validity}) AS url
       FROM t /*+ OPTIONS('blob-as-descriptor' = 'true') */ WHERE ${where}`;
    const [brief] = await lake.query(urls("'1' SECOND", 'id = 0'));
    const expired = setTimeout(2100);
    const lasting = await lake.query(urls("'5' MINUTE"));
    await expired;
    const [{ now }] = await lake.query("SELECT DATE_FORMAT(CURRENT_TIMESTAMP, 'yyyy-MM-dd HH:mm:ss.SSS') AS now");
    await lake.query(`CALL sys.remove_orphan_files('default.t', '${now}')`);
    for (const [i, { url }] of lasting.entries()) {
      const reply = await fetch(url);
      assert.equal(reply.headers.get('content-type'), 'application/octet-stream');
      assert.ok(blobs[i].equals(Buffer.from(await reply.arrayBuffer())));
    }
    assert.equal((await fetch(brief.url)).status, 403);
    await assert.rejects(lake.openSession({ readOnly: true }).query(urls("'5' MINUTE")), { kind: 'forbidden' });
  });

  test('a small commit takes four round trips, and a warm point query two', async () => {
    const warehouse = s3.freshFolder();
    await (await lakeAt(warehouse)).query(`${numbers('many', 500_000)};
      CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, v STRING); INSERT INTO t SELECT n, MD5(CAST(n AS STRING)) FROM many`);
    const run = await watched(warehouse, 150);
    const first = await run('SELECT v FROM t WHERE id = 7');
    const point = await run('SELECT v FROM t WHERE id = 400000');
    assert.deepEqual(point.rows, await recordedRows(await lakeAt(warehouse), "SELECT MD5('400000')"));
    const whole = await run('SELECT MAX(v) FROM t');
    assert.ok(point.bytes > 0 && point.bytes < (first.bytes + point.bytes + whole.bytes) / 3);
    await run("INSERT INTO t VALUES (1, 'a')");
    const commit = await run("INSERT INTO t VALUES (2, 'b')");
    // On a busy machine, requests that are sent together may yet arrive one after another.
    const again = commit.trips > 4 ? await run("INSERT INTO t VALUES (3, 'c')") : commit;
    assert.deepEqual([point.trips, again.trips], [2, 4]);
  });

  for (const format of ['parquet', 'orc', 'mosaic']) {
    test(`two of fifty ${format} columns download under a tenth of the bytes, and LIMIT few files`, async () => {
      const [warehouse, columns] = [s3.freshFolder(), Array.from({ length: 50 }, (_, i) => i)];
      const lake = await lakeAt(warehouse);
      const insert = `INSERT INTO wide SELECT ${columns.map((i) => `MOD(n * n * ${2 * i + 7919}, 1000003)`)} FROM many`;
      await lake.query(`${numbers('many', 20_000)};
        CREATE TABLE wide (${columns.map((i) => `c${i} BIGINT`)}) ${withOptions({ 'file.format': format })};
        ${insert}; ${insert}; ${insert}`);
      const [{ size }] = await lake.query('SELECT SUM(file_size_in_bytes) AS size FROM `wide$files`');
      const [run, query] = [await watched(warehouse), 'SELECT SUM(c7), MAX(c31) FROM wide'];
      assert.equal((await run('EXPLAIN SELECT * FROM wide')).bytes, 0);
      const { rows, bytes } = await run(query);
      assert.deepEqual(rows, await recordedRows(lake, query));
      assert.ok(bytes > 0 && bytes < Number(size) / 10, `${bytes} of ${size} bytes`);
      assert.ok((await run('SELECT * FROM wide LIMIT 5')).bytes < Number(size) / 3);
    });
  }

  test('a job with state resumes in a process that has nothing but the bucket', async () => {
    const warehouse = s3.freshFolder();
    await (await lakeAt(warehouse)).query(
      'CREATE TABLE events (k INT); CREATE TABLE counts (k INT PRIMARY KEY NOT ENFORCED, n BIGINT)',
    );
    for (let round = 1; round <= 3; round++) {
      const lake = await lakeAt(warehouse);
      await lake.query('INSERT INTO events VALUES (1), (2), (2)');
      const job = 'INSERT INTO counts SELECT k, COUNT(*) FROM events GROUP BY k';
      await lake.query(`SET 'execution.runtime-mode' = 'streaming'; ${job}; RESET`, { once: true });
      assert.deepEqual(await recordedRows(lake, 'SELECT * FROM counts ORDER BY k'), [
        `[1,${round}]`,
        `[2,${2 * round}]`,
      ]);
    }
  });

  test('writers in several connections lose no commit', async () => {
    const warehouse = s3.freshFolder();
    const lakes = await Promise.all([1, 2, 3].map(() => lakeAt(warehouse)));
    await lakes[0].query(`CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, n INT)
      WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum')`);
    await Promise.all(lakes.map((lake) => lake.query('INSERT INTO t VALUES (1, 1);'.repeat(3))));
    assert.deepEqual(await recordedRows(lakes[1], 'SELECT * FROM t'), ['[1,9]']);
  });

  test('Java reads what Lochan wrote and renamed, and Lochan parts of what Java wrote', needsJava, async () => {
    const warehouse = s3.freshFolder();
    await (await lakeAt(warehouse)).query(`CREATE TABLE draft (k INT PRIMARY KEY NOT ENFORCED, v STRING);
      INSERT INTO draft VALUES (1, 'a'), (2, 'b'); ALTER TABLE draft RENAME TO ours`);
    process.env.EXTRA_CLASSPATH = await paimonS3Jar();
    const layout = { 'file.block-size': '64 kb', 'parquet.bloom.filter.enabled': 'true' };
    const steps = await runOnJava(scratchFolder(), [
      `CREATE CATALOG remote ${withOptions({ type: 'paimon', warehouse, ...s3.options })}`,
      'USE CATALOG remote',
      numbers('many', 30_000),
      `CREATE TABLE theirs (id BIGINT, pair ROW<a INT, b STRING>, v STRING) ${withOptions(layout)}`,
      "INSERT INTO theirs SELECT n, ROW(1, 'x'), MD5(CAST(n AS STRING)) FROM many",
      "INSERT INTO ours VALUES (2, 'c')",
      'SELECT * FROM ours ORDER BY k',
    ]);
    assert.deepEqual(
      steps.filter(({ answer }) => answer.kind === 'failure'),
      [],
    );
    assert.deepEqual(steps.at(-1).answer.rows, ['[1,"a"]', '[2,"c"]']);
    const run = await watched(warehouse);
    assert.deepEqual((await run('SELECT * FROM ours ORDER BY k')).rows, steps.at(-1).answer.rows);
    const point = await run("SELECT pair, v = MD5('20000') FROM theirs WHERE id = 20000");
    const search = await run("SELECT id FROM theirs WHERE v = MD5('123')");
    assert.deepEqual([point.rows, search.rows], [['[[1,"x"],true]'], ['[123]']]);
    assert.ok(point.bytes < search.bytes / 2, `${point.bytes} and ${search.bytes} bytes`);
  });
});
