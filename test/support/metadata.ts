// Tables whose data files hold no rows, for tests of what manifests and snapshots say.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { EMPTY_ROW, encodeRow } from '../../src/format/binary-row.ts';
import { EMPTY_STATS } from '../../src/format/stats.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { commit } from '../../src/table/commit/commit.ts';
import { liveBuckets } from '../../src/table/log/live-files.ts';
import { partitionOf, placeOf } from '../../src/table/log/partition.ts';
import { openTable, schemaLogAt } from '../../src/table/table.ts';
import { types, withNullable } from '../../src/types/data-type.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from './folders.ts';

/** With caches of its own, like another process. */
export const newContext = (store = new LocalStore(), environment = systemEnvironment) => ({ store, environment });

export const reopenCold = (table, store = new LocalStore()) =>
  openTable(newContext(store, table.context.environment), table);

/** A table of the columns `p`, its partition, and `k`, its key if `keyed`. */
export async function bareTable({
  keyed = false,
  partitionType = types.int,
  options = {},
  context = newContext(),
  path = scratchFolder(),
} = {}) {
  await schemaLogAt(context, { path }).publish({
    id: 0,
    fields: [partitionType, types.int].map((type, id) => ({ id, name: 'pk'[id], type: withNullable(type, false) })),
    highestFieldId: 1,
    partitionKeys: ['p'],
    primaryKeys: keyed ? ['p', 'k'] : [],
    options: { ...(keyed && { bucket: '1' }), ...options },
    timeMillis: context.environment.now(),
  });
  return openTable(context, { path, name: 't' });
}

export function added(table, name, { p = 0, bucket = 0, keys = [0, 9], sequence = [0, 0], ...file } = {}) {
  const [minKey, maxKey] = keys.map((key) => (table.primaryKey.length > 0 ? encodeRow([key], [types.int]) : EMPTY_ROW));
  return {
    kind: 'add',
    partition: partitionOf(table, [p]).bytes,
    bucket,
    totalBuckets: table.bucketCount,
    file: {
      ...{ name, size: 1, rowCount: 1, minKey, maxKey, keyStats: EMPTY_STATS, valueStats: EMPTY_STATS },
      ...{ minSequence: BigInt(sequence[0]), maxSequence: BigInt(sequence[1]), schemaId: 0, level: 0, extraFiles: [] },
      ...{ creationTime: 0, deleteRowCount: 0, source: 'write', ...file },
    },
  };
}

export const deleted = (entry) => ({ ...entry, kind: 'delete' });

/** An index entry; with `marks`, deletion vectors for those data files. */
export function addedIndex(table, name, { p = 0, bucket = 0, marks = undefined } = {}) {
  const vectors = marks?.map((dataFile) => ({ dataFile, offset: 1, length: 1, cardinality: 1 }));
  const file = { type: marks ? 'DELETION_VECTORS' : 'HASH', name, size: 1, rowCount: 1, vectors };
  return { kind: 'add', partition: partitionOf(table, [p]).bytes, bucket, file };
}

export async function tryChange(table, files, rest = {}) {
  return commit(table, { kind: 'APPEND', base: await table.snapshots.latest(), files, ...rest });
}

/** Commits, and returns the snapshot. */
export async function change(table, files, rest = {}) {
  const outcome = await tryChange(table, files, rest);
  assert.equal(outcome.kind, 'committed', outcome.message);
  return outcome.snapshot;
}

/** Like `change`, and what it adds exists on disk. */
export async function changeOnDisk(table, files, rest = {}) {
  const paths = [
    ...[...files, ...(rest.changelog ?? [])].flatMap((entry) =>
      entry.kind === 'add' ? table.paths.dataFileWithExtras(placeOf(table, entry), entry.file) : [],
    ),
    ...(rest.indexes ?? []).flatMap((entry) =>
      entry.kind === 'add' ? table.paths.indexFile(placeOf(table, entry), entry.file) : [],
    ),
  ];
  for (const path of paths) await table.context.store.replace(path, Buffer.of(0), { hint: true });
  return change(table, files, rest);
}

export async function liveNames(table, snapshot = undefined, selection = undefined) {
  const buckets = await liveBuckets(table, snapshot ?? (await table.snapshots.latest()), selection);
  return buckets.flatMap(({ files }) => files.map((file) => file.name));
}

/** The absolute paths of all files below a folder. */
export function filesBelow(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() ? `${entry.parentPath}/${entry.name}` : [])).sort();
}

/** A local store that sends every call through `intercept(method, args, proceed)`. */
export function interceptedStore(intercept) {
  const store = new LocalStore();
  return new Proxy(store, {
    get: (_, method) =>
      typeof store[method] === 'function'
        ? async (...args) => intercept(method, args, () => store[method](...args))
        : store[method],
  });
}
