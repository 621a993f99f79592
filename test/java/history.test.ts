import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake, recordedRows } from '../support/lake.ts';

/** Leaves a tag of an expired snapshot, a branch, a fast-forward, and a table rolled back to before its history. */
const made = (t) => [
  `CREATE TABLE ${t} (p STRING, k INT, v INT, PRIMARY KEY (p, k) NOT ENFORCED) PARTITIONED BY (p)
    WITH ('bucket' = '1', 'changelog-producer' = 'input')`,
  `INSERT INTO ${t} VALUES ('a', 1, 1), ('b', 2, 1)`,
  `CALL sys.create_tag('default.${t}', 'first', 1, '30 d')`,
  `INSERT OVERWRITE ${t} VALUES ('a', 3, 2)`,
  `CALL sys.create_tag('default.${t}', 'second')`,
  `CALL sys.create_branch('default.${t}', 'side', 'second')`,
  `ALTER TABLE \`${t}$branch_side\` ADD note STRING`,
  `INSERT INTO \`${t}$branch_side\` VALUES ('b', 2, 3, 'aside')`,
  `INSERT INTO ${t} VALUES ('c', 4, 4)`,
  `CALL sys.fast_forward('default.${t}', 'side')`,
  `CALL sys.reset_consumer('default.${t}', 'mailer', 2)`,
  `CALL sys.expire_snapshots('default.${t}', 1, 1)`,
  `CREATE TABLE ${t}_back (n INT) WITH ('bucket' = '-1')`,
  `INSERT INTO ${t}_back VALUES (1)`,
  `CALL sys.create_tag('default.${t}_back', 'good')`,
  `INSERT OVERWRITE ${t}_back VALUES (2)`,
  `INSERT OVERWRITE ${t}_back VALUES (3)`,
  `CALL sys.expire_snapshots('default.${t}_back', 1, 1)`,
  `CALL sys.rollback_to('default.${t}_back', 'good')`,
];

/** What the other implementation then does to those tables. */
const continued = (t) => [
  `INSERT INTO ${t}_back VALUES (4)`,
  `INSERT INTO \`${t}$branch_side\` VALUES ('b', 5, 5, 'later')`,
  `CALL sys.rename_tag('default.${t}', 'first', 'oldest')`,
  `CALL sys.expire_tags('default.${t}')`,
  `CALL sys.rollback_to('default.${t}', 'second')`,
  `CALL sys.remove_orphan_files(\`table\` => 'default.*', older_than => '${localNow()}', mode => 'local')`,
];

const localNow = () => new Date().toLocaleString('sv');

const rowQueries = (t) => [
  `SELECT * FROM ${t}`,
  `SELECT * FROM ${t} /*+ OPTIONS('scan.tag-name' = 'oldest') */`,
  `SELECT * FROM \`${t}$branch_side\``,
  `SELECT * FROM ${t}_back`,
  `SELECT tag_name, snapshot_id, time_retained FROM \`${t}$tags\``,
];

const ROWS = [
  ['["a",3,2,null]', '["b",2,1,null]'],
  ['["a",1,1,null]', '["b",2,1,null]'],
  ['["a",3,2,null]', '["b",2,3,"aside"]', '["b",5,5,"later"]'],
  ['[1]', '[4]'],
  ['["oldest",1,"PT720H"]', '["second",2,null]'],
];

const metadataQueries = (t) => [
  // Java's fast-forward hides the earlier snapshots from its own listing, though it still reads them.
  `SELECT * FROM \`${t}$snapshots\` WHERE snapshot_id >= 2`,
  ...['tags', 'consumers', 'manifests', 'partitions', 'buckets'].map((name) => `SELECT * FROM \`${t}$${name}\``),
  `SELECT schema_id, fields, partition_keys, primary_keys, \`comment\`, update_time FROM \`${t}$schemas\``,
  `SELECT file_path, min_key, max_key, null_value_counts, min_value_stats, creation_time FROM \`${t}$branch_side$files\``,
];

test("each implementation carries on the other's tags, branches and rollbacks", needsJava, async () => {
  const { lake, warehouse } = await openLake();
  const runOnLochan = async (statements) => {
    for (const statement of statements) await lake.query(statement);
  };
  const answersOfJava = async (statements) =>
    (await runOnJava(warehouse, statements)).map(({ sql, answer }) => {
      assert.notEqual(answer.kind, 'failure', `${sql}: ${answer.message}`);
      return answer.rows?.toSorted();
    });

  await runOnLochan(made('ours'));
  await answersOfJava([...made('theirs'), ...continued('ours')]);
  await runOnLochan(continued('theirs'));

  const queries = ['ours', 'theirs'].flatMap((t) => [...rowQueries(t), ...metadataQueries(t)]);
  const java = await answersOfJava(queries);
  for (const [i, query] of queries.entries()) {
    assert.deepEqual((await recordedRows(lake, query)).toSorted(), java[i], query);
  }
  for (const t of ['ours', 'theirs']) {
    assert.deepEqual(
      rowQueries(t).map((query) => java[queries.indexOf(query)]),
      ROWS,
    );
  }
});
