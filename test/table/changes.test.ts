import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { systemEnvironment } from '../../src/types/environment.ts';
import { assertScript, openLake, recordedRows } from '../support/lake.ts';
import { assertReplays } from '../support/replay.ts';

let now = 1_700_000_000_000;
const { lake } = await openLake({ environment: { ...systemEnvironment, now: () => now } });

let tables = 0;
const KEYED = '(id INT, v INT, PRIMARY KEY (id) NOT ENFORCED)';

/** A new table, after `statements`, in which `$` is its name. Each statement runs a second after the last. */
async function create(definition, ...statements) {
  const name = `t${tables++}`;
  const run = async (...sqls) => {
    for (const sql of sqls) {
      now += 1000;
      await lake.query(sql.replaceAll('$t', name));
    }
  };
  await run(`CREATE TABLE $t ${definition}`, ...statements);
  const table = await lake.table(name);
  const read = async (options) => (await table.changes({ follow: false, ...options }).toArray()).map(lineOf);
  return { name, table, run, read };
}

const lineOf = ({ kind, row }) => `${kind} ${Object.values(row).map(String)}`;
const threeCommits = [
  'INSERT INTO $t VALUES (1, 1), (2, 2)',
  'INSERT INTO $t VALUES (1, 5)',
  'DELETE FROM $t WHERE v = 2',
];
const expireAll = "CALL sys.expire_snapshots(`table` => 'default.$t', retain_max => 1, retain_min => 1)";

const key = (columns) => `(p INT, id INT, v INT, PRIMARY KEY (${columns}) NOT ENFORCED) PARTITIONED BY (p)`;
const append = '(p INT, id INT, v INT) PARTITIONED BY (p)';
const summing =
  "'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum', 'aggregation.remove-record-on-delete' = 'true'";
const profiles = {
  'fixed buckets': `${key('p, id')} WITH ('bucket' = '2')`,
  'deletion vectors': `${key('p, id')} WITH ('deletion-vectors.enabled' = 'true')`,
  'moves between partitions': key('id'),
  'a sequence field and a lookup': `${key('p, id')} WITH ('sequence.field' = 'v', 'changelog-producer' = 'lookup')`,
  aggregation: `${key('p, id')} WITH ('bucket' = '1', 'num-sorted-run.compaction-trigger' = '2', ${summing})`,
  'partial update': `${key('p, id')} WITH ('merge-engine' = 'partial-update', 'partial-update.remove-record-on-delete' = 'true')`,
  'no key': append,
  'no key, with deletion vectors': `${append} WITH ('deletion-vectors.enabled' = 'true')`,
};

const values = fc
  .array(fc.tuple(fc.nat(1), fc.nat(5), fc.option(fc.nat(3))), { minLength: 1, maxLength: 6 })
  .map((rows) => rows.map(([p, id, v]) => `(${p}, ${id}, CAST(${v} AS INT))`).join(', '));
const statement = fc.oneof(
  { weight: 5, arbitrary: values.map((rows) => `INSERT INTO $t VALUES ${rows}`) },
  { weight: 2, arbitrary: fc.nat(3).map((v) => `DELETE FROM $t WHERE v = ${v}`) },
  values.map((rows) => `INSERT OVERWRITE $t VALUES ${rows}`),
  fc.constantFrom("CALL sys.compact(`table` => 'default.$t')", 'DELETE FROM $t WHERE p = 1'),
);

for (const [seed, [profile, definition]] of Object.entries(profiles).entries()) {
  test(`with ${profile}, the changes rebuild every snapshot`, async () => {
    const { name } = await create(definition, ...fc.sample(statement, { seed, numRuns: 12 }));
    await assertReplays(lake, name);
  });
}

test('a stream starts where it is told to', async () => {
  const { read, run } = await create(KEYED, ...threeCommits);
  const second = new Date(now - 1000);
  await run("CALL sys.create_tag('default.$t', 'first', 1)");
  const fromSecond = ['-U 1,1', '+U 1,5', '-D 2,2'];
  assert.deepEqual(await read(), ['+I 1,5']);
  assert.deepEqual(await read({ from: 'now' }), []);
  assert.deepEqual(await read({ from: { snapshot: 2 } }), fromSecond);
  assert.deepEqual(await read({ from: { snapshot: 4 } }), []);
  assert.deepEqual(await read({ from: { time: second } }), fromSecond);
  assert.deepEqual(await read({ from: { tag: 'first' } }), ['+I 1,1', '+I 2,2', ...fromSecond]);
  assert.deepEqual(await read({ from: { snapshot: 2 }, stored: true }), ['+I 1,5', '-D 2,2']);
  await assert.rejects(read({ from: { snapshot: 9 } }), /snapshot 9 .* does not exist/);
  await assert.rejects(read({ consumer: '' }), /needs a name/);
  await assert.rejects(read({ from: 'yesterday' }), /starts from/);
  await assert.rejects(read({ options: { 'incremental-between': '1,2' } }), /batch reads/);
});

