// A write in two phases. Its files are durable after the first, and a checkpoint can hold all that the second needs.

import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { decodeIndexManifest, encodeIndexManifest } from '../../format/index-manifest-codec.ts';
import type { EntryKind, ManifestEntry } from '../../format/manifest.ts';
import { decodeManifest, encodeManifest } from '../../format/manifest-codec.ts';
import { decodeSnapshot, encodeSnapshot, type Snapshot } from '../../format/snapshot.ts';
import { missingAmong } from '../../storage/read-ahead.ts';
import { corrupt } from '../../types/errors.ts';
import { withDescriptors } from '../blob/content.ts';
import { type Incoming, partitionsOf } from '../buckets/placement.ts';
import type { Identity } from '../commit/change.ts';
import type { Change } from '../commit/commit.ts';
import { deltaEntries } from '../log/live-files.ts';
import { placeOf } from '../log/partition.ts';
import { allFields, columnList, IS_ROW, readRecords } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from '../tracking/options.ts';
import { joinRanges, numberFiles } from '../tracking/ranges.ts';
import { Draft } from './draft.ts';
import { writeOptions } from './options.ts';
import { type Drafted, draftWrite } from './write.ts';

export interface PreparedWrite extends Pick<Drafted, 'partitions' | 'onCommit'> {
  readonly table: Table;
  readonly change: Change;
}

export interface PrepareRequest
  extends Pick<Change, 'base' | 'identity' | 'watermark'>,
    Pick<Incoming, 'changes' | 'estimate'> {
  /** The rows replace the whole table. */
  readonly overwrite: boolean;
  readonly attempt: number;
}

/** Undefined if there is nothing to commit. */
export function prepareWrite(work: Work, table: Table, request: PrepareRequest): Promise<PreparedWrite | undefined> {
  const { changes, estimate, base, identity, watermark, attempt } = request;
  const target = request.overwrite ? table.withOptions({ [writeOptions.dynamicOverwrite.key]: 'false' }) : table;
  return Draft.use(work, target, async (draft) => {
    const drafted = await draftWrite(
      draft,
      base,
      { changes, estimate, overwrite: request.overwrite ? ALWAYS : undefined },
      attempt,
    );
    if (!drafted.change) return undefined;
    draft.keep(drafted.change);
    return { ...drafted, table, change: { ...drafted.change, identity, watermark } };
  });
}

/** The changes that a prepared write holds, as `admit` gave them or merged, so that it can be made again after a conflict. */
export async function preparedChanges(work: Work, table: Table, { files, changelog }: Change): Promise<string> {
  const entries = changelog?.length ? changelog : files;
  const placed = entries.map((entry) => ({ bucket: placeOf(table, entry), file: entry.file }));
  const ranges = splitsColumns(table) ? joinRanges(table, numberFiles(placed, 0).items) : placed;
  const records = await readRecords(work, withDescriptors(table), ranges, allFields(table));
  // A key that moved left a delete in its old partition, which has to come first.
  const keyInPartition = columnList([...table.primaryKey, ...table.partitionKey]);
  const stays =
    table.bucketMode === 'cross-partition' ? `arg_max(${IS_ROW}, pos) OVER (PARTITION BY ${keyInPartition}), ` : '';
  return `SELECT ${columnList(allFields(table))}, kind FROM (${records}) ORDER BY ${stays}file, pos`;
}

function pathsOf({ table, change }: PreparedWrite): string[] {
  const isNew = ({ kind }: { readonly kind: EntryKind }): boolean => kind === 'add';
  return [
    ...[...change.files, ...(change.changelog ?? [])]
      .filter(isNew)
      .flatMap((entry) => table.paths.dataFileWithExtras(placeOf(table, entry), entry.file)),
    ...(change.indexes ?? []).filter(isNew).map((entry) => table.paths.indexFile(placeOf(table, entry), entry.file)),
  ];
}

/** Deletes the files of the tries that did not become `snapshot`. What cannot be deleted is a harmless orphan. */
export async function discardOthers(tries: readonly PreparedWrite[], snapshot: Snapshot): Promise<void> {
  const { table } = tries[0]!;
  const committed = new Set((await deltaEntries(table, snapshot)).map(({ file }) => file.name));
  const others = tries.filter(({ change }) => !change.files.some(({ file }) => committed.has(file.name)));
  await Promise.allSettled(others.flatMap(pathsOf).map((path) => table.context.store.delete(path)));
}

export async function requirePreparedFiles(prepared: PreparedWrite): Promise<void> {
  const { table } = prepared;
  const [path] = await missingAmong(table.context.store, pathsOf(prepared));
  if (path !== undefined) {
    throw corrupt(
      `the job's last commit to table ${table.name} is unfinished, and its file ${path} is gone; restore it, or empty the table and run the job with --fresh`,
    );
  }
}

/** Entries are Paimon's manifests in base 64, and the base is its snapshot file. */
export type SavedWrite = Readonly<{
  schemaId: number;
  base: string | undefined;
  identity: Pick<Identity, keyof Identity> | undefined;
  watermark: number | undefined;
  overwrite: boolean;
  /** The choice of buckets rests on the rows that the table held. */
  readsTable: boolean;
  files: string;
  changelog: string | undefined;
  indexes: string | undefined;
}>;

export function savePrepared({ table, change }: PreparedWrite): SavedWrite {
  const { base, identity, watermark, files, changelog, indexes } = change;
  return {
    schemaId: table.schema.id,
    base: base && encodeSnapshot(base).toString(),
    identity,
    watermark,
    overwrite: change.overwrite !== undefined,
    readsTable: change.read !== undefined,
    files: encodeManifest(files).toString('base64'),
    changelog: changelog?.length ? encodeManifest(changelog).toString('base64') : undefined,
    indexes: indexes?.length ? encodeIndexManifest(indexes).toString('base64') : undefined,
  };
}

export async function restorePrepared(opened: Table, saved: SavedWrite): Promise<PreparedWrite> {
  const table = opened.withSchema(await opened.schemas.get(saved.schemaId));
  const subject = `of table ${table.name} in the job's checkpoint`;
  const entriesOf = (text: string | undefined): ManifestEntry[] =>
    text === undefined ? [] : decodeManifest(Buffer.from(text, 'base64'), subject);
  const change: Change = {
    kind: saved.overwrite ? 'OVERWRITE' : 'APPEND',
    base: saved.base === undefined ? undefined : decodeSnapshot(Buffer.from(saved.base), subject),
    files: entriesOf(saved.files),
    changelog: entriesOf(saved.changelog),
    indexes: saved.indexes === undefined ? [] : decodeIndexManifest(Buffer.from(saved.indexes, 'base64'), subject),
    overwrite: saved.overwrite ? ALWAYS : undefined,
    read: saved.readsTable ? ALWAYS : undefined,
    identity: saved.identity,
    watermark: saved.watermark,
  };
  const partitions = partitionsOf(change.files.map((entry) => placeOf(table, entry)));
  return { table, change, partitions, onCommit: () => undefined };
}
