import { mayMatch, rangeOfValue } from '../../expr/predicate.ts';
import { decodeJson, encodeJson } from '../../format/json.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { compareDatums } from '../../types/datum.ts';
import { type Consumer, readConsumers } from '../history/consumers.ts';
import { snapshotToRead } from '../history/travel.ts';
import { listBranches } from '../log/branches.ts';
import { MissingMetadata } from '../log/manifests.ts';
import { branchFolder } from '../log/paths.ts';
import { listSnapshots } from '../log/snapshot-list.ts';
import { listTags, type NamedTag } from '../log/tags.ts';
import type { TableRead } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { durationText } from './java-text.ts';
import { bigint, instant, listing, nullable, type SystemTable, text, wallTime } from './listing.ts';

export function snapshotsTable(table: Table): SystemTable {
  const snapshots = ({ filter }: TableRead): Promise<Snapshot[]> =>
    listSnapshots(table, (id) =>
      mayMatch(filter, (position) => (position === 0 ? rangeOfValue(BigInt(id)) : undefined)),
    );
  return listing<Snapshot>(snapshots, [
    bigint('snapshot_id', (snapshot) => snapshot.id),
    bigint('schema_id', (snapshot) => snapshot.schemaId),
    text('commit_user', (snapshot) => snapshot.commitUser),
    bigint('commit_identifier', (snapshot) => snapshot.commitIdentifier),
    text('commit_kind', (snapshot) => snapshot.commitKind),
    instant('commit_time', (snapshot) => snapshot.timeMillis),
    text('base_manifest_list', (snapshot) => snapshot.baseManifestList),
    text('delta_manifest_list', (snapshot) => snapshot.deltaManifestList),
    nullable(text('changelog_manifest_list', (snapshot) => snapshot.changelogManifestList)),
    nullable(bigint('total_record_count', (snapshot) => snapshot.totalRecordCount)),
    nullable(bigint('delta_record_count', (snapshot) => snapshot.deltaRecordCount)),
    nullable(bigint('changelog_record_count', (snapshot) => snapshot.changelogRecordCount)),
    nullable(bigint('watermark', (snapshot) => snapshot.watermark)),
  ]);
}

export function tagsTable(table: Table): SystemTable {
  const tags = async (): Promise<NamedTag[]> =>
    (await listTags(table)).sort((left, right) => compareDatums(left.name, right.name));
  return listing<NamedTag>(tags, [
    text('tag_name', ({ name }) => name),
    bigint('snapshot_id', ({ tag }) => tag.snapshot.id),
    bigint('schema_id', ({ tag }) => tag.snapshot.schemaId),
    instant('commit_time', ({ tag }) => tag.snapshot.timeMillis),
    nullable(bigint('record_count', ({ tag }) => tag.snapshot.totalRecordCount)),
    nullable(wallTime('create_time', ({ tag }) => tag.createTime)),
    nullable(
      text('time_retained', ({ tag }) => (tag.timeRetained === undefined ? undefined : durationText(tag.timeRetained))),
    ),
  ]);
}

export function branchesTable(table: Table): SystemTable {
  type Branch = { name: string; created: number };
  const branches = async (): Promise<Branch[]> => {
    const found: Branch[] = [];
    for (const name of await listBranches(table)) {
      const status = await table.context.store.status(branchFolder(table.path, name));
      if (status) found.push({ name, created: status.modified });
    }
    return found;
  };
  return listing<Branch>(branches, [
    text('branch_name', ({ name }) => name),
    instant('create_time', ({ created }) => created),
  ]);
}

export function consumersTable(table: Table): SystemTable {
  return listing<Consumer>(
    () => readConsumers(table),
    [text('consumer_id', ({ id }) => id), bigint('next_snapshot_id', ({ nextSnapshot }) => nextSnapshot)],
  );
}

/** What Spark's ANALYZE TABLE has stored. */
export function statisticsTable(table: Table): SystemTable {
  type Statistics = {
    snapshotId: number;
    schemaId: number;
    rows: bigint | undefined;
    bytes: bigint | undefined;
    columns: string;
  };
  const statistics = async (): Promise<Statistics[]> => {
    const name = (await snapshotToRead(table)).snapshot?.statistics;
    if (name === undefined) return [];
    const path = table.paths.statistics(name);
    const bytes = await table.context.store.read(path);
    if (!bytes) throw new MissingMetadata(path);
    return decodeJson(bytes, `statistics ${path}`, (json) => [
      {
        snapshotId: json.number('snapshotId'),
        schemaId: json.number('schemaId'),
        rows: json.optional('mergedRecordCount', json.long),
        bytes: json.optional('mergedRecordSize', json.long),
        // Java's printer puts a space before each colon.
        columns: encodeJson(json.raw('colStats') ?? {})
          .toString()
          .replace(/^( *"(?:[^"\\]|\\.)*"):/gm, '$1 :')
          .replace(/^\{\}$/, '{ }'),
      },
    ]);
  };
  return listing<Statistics>(statistics, [
    bigint('snapshot_id', ({ snapshotId }) => snapshotId),
    bigint('schema_id', ({ schemaId }) => schemaId),
    nullable(bigint('mergedRecordCount', ({ rows }) => rows)),
    nullable(bigint('mergedRecordSize', ({ bytes }) => bytes)),
    nullable(text('colstat', ({ columns }) => columns)),
  ]);
}
