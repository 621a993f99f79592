import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chainScript, DELTA, FULL } from '../support/chain.ts';
import { assertScript, openLake, recordedRows } from '../support/lake.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';

/** Each row as `dt id version v`, or with an `op` after those. */
const insert = (branch, ...rows) => {
  const values = rows.map((row) => {
    const [dt, id, version, v, op = '+I'] = row.split(' ');
    return `('eu', '${dt}', ${id}, ${version}, ${v}, 0, '${op}')`;
  });
  return `INSERT INTO ${branch} VALUES ${values.join(', ')};`;
};

const everywhere = (change) => ['t', FULL, DELTA].map((name) => `ALTER TABLE ${name} ${change};`).join('\n');

const HISTORY =
  insert(FULL, '20250101 9 1 90', '20250102 1 1 10', '20250102 2 1 20', '20250102 3 1 30') +
  insert(DELTA, '20250102 8 1 80', '20250103 1 2 11', '20250103 2 2 0 -D', '20250104 4 1 40');

const MERGING = "/*+ OPTIONS('chain-table.streaming.merge-snapshot' = 'true') */";

test('a definition that cannot form a chain is refused by name', async () => {
  const { lake } = await openLake();
  const formatter = (pattern) => ({ 'partition.timestamp-formatter': pattern });
  for (const [options, message, shape] of [
    [{}, /needs a primary key/, { key: '' }],
    [{ bucket: undefined }, /needs fixed buckets: set 'bucket'/],
    [{ 'bucket-key': undefined }, /needs a 'bucket-key'/],
    [{ 'sequence.field': undefined }, /needs a 'sequence.field'/],
    [{ 'merge-engine': 'first-row' }, /cannot have 'merge-engine' = 'first-row'/],
    [{ 'merge-engine': 'aggregation' }, /cannot have 'merge-engine' = 'aggregation'/],
    [{ 'merge-engine': 'partial-update', 'deletion-vectors.enabled': 'true' }, /'deletion-vectors.enabled' only with/],
    [{ 'changelog-producer': 'lookup' }, /cannot have 'changelog-producer' = 'lookup'/],
    [{ 'changelog-producer': 'full-compaction' }, /cannot have 'changelog-producer' = 'full-compaction'/],
    [{ 'chain-table.chain-partition-keys': 'region' }, /needs the last of its partition columns/],
    [{ 'chain-table.chain-partition-keys': undefined }, /needs '\$region' in its 'partition.timestamp-pattern'/],
    [{ 'partition.timestamp-pattern': undefined }, /needs a 'partition.timestamp-pattern'/],
    [{ 'scan.fallback-delta-branch': 'snapshot' }, /needs two branches/],
    [{ 'partition.expiration-strategy': 'update-time' }, /expires partitions by their values/],
    [formatter(undefined), /needs a 'partition.timestamp-formatter'/],
    [formatter('yyyyMM'), /needs a full date/],
    [formatter('yyyyMMdd hh'), /only the fields y u M L d D H k m s .* not 'h'/],
    [formatter('yyyyMMddHHmmssSSS'), /finer than a second/],
  ]) {
    await assert.rejects(lake.query(chainScript(options, shape)), { kind: 'invalid', message }, `${message}`);
  }
});

