// The kinds of table under test: what merges rows, crossed with how they are stored.

const orElse = (value, other) => value ?? other;
const overlay = (old, row) => Object.fromEntries(Object.keys(row).map((id) => [id, orElse(row[id], old[id])]));
const fold = (left, right, combine) => (left === null || right === null ? orElse(left, right) : combine(left, right));

/** `merge(old, row)` is the row after `row` arrives at a key that holds `old`. */
const ENGINES = {
  deduplicate: { options: {}, merge: (_, row) => row, updates: true, deletes: true, movesKeys: true },
  rowkind: { options: { 'rowkind.field': 'op' }, merge: (_, row) => row, kinds: true, movesKeys: true },
  sequence: {
    options: { 'sequence.field': 'v' },
    merge: (old, row) => (row.v >= old.v ? row : old),
    updates: true,
    deletes: true,
  },
  'first-row': { options: { 'merge-engine': 'first-row' }, merge: (old) => old },
  'partial-update': {
    options: { 'merge-engine': 'partial-update', 'partial-update.remove-record-on-delete': 'true' },
    merge: overlay,
    updates: true,
    deletes: true,
    // Paimon may merge a delete with the next record alone, so that older values show through that record's NULLs.
    fullRowsAfterDelete: true,
  },
  'sequence-group': {
    options: { 'merge-engine': 'partial-update', 'fields.v.sequence-group': 's' },
    merge: (old, row) => ({ ...overlay(old, row), ...(row.v >= old.v ? { s: row.s } : { s: old.s, v: old.v }) }),
  },
  aggregation: {
    options: {
      'merge-engine': 'aggregation',
      'fields.a.aggregate-function': 'sum',
      'fields.v.aggregate-function': 'max',
    },
    merge: (old, row) => ({ ...overlay(old, row), a: fold(old.a, row.a, (x, y) => x + y), v: Math.max(old.v, row.v) }),
  },
  append: { options: {}, updates: true, deletes: true },
};

const BUCKETS = {
  one: { options: { bucket: '1' }, key: ['k'] },
  fixed: { options: { bucket: '3' }, key: ['p', 'k'], partitioned: true },
  dynamic: { options: { bucket: '-1' }, key: ['k', 'p'], partitioned: true },
  'cross-partition': {
    options: { bucket: '-1' },
    key: ['k'],
    partitioned: true,
  },
};

const INDEXES = { 'file-index.bitmap.columns': 'a,s,p', 'file-index.bloom-filter.columns': 'k,v' };

const STORAGE = {
  plain: {},
  vectors: { 'deletion-vectors.enabled': 'true' },
  'vectors64+lookup': {
    'deletion-vectors.enabled': 'true',
    'deletion-vectors.bitmap64': 'true',
    'changelog-producer': 'lookup',
  },
  input: { 'changelog-producer': 'input', 'data-file.thin-mode': 'true' },
  lookup: { 'changelog-producer': 'lookup', 'metadata.stats-mode': 'truncate(2)' },
  'full-compaction': { 'changelog-producer': 'full-compaction', 'metadata.stats-mode': 'none', ...INDEXES },
  'write-only': { 'write-only': 'true', ...INDEXES, 'file-index.in-manifest-threshold': '0 b' },
};

const APPEND_BUCKETS = {
  unaware: { options: {}, key: [], partitioned: true },
  flat: { options: {}, key: [] },
  bucketed: { options: { bucket: '2', 'bucket-key': 'k' }, key: [], partitioned: true },
};

/** Paimon refuses the others. */
function isAllowed(engine, buckets, storage) {
  if (engine === 'append') return storage === 'plain' || storage === 'vectors' || storage === 'write-only';
  if (engine === 'first-row') return storage === 'plain' || storage === 'lookup';
  return engine !== 'sequence' || buckets !== 'cross-partition';
}

export const PROFILES = Object.entries(ENGINES).flatMap(([engineName, engine]) =>
  Object.entries(engineName === 'append' ? APPEND_BUCKETS : BUCKETS).flatMap(([bucketsName, buckets]) =>
    Object.entries(STORAGE)
      .filter(([storageName]) => isAllowed(engineName, bucketsName, storageName))
      .map(([storageName, storage]) => ({
        ...buckets,
        name: `${engineName}, ${bucketsName}, ${storageName}`,
        engine,
        crossPartition: bucketsName === 'cross-partition',
        options: { ...engine.options, ...buckets.options, ...storage },
      })),
  ),
);
