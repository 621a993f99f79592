import type { JsonObject } from '../../format/json.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import type { TableSchema } from '../../format/schema.ts';
import { type Snapshot, sameSnapshot, snapshotOf, versionedSnapshot } from '../../format/snapshot.ts';
import { requireSafeName } from '../../storage/names.ts';
import type { TableAuthority } from '../../table/authority.ts';
import { UncertainCommit } from '../../table/commit/publish.ts';
import { type FileTotals, totalsOf } from '../../table/history/partition-summary.ts';
import { isInLog } from '../../table/log/live-state.ts';
import { decodePartition, partitionKeyOf } from '../../table/log/partition.ts';
import { MAIN_BRANCH } from '../../table/log/paths.ts';
import { listTags } from '../../table/log/tags.ts';
import type { Table } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import type { ObjectId } from '../catalog.ts';
import { objectRoute, type RestApi, type Route, unless } from './api.ts';
import { formEncode, objectNameOf, PARENT_HEADER, WITHOUT_TOTALS } from './protocol/names.ts';
import { encodeTotals, partitionSpec } from './protocol/tables.ts';
import { changesBetween } from './schema-changes.ts';
import { Refusal } from './transport.ts';

/** Has the server make the changes to one table's history. */
export class RestAuthority implements TableAuthority {
  /** `tableId` is the server's, and keeps a commit from reaching a later table of the same name. */
  constructor(
    private readonly api: RestApi,
    private readonly id: ObjectId,
    private readonly tableId: string | undefined,
  ) {}

  async latestSnapshot(branch: string): Promise<Snapshot | undefined> {
    const read = (json: JsonObject): Snapshot | undefined => {
      const stated = json.optional('snapshot', json.object)?.object('snapshot');
      return stated && snapshotOf(stated);
    };
    try {
      return await this.api.get(this.route(branch, 'snapshot'), read, { headers: { prefer: WITHOUT_TOTALS } });
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      if (error.resourceType === 'SNAPSHOT') return undefined;
      throw invalid(`table ${this.id.database}.${objectNameOf(this.id.name, branch)} has been dropped or renamed`);
    }
  }

  async commit(
    table: Table,
    parent: Snapshot | undefined,
    snapshot: Snapshot,
    entries: readonly ManifestEntry[],
  ): Promise<'published' | 'lost'> {
    const body = {
      tableId: this.tableId,
      // Paimon 2 gives snapshots a UUID, and its servers accept a commit only with that of the parent.
      baseSnapshotUuid: parent?.others?.uuid,
      snapshot: versionedSnapshot(snapshot),
      statistics: statisticsOf(table, entries),
    };
    let isInDoubt = false;
    const onDoubt = (): void => {
      isInDoubt = true;
    };
    const headers = parent && { [PARENT_HEADER]: formEncode(parent.deltaManifestList) };
    try {
      const request = { method: 'POST', body, headers, onDoubt } as const;
      const answer = await this.api.send(this.route(table.branch, 'commit'), request, (json) => json.raw('success'));
      if (answer === true) return 'published';
      if (answer === false && !isInDoubt) return 'lost';
      isInDoubt = true;
      // The id may be taken by our own earlier try.
      const holder = await table.snapshots.find(snapshot.id);
      if (!holder) throw new Error('the catalog did not confirm it');
      return sameSnapshot(holder, snapshot) ? 'published' : 'lost';
    } catch (error) {
      if (!isInDoubt) throw error;
      if (await isInLog(table, snapshot).catch(() => false)) return 'published';
      throw new UncertainCommit(table, snapshot.id, error);
    }
  }

  async changeSchema(table: Table, next: TableSchema): Promise<boolean> {
    const changes = changesBetween(table.schema, next);
    try {
      return await this.api.post(this.route(table.branch), { changes });
    } catch (error) {
      if (error instanceof Refusal && (await table.reopen()).schema.id !== table.schema.id) return false;
      throw error;
    }
  }

  async rollBack(table: Table, target: Snapshot): Promise<void> {
    const tags = (await isInLog(table, target)) ? [] : await listTags(table);
    const tagName = tags.find(({ tag }) => sameSnapshot(tag.snapshot, target))?.name;
    const instant = tagName === undefined ? { type: 'snapshot', snapshotId: target.id } : { type: 'tag', tagName };
    await this.api.post(this.route(table.branch, 'rollback'), { instant });
  }

  async createBranch(table: Table, branch: string, fromTag: string | undefined): Promise<void> {
    if (await unless(409, this.api.post(this.route(table.branch, 'branches'), { branch, fromTag }), false)) return;
    throw invalid(`table ${table.name} already has a branch '${branch}'`);
  }

  async deleteBranch(_: Table, name: string): Promise<void> {
    await this.api.delete(this.route(MAIN_BRANCH, 'branches', requireSafeName(name, 'branch')));
  }

  async fastForward(table: Table, name: string): Promise<void> {
    await this.api.post(this.route(table.branch, 'branches', requireSafeName(name, 'branch'), 'forward'), {});
  }

  private route(branch: string, ...steps: string[]): Route {
    return [...objectRoute('table', this.id).with(-1, objectNameOf(this.id.name, branch)), ...steps];
  }
}

/** What the commit adds to each partition's totals, which may be less than nothing. */
function statisticsOf(table: Table, entries: readonly ManifestEntry[]): object[] {
  const partitions = new Map<string, ManifestEntry[]>();
  for (const entry of entries) {
    const key = partitionKeyOf(entry.partition);
    if (!partitions.get(key)?.push(entry)) partitions.set(key, [entry]);
  }
  return Array.from(partitions.values(), (own) => {
    const total = (kind: ManifestEntry['kind']): FileTotals =>
      totalsOf(own.flatMap((entry) => (entry.kind === kind ? entry.file : [])));
    const [added, deleted] = [total('add'), total('delete')];
    return {
      spec: partitionSpec(table, decodePartition(table, own[0]!.partition)),
      ...encodeTotals({
        records: added.records - deleted.records,
        bytes: added.bytes - deleted.bytes,
        files: added.files - deleted.files,
        lastCreation: added.lastCreation ?? deleted.lastCreation,
      }),
      totalBuckets: own.at(-1)!.totalBuckets,
    };
  });
}