test('what a chain table cannot answer is refused by name', async () => {
  const { lake, streaming } = await openStreamingLake();
  await lake.query(`${chainScript()} ${HISTORY}
    CREATE TABLE probes (k INT, d STRING, arrived AS PROCTIME()); INSERT INTO probes VALUES (1, '20250103')`);
  const refused = (on, sql, message) =>
    assert.rejects(on.query(sql, { once: on === streaming }), { kind: 'invalid', message }, `${message}`);
  const hint = (key, value) => `/*+ OPTIONS('${key}' = '${value}') */`;
  const lookup = (hinted, more = '') =>
    `SELECT v FROM probes JOIN t ${hinted} FOR SYSTEM_TIME AS OF arrived ON k = id ${more}`;
  for (const [key, value, message] of [
    ['scan.mode', 'latest', /a start position \('scan.mode'\)/],
    ['scan.snapshot-id', '1', /a start position \('scan.snapshot-id'\)/],
    ['scan.timestamp-millis', '1', /a start position \('scan.timestamp-millis'\)/],
    ['consumer-id', 'me', /'consumer-id'/],
    ['scan.partitions', 'dt=20250103', /a partition filter \('scan.partitions'\)/],
    ['scan.partitions', 'max_pt()', /a partition filter \('scan.partitions'\)/],
  ]) {
    await refused(streaming, `SELECT * FROM t ${hint(key, value)}`, message);
    await refused(streaming, lookup(hint(key, value)), message);
  }
  await refused(streaming, "SELECT * FROM t WHERE dt = '20250103' AND v > 0", /a partition filter \(on 'dt'\)/);
  await refused(streaming, lookup('', 'AND d = dt'), /lookup key cannot hold the partition column 'dt'/);
  await refused(streaming, 'SELECT * FROM `t$audit_log`', /a stream of a system table cannot be used/);
  await refused(lake, `SELECT * FROM t ${hint('scan.snapshot-id', '1')}`, /time travel cannot be used/);
  await refused(lake, `SELECT * FROM t ${hint('incremental-between', '0,1')}`, /an incremental read cannot be used/);
  await refused(lake, 'DELETE FROM t WHERE id = 1', /DELETE cannot be used .* use it on \$branch_delta/);
  await refused(lake, 'UPDATE t SET v = 1', /UPDATE cannot be used/);
  await refused(lake, 'CREATE TABLE u LIKE t; SELECT * FROM u', /has no branch .*create_branch\('default.u', '/);
  await refused(lake, 'TRUNCATE TABLE t', /dropping partitions cannot be used/);
  await refused(lake, `TRUNCATE TABLE ${FULL}`, /cannot lose its full partition/);
  await refused(lake, "CALL sys.delete_branch('default.t', 'delta')", /reset 'scan.fallback-delta-branch' first/);
  await refused(lake, "CALL sys.compact_chain_table('default.probes', 'k=1')", /no (chain table|partition column)/);
  await refused(lake, "CALL sys.compact_chain_table('default.t', 'dt=20250103;dt=20250104')", /takes one partition/);

  await refused(lake, insert(DELTA, '20250105 1 1 1', 'soon 1 1 1'), /dt=soon in branch delta .* nothing was written/);
  await lake.query(insert(`${FULL} ${hint('partition.timestamp-formatter', 'yyyy-MM-dd')}`, '2025-01-03 1 1 1'));
  await refused(
    lake,
    "SELECT * FROM t WHERE dt = '20250104'",
    /dt=2025-01-03 in branch snapshot .* no time of the form 'yyyyMMdd'/,
  );
  await lake.query(`ALTER TABLE ${FULL} DROP PARTITION (region = 'eu', dt = '2025-01-03');
    CALL sys.compact_chain_table('default.t', 'dt="20250104"')`);
  assert.deepEqual(await recordedRows(lake, `SELECT COUNT(*) FROM ${FULL} WHERE dt >= '20250104'`), ['[3]']);
  await lake.query(`ALTER TABLE ${DELTA} ADD extra INT`);
  await refused(lake, 'SELECT * FROM t', /branches main and delta .* have different schemas/);

  await lake.query(`DROP TABLE t; ${chainScript({ 'merge-engine': 'partial-update' })}`);
  await refused(streaming, 'SELECT * FROM t', /a stream cannot read .* 'merge-engine' = 'partial-update'/);
  await refused(streaming, lookup(''), /a lookup join cannot read .* 'merge-engine' = 'partial-update'/);
});

test('branches whose schema ids differ merge by their own schemas, beside the partitions of the table itself', async () => {
  const { lake } = await openLake();
  await lake.query(`${chainScript()} ${HISTORY}
    ALTER TABLE ${DELTA} SET ('file.format' = 'avro');
    ${everywhere('MODIFY v BIGINT')} ${everywhere('DROP w')} ${everywhere('ADD note STRING FIRST')}
    INSERT INTO ${FULL} VALUES ('full', 'eu', '20250102', 5, 1, 5000000000, '+I');
    INSERT INTO ${DELTA} VALUES ('delta', 'eu', '20250104', 3, 1, 31, '+I');
    INSERT INTO t VALUES ('own', 'eu', '20250103', 7, 1, 70, '+I')`);
  await assertScript(
    lake,
    `SELECT dt, id, v, note FROM t WHERE dt > '20250102' AND v > 10 ORDER BY dt, id;
    --: STRING, INT, BIGINT, STRING
    --> ["20250103",7,70,"own"]
    --> ["20250104",1,11,null]
    --> ["20250104",3,31,"delta"]
    --> ["20250104",4,40,null]
    --> ["20250104",5,5000000000,"full"]`,
  );
  assert.equal((await lake.query('SHOW PARTITIONS t')).length, 4);
  assert.equal((await (await lake.table('t')).get({ region: 'eu', dt: '20250104', id: 1 })).v, 11n);
});

test('partitions follow one another by time, not by their text', async () => {
  for (const [formatter, first, second] of [
    ['dd.MM.yyyy', '31.12.2024', '01.01.2025'],
    ['uuuu-D k', '2025-99 9', '2025-100 10'],
    ['yyyy/L/d H:m:s', '2025/9/30 9:5:9', '2025/9/30 9:5:10'],
  ]) {
    const { lake } = await openLake();
    await lake.query(`${chainScript({ 'partition.timestamp-formatter': formatter })}
      INSERT INTO ${FULL} VALUES ('eu', '${first}', 1, 1, 1, 1, '+I');
      INSERT INTO ${DELTA} VALUES ('eu', '${second}', 2, 1, 1, 1, '+I')`);
    assert.deepEqual(await recordedRows(lake, `SELECT id FROM t WHERE dt = '${second}' ORDER BY id`), ['[1]', '[2]']);
  }
});

test('expiry drops whole segments, and keeps the anchor of what is left', async () => {
  const { lake } = await openLake();
  await lake.query(`${chainScript()}
    ${insert(FULL, '20200101 1 1 1', '20200201 2 1 1', '20200301 3 1 1', '29990101 9 1 1')}
    ${insert(DELTA, '20200110 4 1 1', '20200210 5 1 1', '20200310 6 1 1')}
    INSERT INTO ${DELTA} VALUES ('us', '20200110', 7, 1, 1, 1, '+I')`);
  const expire = (more) =>
    recordedRows(lake, `CALL sys.expire_partitions(\`table\` => 'default.t', expiration_time => '30 d'${more})`);
  assert.deepEqual(await expire(', max_expires => 1'), ['["region=eu, dt=20200101"]', '["region=eu, dt=20200110"]']);
  await lake.query(`${everywhere("SET ('partition.expiration-time' = '30 d', 'partition.expiration-check-interval' = '0 s')")}
    ${insert(DELTA, '29990102 8 1 1')}
    CALL sys.expire_snapshots(\`table\` => 'default.t$branch_snapshot', retain_max => 1, retain_min => 1);
    CALL sys.remove_orphan_files('default.t')`);
  assert.deepEqual(
    await recordedRows(
      lake,
      "SELECT LISTAGG(dt || ':' || CAST(id AS STRING), ' ') FROM (SELECT * FROM t ORDER BY dt, id LIMIT 99)",
    ),
    ['["20200110:7 20200301:3 20200310:3 20200310:6 29990101:9 29990102:8 29990102:9"]'],
  );
});

test('a deletion in another partition is dropped from a stream, unless the table logs its input', async () => {
  for (const [producer, deletions] of [
    ['none', []],
    ['input', ['-D ["20250104",3]']],
  ]) {
    const { lake, streaming } = await openStreamingLake();
    await lake.query(chainScript({ 'changelog-producer': producer }) + HISTORY);
    const seen = [];
    for await (const { kind, row } of streaming.stream('SELECT dt, id FROM t')) {
      seen.push(`${kind} ${JSON.stringify([row.dt, row.id])}`);
      if (row.id === 6) break;
      if (seen.length !== 5) continue;
      await lake.query(insert(FULL, '20250105 7 1 1') + insert(DELTA, '20250104 3 2 0 -D'));
      await lake.query(insert(DELTA, '20250104 4 2 0 -D') + insert(DELTA, '20250106 6 1 1'));
    }
    const first = ['"20250102",1', '"20250102",2', '"20250102",3', '"20250103",1', '"20250104",4'];
    assert.deepEqual(
      seen.slice(0, 5).sort(),
      first.map((row) => `+I [${row}]`),
    );
    assert.deepEqual(seen.slice(5), [...deletions, '-D ["20250104",4]', '+I ["20250106",6]']);
  }
});

test('a job resumes in the delta branch, and its aggregates follow rows that the anchor gave', async () => {
  const { lake, catchUp, rows } = await openStreamingLake();
  await lake.query(`${chainScript()} ${HISTORY}
    CREATE TABLE totals (dt STRING PRIMARY KEY NOT ENFORCED, n BIGINT, total INT)`);
  const totals = async () => {
    await catchUp(`INSERT INTO totals SELECT dt, COUNT(*), SUM(v) FROM t ${MERGING} GROUP BY dt`);
    return rows('SELECT * FROM totals');
  };
  assert.deepEqual(await totals(), ['["20250104",3,81]']);
  await lake.query(insert(DELTA, '20250104 3 2 0 -D', '20250104 1 3 12') + insert(DELTA, '20250104 1 0 1000'));
  assert.deepEqual(await totals(), ['["20250104",2,52]']);
  await lake.query(`${everywhere('ADD note STRING FIRST')}
    INSERT OVERWRITE ${DELTA} VALUES ('', 'eu', '20250105', 5, 1, 50, 0, '+I')`);
  assert.deepEqual(await totals(), ['["20250104",2,52]', '["20250105",1,50]']);
  assert.deepEqual(await rows('SELECT * FROM `t$branch_snapshot$consumers`'), []);
});

test('a job that is stopped amid its first read goes on from there', async () => {
  const { lake, streaming, catchUp, rows } = await openStreamingLake();
  await lake.query(`${chainScript({ 'source.split.target-size': '1 b' })} ${HISTORY}
    CREATE TABLE copy (region STRING, dt STRING, id INT, v INT, PRIMARY KEY (region, dt, id) NOT ENFORCED)`);
  const job = 'INSERT INTO copy SELECT region, dt, id, v FROM t';
  await streaming.query(job);
  while ((await rows('SELECT * FROM copy')).length === 0);
  await streaming.jobs[0].stop();
  await lake.query(insert(FULL, '20250105 7 1 1') + insert(DELTA, '20250106 6 1 1'));
  await catchUp(job);
  assert.deepEqual(await rows('SELECT id FROM copy'), ['[1]', '[1]', '[2]', '[3]', '[4]', '[6]']);
});

test("the library follows a chain table's rows, and then its deltas", async () => {
  const { lake } = await openLake();
  await lake.query(chainScript({ 'chain-table.streaming.merge-snapshot': 'true' }) + HISTORY);
  const seen = [];
  for await (const { kind, row } of (await lake.table('t')).changes()) {
    if (seen.push(`${kind} ${row.dt} ${row.id}`) === 3) await lake.query(insert(DELTA, '20250105 3 2 0 -D'));
    if (seen.length === 4) break;
  }
  assert.deepEqual(seen.sort(), ['+I 20250104 1', '+I 20250104 3', '+I 20250104 4', '-D 20250105 3']);
});