test('an expired start is an error', async () => {
  const { read } = await create(KEYED, ...threeCommits, expireAll);
  await assert.rejects(read({ from: { snapshot: 2 } }), /snapshot 2 .* has expired/);
  await assert.rejects(read({ from: { time: new Date(0) } }), /may have expired/);
  assert.deepEqual(await read({ from: { snapshot: 3 } }), ['-D 2,2']);
});

test('an overwrite is never skipped, but in the stored changes', async () => {
  const { read, run } = await create(KEYED, threeCommits[0], 'INSERT OVERWRITE $t VALUES (1, 1), (3, 3)');
  const from = { snapshot: 2 };
  assert.deepEqual(await read({ from }), ['-D 2,2', '+I 3,3']);
  assert.deepEqual(await read({ from, stored: true }), []);
  const options = { 'streaming-read-overwrite': 'true' };
  assert.deepEqual(await read({ from, stored: true, options }), ['-D 1,1', '-D 2,2', '+I 1,1', '+I 3,3']);
  await run(expireAll);
  await assert.rejects(read({ from }), /the snapshot before it has expired/);
});

test("a consumer moves only once a snapshot's changes have been taken, and holds expiry back", async () => {
  const { name, table, read, run } = await create(KEYED, ...threeCommits);
  for await (const { kind } of table.changes({ consumer: 'mailer', from: { snapshot: 1 } })) if (kind === '+U') break;
  assert.deepEqual(await read({ consumer: 'mailer' }), ['-U 1,1', '+U 1,5', '-D 2,2']);
  assert.deepEqual(await recordedRows(lake, `SELECT * FROM \`${name}$consumers\``), ['["mailer",4]']);
  await run('INSERT OVERWRITE $t VALUES (7, 7)', 'INSERT INTO $t VALUES (8, 8)', expireAll);
  assert.deepEqual(await read({ consumer: 'mailer' }), ['-D 1,5', '+I 7,7', '+I 8,8']);
  assert.deepEqual(await read({ consumer: 'mailer' }), []);
  assert.deepEqual(await read({ consumer: 'mailer', options: { 'consumer.ignore-progress': 'true' } }), [
    '+I 7,7',
    '+I 8,8',
  ]);
});

test('a stream follows new commits and new columns until it is aborted', async () => {
  const { table, run } = await create(KEYED);
  const stop = new AbortController();
  const stream = table.changes({ from: { snapshot: 1 }, signal: stop.signal })[Symbol.asyncIterator]();
  const first = stream.next();
  await run('INSERT INTO $t VALUES (1, 1)', 'ALTER TABLE $t ADD note STRING', "INSERT INTO $t VALUES (2, 2, 'new')");
  assert.deepEqual((await first).value, { kind: '+I', row: { id: 1, v: 1 }, snapshot: 1 });
  assert.deepEqual((await stream.next()).value.row, { id: 2, v: 2, note: 'new' });
  const waiting = stream.next();
  stop.abort();
  await assert.rejects(waiting, { kind: 'cancelled' });
});

test('a rollback under a stream is an error, even once the snapshot ids are in use again', async () => {
  const { table, run } = await create(KEYED, ...threeCommits);
  const stream = table.changes()[Symbol.asyncIterator]();
  await stream.next();
  await run("CALL sys.rollback_to(`table` => 'default.$t', snapshot_id => 2)", threeCommits[0], threeCommits[1]);
  await assert.rejects(stream.next(), /rolled back/);
});

test('an incremental read takes times, and compares two states on request', async () => {
  const { name } = await create(KEYED, ...threeCommits, 'INSERT INTO $t VALUES (1, 6), (3, 3)');
  const hint = (options) => `/*+ OPTIONS(${options}) */`;
  await assertScript(
    lake,
    `SELECT * FROM ${name} ${hint(`'incremental-between-timestamp' = '${now - 3000},${now - 1}'`)};
    --: INT, INT
    --> [1,5]
    SELECT * FROM \`${name}$audit_log\` ${hint("'incremental-between' = '1,4', 'incremental-between-scan-mode' = 'diff'")};
    --: STRING, INT, INT
    --> ["+I",1,6]
    --> ["+I",3,3]
    --> ["-D",2,2]
    SELECT * FROM ${name} ${hint("'incremental-between' = '1,9'")};
    --! snapshot 9 does not exist`,
  );
});
