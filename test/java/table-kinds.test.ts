import { numbers, withOptions } from '../../scripts/statements.ts';
import { type SharedTable, takeTurns } from './turns.ts';

const COLUMNS = 'id INT, shard INT, amount BIGINT, note STRING, version INT, op STRING';

/** Each round has another part of a growing range of keys, once each, and some NULLs. */
function rowsOf(round, { shard = 'MOD(n, 3)', deletes = false, extra = '' } = {}) {
  const op = deletes ? `CASE WHEN MOD(n + ${round}, 11) = 0 THEN '-D' ELSE '+I' END` : "'+I'";
  return `SELECT n, ${shard}, CAST(NULLIF(MOD(n * 7 + ${round}, 10), 0) AS BIGINT),
    CASE WHEN MOD(n + ${round}, 4) > 0 THEN 'note ${round} of ' || CAST(n AS STRING) END, MOD(n + ${round * 5}, 7), ${op}${extra}
    FROM numbers WHERE n < ${400 + 25 * round} AND MOD(n * ${2 * round + 1} + ${round}, 17) < 9`;
}

/** All rows, then those that a key's bucket and the files' statistics should lead to, then a filter on a value. */
const READ = `SELECT 'all', t.* FROM t
  UNION ALL SELECT 'keys', t.* FROM t WHERE id IN (0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 410, 466)
  UNION ALL SELECT 'key', t.* FROM t WHERE id = 153 AND shard = 0
  UNION ALL SELECT 'range', t.* FROM t WHERE id > 390
  UNION ALL SELECT 'value', t.* FROM t WHERE amount = 3`;

function keyed(name, options, { key = 'id', partitioned = false, creator = undefined, ...rows } = {}): SharedTable {
  const allOptions = rows.deletes ? { ...options, 'rowkind.field': 'op' } : options;
  return {
    name,
    creator,
    create: `CREATE TABLE t (${COLUMNS}, PRIMARY KEY (${key}) NOT ENFORCED)
      ${partitioned ? 'PARTITIONED BY (shard)' : ''} ${withOptions(allOptions)}`,
    write: (round) => [`INSERT INTO t ${rowsOf(round, { ...rows, shard: rows.shard?.(round) })}`],
    read: READ,
  };
}

/** Flink cannot change an append table's rows, so only Lochan does. */
function append(name, options, partitioning = ''): SharedTable {
  const changes = (round) => [
    `DELETE FROM t WHERE MOD(id + ${round}, 13) = 0`,
    `UPDATE t SET note = 'updated in ${round}' WHERE MOD(id + ${round}, 19) = 0`,
  ];
  return {
    name,
    create: `CREATE TABLE t (${COLUMNS}) ${partitioning} ${withOptions({ ...options, 'compaction.min.file-num': 3 })}`,
    write: (round, writer) => [`INSERT INTO t ${rowsOf(round)}`, ...(writer === 'Lochan' ? changes(round) : [])],
    read: READ,
  };
}

/** Each writer alters the table under the other's files. */
function evolving(table: SharedTable): SharedTable {
  const alterations = {
    1: ['ALTER TABLE t ADD (price DECIMAL(8, 2), place ROW<x INT, label STRING>)'],
    3: ['ALTER TABLE t RENAME note TO remark', 'ALTER TABLE t MODIFY version BIGINT'],
    5: ['ALTER TABLE t DROP price', 'ALTER TABLE t ADD price DOUBLE AFTER op'],
    7: ['ALTER TABLE t MODIFY place ROW<x BIGINT, label STRING>'],
  };
  const extra = ", CAST(n * 0.25 AS DECIMAL(8, 2)), ROW(n, CAST('here' AS STRING))";
  return {
    ...table,
    write: (round) => [...(alterations[round] ?? []), `INSERT INTO t ${rowsOf(round, round > 0 ? { extra } : {})}`],
  };
}

const vectors = { 'deletion-vectors.enabled': true };
const vectors64 = { ...vectors, 'deletion-vectors.bitmap64': true };
const deletes = true;

takeTurns(
  'Java and Lochan take turns on each kind of table',
  [
    keyed('fixed_buckets', { bucket: 3 }, { key: 'shard, id', partitioned: true, deletes }),
    keyed('sequence_field', { bucket: 2, 'sequence.field': 'version' }),
    keyed('partial_update', { bucket: 2, 'merge-engine': 'partial-update', 'fields.version.sequence-group': 'note' }),
    keyed('aggregation', {
      bucket: 2,
      'merge-engine': 'aggregation',
      'fields.amount.aggregate-function': 'sum',
      'fields.note.aggregate-function': 'listagg',
      'fields.version.aggregate-function': 'max',
    }),
    keyed('first_row', { bucket: 2, 'merge-engine': 'first-row', 'changelog-producer': 'lookup' }),
    keyed('dynamic_buckets', { bucket: -1, 'dynamic-bucket.target-row-num': 120 }, { deletes }),
    keyed(
      'dynamic_partitions',
      { bucket: -1, 'dynamic-bucket.target-row-num': 50 },
      { key: 'id, shard', partitioned: true, creator: 'Java' },
    ),
    {
      ...keyed(
        'cross_partition',
        { bucket: -1, 'dynamic-bucket.target-row-num': 100, 'num-sorted-run.compaction-trigger': 2 },
        { partitioned: true, shard: (round) => `MOD(n * ${round + 1}, 3)` },
      ),
      javaRefusesCompact: true,
    },
    keyed('vectors_32', { bucket: 2, ...vectors }, { deletes }),
    keyed('vectors_64', { bucket: -1, ...vectors64 }, { deletes }),
    keyed('changelog_input', { bucket: 2, 'changelog-producer': 'input' }, { deletes }),
    keyed('changelog_lookup', { bucket: 2, 'changelog-producer': 'lookup' }, { deletes }),
    keyed('changelog_full', { bucket: 2, 'changelog-producer': 'full-compaction' }, { deletes }),
    evolving(keyed('evolved_keys', { bucket: 2 })),
    evolving(append('evolved_append', {})),
    append('append_no_buckets', {}, 'PARTITIONED BY (shard)'),
    append('append_bucketed', { bucket: 3, 'bucket-key': 'id' }),
    append('append_vectors_32', vectors, 'PARTITIONED BY (shard)'),
    append('append_vectors_64', vectors64),
  ],
  { setUp: [numbers('numbers', 600, 'INT')] },
);
