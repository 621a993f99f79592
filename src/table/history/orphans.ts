import type { FileStatus, FolderEntry } from '../../storage/file-store.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { invalid } from '../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import { isLinkedCopy } from '../blob/presign.ts';
import { pathOptions } from '../log/paths.ts';
import type { Table } from '../table.ts';
import { readConsumers, WRITER_PREFIX } from './consumers.ts';
import { allBranches, surveyNeeds } from './reclaim.ts';

const TEMPORARY = /^\.(staging-.*|.*\.tmp)$/;

export interface OrphanRequest {
  /** Younger files may belong to a commit that is under way. By default a day ago. */
  readonly olderThan?: number | undefined;
  readonly dryRun?: boolean | undefined;
}

/** A file, or a temporary folder with all that it holds. */
export interface Orphan {
  readonly path: string;
  readonly size: number;
}

/** Deletes the files that no snapshot or tag of any branch needs, and what crashed writers have left. */
export async function removeOrphans(table: Table, request: OrphanRequest = {}): Promise<Orphan[]> {
  const { store, environment } = table.context;
  const { olderThan = environment.now() - MILLIS_PER_DAY } = request;
  if (olderThan > environment.now()) {
    throw invalid('older_than must be in the past: files that are being written now are in no snapshot yet');
  }
  // Listing comes first, so that the survey has seen every commit of a file that is listed.
  const candidates = [...(await tableFiles(table)), ...(await temporaries(table))];
  const spareFrom = Math.min(olderThan, await oldestPreparedCommit(table));
  const isNeeded = await surveyNeeds(table);
  const unneeded = candidates.filter(
    (candidate) => !isNeeded(candidate) && !isLinkedCopy(candidate, environment.now()),
  );
  const orphans = await overlapped(store, unneeded, async (path) => {
    const extent = await extentOf(table, path);
    if (!extent || extent.modified >= spareFrom) return [];
    if (!request.dryRun) await (extent.isFolder ? store.deleteTree(path) : store.delete(path));
    return [{ path, size: extent.size }];
  });
  return orphans.flat();
}

/** A job that died between its checkpoint and its commit needs those files when it starts again, however late. */
async function oldestPreparedCommit(table: Table): Promise<number> {
  const consumers = (await Promise.all((await allBranches(table)).map(readConsumers))).flat();
  return Math.min(...consumers.filter(({ id }) => id.startsWith(WRITER_PREFIX)).map(({ modified }) => modified));
}

/** Only folders that Paimon fills are looked into. */
async function tableFiles(table: Table): Promise<string[]> {
  const dataDirectory = pathOptions.dataDirectory.read(table.schema.options);
  let folders = [dataDirectory ? `${table.path}/${dataDirectory}` : table.path];
  for (const pattern of [...table.partitionKey.map(() => /=/), /^bucket-/]) {
    folders = await childrenOf(table, folders, ({ name, isFolder }) => isFolder && pattern.test(name));
  }
  folders.push(...['manifest', 'index', 'statistics'].map((name) => `${table.path}/${name}`));
  return childrenOf(table, folders, ({ isFolder }) => !isFolder);
}

async function temporaries(table: Table): Promise<string[]> {
  const logs = (await allBranches(table)).flatMap(({ paths }) =>
    ['snapshot', 'schema', 'tag', 'consumer', 'changelog'].map((name) => `${paths.branchFolder}/${name}`),
  );
  return childrenOf(table, [table.path, `${table.path}/branch`, ...logs], ({ name }) => TEMPORARY.test(name));
}

async function childrenOf(
  table: Table,
  folders: readonly string[],
  accept: (entry: FolderEntry) => boolean,
): Promise<string[]> {
  const { store } = table.context;
  const listings = await overlapped(store, folders, (folder) => store.list(folder));
  return listings.flatMap((entries, i) => entries.filter(accept).map(({ name }) => `${folders[i]}/${name}`));
}

/** A folder is as young as the youngest thing in it. */
async function extentOf(table: Table, path: string): Promise<FileStatus | undefined> {
  const status = await table.context.store.status(path);
  if (!status?.isFolder) return status;
  const extent = { ...status, size: 0 };
  for (const child of await childrenOf(table, [path], () => true)) {
    const { size = 0, modified = Infinity } = (await extentOf(table, child)) ?? {};
    extent.size += size;
    extent.modified = Math.max(extent.modified, modified);
  }
  return extent;
}
