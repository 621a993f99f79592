// A client has written its files, and asks for its snapshot to become the table's next.

import { PARENT_HEADER } from '../../catalog/rest/protocol/names.ts';
import { fileIdentity, type ManifestFile } from '../../format/manifest.ts';
import { type Snapshot, snapshotOf } from '../../format/snapshot.ts';
import { formDecode } from '../../storage/remote/address.ts';
import { publish } from '../../table/commit/publish.ts';
import { isSealed } from '../../table/commit/seal.ts';
import { isInLog } from '../../table/log/live-state.ts';
import { manifestsOf, readManifestList, readManifests } from '../../table/log/manifests.ts';
import { bucketKeyOf } from '../../table/log/partition.ts';
import type { Table } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import { type Call, type Route, TABLE } from './call.ts';
import { RestFailure } from './failure.ts';
import { tableIdOf } from './tables.ts';

export const commitRoute: Route = {
  method: 'POST',
  path: `${TABLE}/commit`,
  async handle(call) {
    const snapshot = call.body((json) => snapshotOf(json.object('snapshot')));
    const claimedId = call.body((json) => json.optional('tableId', json.text));
    const table = await call.table();
    const [tableId, latest, absent] = await Promise.all([
      tableIdOf(table),
      table.recentSnapshot(),
      absentFile(table, snapshot),
    ]);
    if ((claimedId ?? tableId) !== tableId) {
      throw new RestFailure(404, `table ${table.name} has been dropped and created again`, 'TABLE', table.name);
    }
    // A client whose answer was lost asks again.
    if (snapshot.id !== (latest?.id ?? 0) + 1) return { success: await isInLog(table, snapshot) };
    if (absent) {
      throw invalid(`the server does not find ${absent}; a client must write to the same storage as the server`);
    }
    if ((latest && !(await isBuiltOn(call, table, snapshot, latest))) || (await isSealed(table, latest))) {
      return { success: false };
    }
    // The same conditional creation as any writer's, so this needs no lock, and nor do several servers.
    return { success: (await publish(table, latest, snapshot)) === 'published' || (await isInLog(table, snapshot)) };
  },
};

/** A snapshot that names a file which is not there would leave the table unreadable. */
async function absentFile(table: Table, snapshot: Snapshot): Promise<string | undefined> {
  const { baseManifestList, deltaManifestList, changelogManifestList, indexManifest, schemaId } = snapshot;
  const names = [baseManifestList, deltaManifestList, changelogManifestList, indexManifest];
  const paths = names.flatMap((name) => (name === undefined ? [] : table.paths.manifest(name)));
  if (schemaId !== table.schema.id) paths.push(table.schemas.path(schemaId));
  const statuses = await Promise.all(paths.map((path) => table.context.store.status(path)));
  return paths.find((_, i) => !statuses[i]);
}

/** After a rollback the right id is not enough, since another snapshot may have taken that of the parent. */
async function isBuiltOn(call: Call, table: Table, snapshot: Snapshot, parent: Snapshot): Promise<boolean> {
  const named = call.headers[PARENT_HEADER];
  if (typeof named === 'string') return formDecode(named) === parent.deltaManifestList;
  const uuid = call.body((json) => json.optional('baseSnapshotUuid', json.text));
  if (uuid !== undefined) return uuid === parent.others?.uuid;
  // Paimon 1 does not say, but its base list holds the parent's manifests, or what it has merged them into.
  const [base, earlier] = await Promise.all([readManifestList(table, snapshot, 'base'), manifestsOf(table, parent)]);
  return haveSameFiles(table, base.filter(isNotAmong(earlier)), earlier.filter(isNotAmong(base)));
}

function isNotAmong(manifests: readonly ManifestFile[]): (manifest: ManifestFile) => boolean {
  const names = new Set(manifests.map(({ name }) => name));
  return ({ name }) => !names.has(name);
}

/** Whether two runs of manifests add and delete the same files in all, as a merge leaves them. */
async function haveSameFiles(table: Table, left: ManifestFile[], right: ManifestFile[]): Promise<boolean> {
  const balance = new Map<string, number>();
  for (const [manifests, sign] of [
    [left, 1],
    [right, -1],
  ] as const) {
    for (const entry of await readManifests(table, manifests)) {
      const key = `${bucketKeyOf(entry)}/${fileIdentity(entry.file)}`;
      balance.set(key, (balance.get(key) ?? 0) + (entry.kind === 'add' ? sign : -sign));
    }
  }
  return [...balance.values()].every((count) => count === 0);
}
