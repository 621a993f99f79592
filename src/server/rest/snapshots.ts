import { WITHOUT_TOTALS } from '../../catalog/rest/protocol/names.ts';
import { encodeTotals } from '../../catalog/rest/protocol/tables.ts';
import type { JsonObject } from '../../format/json.ts';
import { type Snapshot, versionedSnapshot } from '../../format/snapshot.ts';
import { totalsOf } from '../../table/history/partition-summary.ts';
import { rollbackTo } from '../../table/history/rollback.ts';
import { storeCache } from '../../table/log/caches.ts';
import { liveBuckets } from '../../table/log/live-files.ts';
import { findTag, listTags } from '../../table/log/tags.ts';
import type { Table } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import { type Route, TABLE } from './call.ts';
import { missing } from './failure.ts';
import { page } from './paging.ts';

/** By the name of a snapshot's delta list. A streaming reader asks for the same snapshot again and again. */
const knownTotals = storeCache<object>(10_000, () => 1);

async function totalsAt(table: Table, snapshot: Snapshot): Promise<object> {
  const [cache, key] = [knownTotals(table), table.paths.manifest(snapshot.deltaManifestList)];
  const totals =
    cache.get(key) ?? encodeTotals(totalsOf((await liveBuckets(table, snapshot)).flatMap(({ files }) => files)));
  cache.set(key, totals);
  return totals;
}

/** A version is `EARLIEST`, `LATEST`, a snapshot's id or a tag's name. */
async function snapshotAt(table: Table, version: string): Promise<Snapshot | undefined> {
  if (version === 'EARLIEST') return table.snapshots.earliest();
  if (version === 'LATEST') return table.recentSnapshot();
  const numbered = /^\d{1,15}$/.test(version) ? await table.snapshots.find(Number(version)) : undefined;
  return numbered ?? (await findTag(table, version))?.snapshot;
}

/** From the history, or from a tag that has outlived it. */
export async function snapshotById(table: Table, id: number): Promise<Snapshot> {
  const snapshot =
    (await table.snapshots.find(id)) ?? (await listTags(table)).find(({ tag }) => tag.snapshot.id === id)?.tag.snapshot;
  if (snapshot) return snapshot;
  throw missing('SNAPSHOT', String(id));
}

export async function taggedSnapshot(table: Table, name: string): Promise<Snapshot> {
  const tag = await findTag(table, name);
  if (tag) return tag.snapshot;
  throw missing('TAG', name);
}

function decodeInstant(json: JsonObject): string | number {
  const instant = json.object('instant');
  return instant.text('type') === 'tag' ? instant.text('tagName') : instant.number('snapshotId');
}

/** Sorts as the newest first. */
const keyOf = (id: number): string => String(Number.MAX_SAFE_INTEGER - id);

export const snapshotRoutes: readonly Route[] = [
  {
    method: 'GET',
    path: `${TABLE}/snapshot`,
    async handle(call) {
      const table = await call.table();
      const snapshot = await table.recentSnapshot();
      if (!snapshot) throw missing('SNAPSHOT', 'LATEST');
      const totals = call.headers.prefer === WITHOUT_TOTALS ? {} : await totalsAt(table, snapshot);
      return { snapshot: { snapshot: versionedSnapshot(snapshot), ...totals } };
    },
  },
  {
    method: 'GET',
    path: `${TABLE}/snapshots/:version`,
    async handle(call) {
      const snapshot = await snapshotAt(await call.table(), call.parameter('version'));
      if (!snapshot) throw missing('SNAPSHOT', call.parameter('version'));
      return { snapshot: versionedSnapshot(snapshot) };
    },
  },
  {
    method: 'GET',
    path: `${TABLE}/snapshots`,
    async handle(call) {
      const { snapshots } = await call.table();
      return page(call, 'snapshots', (await snapshots.ids()).map(keyOf), async (key) => {
        const snapshot = await snapshots.find(Number.MAX_SAFE_INTEGER - Number(key));
        return snapshot && versionedSnapshot(snapshot);
      });
    },
  },
  {
    method: 'POST',
    path: `${TABLE}/rollback`,
    async handle(call) {
      const [instant, table] = [call.body(decodeInstant), await call.table()];
      const from = call.body((json) => json.optional('fromSnapshot', json.number));
      const target = await (typeof instant === 'string'
        ? taggedSnapshot(table, instant)
        : snapshotById(table, instant));
      if (from !== undefined && from !== (await table.snapshots.latest())?.id) {
        throw invalid(
          `snapshot ${from} is not the newest of table ${table.name}, so nothing was rolled back; look at its snapshots again, and repeat the request`,
        );
      }
      await rollbackTo(table, target);
    },
  },
];
