import assert from 'node:assert/strict';
import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { LocalStore } from '../../src/storage/local-store.ts';
import { commit } from '../../src/table/commit/commit.ts';
import { entryOf, liveBuckets } from '../../src/table/log/live-files.ts';
import { openTable } from '../../src/table/table.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { projectPath } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const KEYED = '(k INT PRIMARY KEY NOT ENFORCED, v INT)';
const LONG_AGO = new Date(Date.now() - 3 * 86_400_000);

async function findingsOf(lake, table) {
  const findings = [];
  for await (const checkup of lake.doctor(table)) findings.push(...checkup.findings);
  return findings;
}

const filesIn = (folder) => readdirSync(folder).map((name) => `${folder}/${name}`);
const newestOf = (path) => JSON.parse(readFileSync(`${path}/snapshot/snapshot-2`, 'utf8'));

/** Commits what `edit` makes of the first live file's entry in its place, as a faulty writer might. */
async function editEntry(path, edit) {
  const table = await openTable({ store: new LocalStore(), environment: systemEnvironment }, { path, name: 't' });
  const base = await table.snapshots.latest();
  const [bucket] = await liveBuckets(table, base);
  const [file] = bucket.files;
  const added = edit({ ...entryOf('add', bucket, file), file: { ...file, name: `copy-${file.name}` } }, bucket);
  copyFileSync(
    table.paths.dataFile(bucket, file),
    table.paths.dataFile({ ...bucket, bucket: added.bucket }, added.file),
  );
  assert.equal(
    (await commit(table, { kind: 'COMPACT', base, files: [entryOf('delete', bucket, file)] })).kind,
    'committed',
  );
  const lifted = { ...added.file, source: 'compaction', minSequence: 99n, maxSequence: 99n };
  const change = { kind: 'COMPACT', base: await table.snapshots.latest(), files: [{ ...added, file: lifted }] };
  assert.equal((await commit(table, change)).kind, 'committed');
}

/** Each has a table's options, what is done to it, and the finding. With `movesAway`, its owner does so before the SQL. */
const AILMENTS = {
  'a missing data file': ['', ({ path }) => rmSync(filesIn(`${path}/bucket-0`)[0]), /error files .* is missing/],
  'a data file that is cut short': [
    '',
    ({ path }) => writeFileSync(filesIn(`${path}/bucket-0`)[0], 'x'),
    /error files .* has 1 bytes/,
    true,
  ],
  'a data file with damaged pages': [
    '',
    ({ path }) =>
      writeFileSync(filesIn(`${path}/bucket-0`)[0], readFileSync(filesIn(`${path}/bucket-0`)[0]).fill(255, 4, 60)),
    /error files .*data-.*parquet/,
    true,
  ],
  'a damaged newest manifest list': [
    '',
    ({ path }) => writeFileSync(`${path}/manifest/${newestOf(path).deltaManifestList}`, 'x'),
    /error manifests the newest snapshot cannot be read/,
  ],
  'a lost older manifest list': [
    '',
    ({ path }) =>
      rmSync(`${path}/manifest/${JSON.parse(readFileSync(`${path}/snapshot/snapshot-1`, 'utf8')).baseManifestList}`),
    /error manifests snapshot 1 cannot be read/,
  ],
  'a tag that has lost its files': [
    '',
    async ({ lake, path }) => {
      const old = filesIn(`${path}/bucket-0`);
      await lake.query("CALL sys.create_tag('default.t', 'it''s'); CALL sys.compact('default.t')");
      for (const file of old) rmSync(file);
    },
    /error files tag 'it's' cannot be read/,
  ],
  'untrue statistics': [
    '',
    ({ path }) =>
      editEntry(path, (entry, { files }) => ({ ...entry, file: { ...entry.file, valueStats: files[1].valueStats } })),
    /error statistics .* column 'k'/,
  ],
  'an untrue key range': [
    '',
    ({ path }) => editEntry(path, (entry) => ({ ...entry, file: { ...entry.file, maxKey: entry.file.minKey } })),
    /error key order .* another range of keys/,
  ],
  'keys out of order': [
    "'changelog-producer' = 'input'",
    async ({ lake, path }) => {
      await lake.query('INSERT OVERWRITE t VALUES (0, 0)');
      const known = filesIn(`${path}/bucket-0`);
      await lake.query('INSERT INTO t VALUES (7, 1), (7, 2)');
      const log = filesIn(`${path}/bucket-0`).find((file) => !known.includes(file) && file.includes('changelog-'));
      let name = '';
      await editEntry(path, (entry) => {
        name = entry.file.name;
        return { ...entry, file: { ...entry.file, size: readFileSync(log).length, rowCount: 2 } };
      });
      copyFileSync(log, `${path}/bucket-0/${name}`);
    },
    /error key order .* repeat or are out of order/,
  ],
  'keys in the wrong fixed bucket': [
    "'bucket' = '2'",
    ({ path }) => editEntry(path, (entry) => ({ ...entry, bucket: 1 - entry.bucket })),
    /error buckets .* belong in another bucket/,
  ],
  'keys in the wrong dynamic bucket': [
    "'bucket' = '-1', 'dynamic-bucket.target-row-num' = '3'",
    ({ path }) => editEntry(path, (entry) => ({ ...entry, bucket: 1 - entry.bucket })),
    /error buckets .* belong in another bucket/,
  ],
  'a lost hash index': [
    "'bucket' = '-1'",
    ({ path }) => rmSync(`${path}/index`, { recursive: true }),
    /error indexes .* is missing/,
  ],
  'a bucket count that was changed': [
    '',
    ({ lake }) => lake.query("ALTER TABLE t SET ('bucket' = '3')"),
    /warning buckets .* writes there are refused/,
  ],
  'small files': [
    '',
    async ({ lake }) => {
      for (let i = 0; i < 20; i++)
        await lake.query(`INSERT INTO t /*+ OPTIONS('write-only' = 'true') */ VALUES (${i}, 0)`);
    },
    /warning compaction .* 22 small files/,
  ],
  'rows that await a compaction': [
    "'deletion-vectors.enabled' = 'true'",
    ({ lake }) => lake.query("ALTER TABLE t SET ('write-only' = 'true'); INSERT INTO t VALUES (9, 9)"),
    /warning compaction 1 records are committed/,
  ],
  'an oversized bucket': [
    "'target-file-size' = '2 kb'",
    ({ lake }) =>
      lake.query(`CREATE TEMPORARY TABLE g (k INT, v INT) WITH ('connector' = 'datagen', 'number-of-rows' = '5000');
        INSERT INTO t SELECT * FROM g`),
    /warning buckets .* makes its compactions long/,
  ],
  'a stale consumer': [
    '',
    async ({ lake, path }) => {
      await lake.query("CALL sys.reset_consumer('default.t', 'mailer', 1)");
      utimesSync(`${path}/consumer/consumer-mailer`, LONG_AGO, LONG_AGO);
    },
    /warning consumers consumer 'mailer' has not moved for 3 days/,
  ],
  'an orphan': [
    '',
    ({ path }) => {
      writeFileSync(`${path}/bucket-0/data-left.parquet`, 'x');
      utimesSync(`${path}/bucket-0/data-left.parquet`, LONG_AGO, LONG_AGO);
    },
    /warning files 1 files/,
  ],
  'a harmful option': [
    "'snapshot.time-retained' = '1 s'",
    () => undefined,
    /warning options 'snapshot.time-retained' = '1 s'/,
  ],
};

