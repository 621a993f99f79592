// The kinds of table that are simulated, and what a write does to each. Rows are `[k, p, v]`.
const KEYED = 'PRIMARY KEY (k) NOT ENFORCED';
const VECTORS = "'deletion-vectors.enabled' = 'true'";
const ALL = ['insert', 'update', 'delete', 'overwrite'];

const append = (rows, row) => [...rows, row];
const merging = (merge) => (rows, row) => {
  const old = rows.find(([k]) => k === row[0]);
  return [...rows.filter((other) => other !== old), old ? merge(old, row) : row];
};
const replace = merging((_, row) => row);
const kind = (key, options, add, rest = {}) => ({ key, options, add, writes: ALL, ...rest });

/** With `lagging`, rows show only after the compaction that follows their commit. */
export const KINDS = {
  append: kind('', "'bucket' = '-1'", append),
  'bucketed append': kind('', "'bucket' = '2', 'bucket-key' = 'k'", append, { writes: ['insert', 'overwrite'] }),
  'append with deletion vectors': kind('', `'bucket' = '-1', ${VECTORS}`, append),
  'fixed buckets': kind(KEYED, "'bucket' = '2'", replace),
  'dynamic buckets': kind(KEYED, "'bucket' = '-1', 'dynamic-bucket.target-row-num' = '2'", replace),
  'cross-partition': kind(KEYED, "'bucket' = '-1'", replace, { partitioned: true, writes: ALL.slice(0, 3) }),
  'deletion vectors': kind(KEYED, `'bucket' = '1', ${VECTORS}`, replace, { lagging: true }),
  'input changelog': kind(KEYED, "'bucket' = '1', 'changelog-producer' = 'input'", replace),
  'lookup changelog': kind(KEYED, "'bucket' = '1', 'changelog-producer' = 'lookup'", replace),
  'full-compaction changelog': kind(KEYED, "'bucket' = '1', 'changelog-producer' = 'full-compaction'", replace),
  'partial update': kind(KEYED, "'bucket' = '1', 'merge-engine' = 'partial-update'", replace, {
    writes: ['insert', 'update'],
  }),
  aggregation: kind(
    KEYED,
    "'bucket' = '1', 'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum'",
    merging((old, [k, p, v]) => [k, p, old[2] + v]),
    { writes: ['insert', 'overwrite'] },
  ),
  'first row': kind(
    KEYED,
    "'bucket' = '1', 'merge-engine' = 'first-row'",
    merging((old) => old),
    { writes: ['insert'], lagging: true },
  ),
};

export function createSql({ key, options, partitioned }, retained) {
  const upkeep = `'num-sorted-run.compaction-trigger' = '2', 'compaction.min.file-num' = '2',
    'snapshot.num-retained.min' = '${retained}', 'snapshot.num-retained.max' = '${retained}'`;
  const partitioning = partitioned ? 'PARTITIONED BY (p)' : '';
  return `CREATE TABLE t (k INT, p INT, v INT${key && `, ${key}`}) ${partitioning} WITH (${options}, ${upkeep})`;
}

const valuesOf = (rows) => `(k, p, v) VALUES ${rows.map((row) => `(${row})`).join(', ')}`;

export function sqlOf(write) {
  if (write.verb === 'update') return `UPDATE t SET v = v + ${write.amount} WHERE k <= ${write.key}`;
  if (write.verb === 'delete') return `DELETE FROM t WHERE k = ${write.key}`;
  return `INSERT ${write.verb === 'overwrite' ? 'OVERWRITE' : 'INTO'} t ${valuesOf(write.rows)}`;
}

export function applied({ add }, rows, write) {
  if (write.verb === 'update') return rows.map(([k, p, v]) => [k, p, k <= write.key ? v + write.amount : v]);
  if (write.verb === 'delete') return rows.filter(([k]) => k !== write.key);
  return write.rows.reduce(add, write.verb === 'overwrite' ? [] : rows);
}