const textOf = (findings) =>
  findings.map(({ severity, check, message }) => `${severity} ${check} ${message}`).join('\n');

for (const [ailment, [options, harm, expected, movesAway]] of Object.entries(AILMENTS)) {
  test(`the doctor finds ${ailment}, and its SQL mends it`, async () => {
    const { lake, warehouse } = await openLake();
    const path = `${warehouse}/default.db/t`;
    await lake.query(`CREATE TABLE t ${KEYED} ${options && `WITH (${options})`}`);
    await lake.query('INSERT INTO t VALUES (1, 1), (2, 2), (3, 3); INSERT INTO t VALUES (4, 4), (5, 5), (6, 6)');
    await harm({ lake, path });
    const { lake: owner } = await openLake({ warehouse });
    let findings = await findingsOf(lake, 't');
    assert.match(textOf(findings), expected);
    if (movesAway) renameSync(filesIn(`${path}/bucket-0`)[0], `${warehouse}/damaged`);
    // Mending the newest snapshot can leave older ones to expire.
    for (let round = 0; round < 2; round++) {
      for (const sql of new Set(findings.map((finding) => finding.sql))) await owner.query(sql);
      findings = await findingsOf(lake, 't');
    }
    assert.equal(textOf(findings), '');
    assert.notDeepEqual(await recordedRows(owner, 'SELECT * FROM t'), []);
  });
}

test("the doctor finds no error in Java's and PyPaimon's tables", async () => {
  let examined = 0;
  const golden = projectPath('test/golden');
  for (const folder of readdirSync(golden, { recursive: true }).filter((name) => name.endsWith('.db'))) {
    const { lake } = await openLake({ warehouse: `${golden}/${folder}/..` });
    for await (const { table, findings } of lake.doctor()) {
      const errors = findings.filter(({ severity }) => severity === 'error');
      assert.equal(textOf(errors), '', table);
      examined++;
    }
  }
  assert.ok(examined > 20);
});
