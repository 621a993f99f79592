// Files are written in a hidden folder and moved into place only when all of them are whole.
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { column, type Relation } from '../../engine/relation.ts';
import { quoteText, raise, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { columnsOf } from '../../expr/predicate.ts';
import { partitionPath } from '../../format/partition-path.ts';
import type { Sink, SinkRequest } from '../../sql/ports.ts';
import type { FileStore, FinishedFile } from '../../storage/file-store.ts';
import { LocalStore } from '../../storage/local-store.ts';
import { type Field, isTimestamp, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { ConnectorContext, ConnectorTable } from '../connector.ts';
import { filesystemOptions, type Layout, layoutOf } from './options.ts';
import { mayHold, tableFiles } from './source.ts';
import { type FolderWriter, folderSink } from './stream-sink.ts';

export function filesystemSink(table: ConnectorTable, { environment }: ConnectorContext): Sink {
  const layout = layoutOf(table);
  const { root, format } = layout;
  const store = new LocalStore();
  const writer: FolderWriter = {
    root,
    store,
    async write(work, rows, staging) {
      if ((await store.status(root))?.isFolder === false)
        throw invalid(`${root} is a file, but table ${table.name} writes to a folder`);
      await store.makeFolder(staging);
      work.step(`writing ${table.name}`);
      // Names sort by time, so that rows read back in the order of their statements.
      const stem = `part-${environment.now()}-${environment.uuid()}`;
      const files: FinishedFile[] = [];
      let rowCount = 0;
      for (const [i, { folder, part }] of (await splitByFolder(work, table, layout, rows)).entries()) {
        table.checkPath?.(folder);
        await mkdir(join(staging, `${i}`));
        const written = await format.write(work, part, layout.storedFields, join(staging, `${i}`), table.options);
        for (const localFile of written.paths)
          files.push({ localFile, path: join(folder, `${stem}-${files.length}.${format.suffix}`) });
        rowCount += written.rowCount;
      }
      return { files, rowCount };
    },
    async markSuccess(paths) {
      if (layout.keys.length === 0 || !filesystemOptions.commitPolicy.isSet(table.options)) return;
      const marker = filesystemOptions.successFile.read(table.options);
      for (const folder of new Set(paths.map(dirname))) await store.replace(join(folder, marker), new Uint8Array());
    },
  };
  return {
    fields: table.fields,
    stream: { accepts: format.changes ? 'changelog' : 'inserts', open: () => folderSink(writer) },
    async write(work, rows, request) {
      if (rows.changes && !format.changes) {
        throw invalid(
          `table ${table.name} takes only inserts, but the query gives changes; use the format 'debezium-json'`,
        );
      }
      const staging = join(root, `.part-${environment.uuid()}`);
      work.defer(() => store.deleteTree(staging));
      const { files, rowCount } = await writer.write(work, rows, staging);
      const paths = files.map(({ path }) => path);
      const replaced = request.overwrite ? await replacedFiles(table, layout, paths.map(dirname), request) : [];
      work.signal.throwIfAborted();
      await publish(store, files, replaced);
      await writer.markSuccess(paths);
      return rowCount;
    },
  };
}

/** Each partition's folder, with its rows in order and without the partition columns. */
async function splitByFolder(
  work: Work,
  table: ConnectorTable,
  layout: Layout,
  rows: Relation,
): Promise<{ folder: string; part: Relation }[]> {
  const { root, keys, keyFields, stored, storedFields } = layout;
  const kind = rows.changes ? ', kind' : '';
  const required = table.fields.map(({ name, type }, i) =>
    type.nullable
      ? column(i)
      : `coalesce(${column(i)}, ${raise(quoteText(`column '${name}' of ${table.name} is NOT NULL, but a row has NULL there`))})`,
  );
  const whole = { ...rows, sql: `SELECT ${selectList(required)}${kind} FROM (${rows.sql})` };
  if (keys.length === 0) return [{ folder: root, part: whole }];

  const keyList = keys.map(column).join();
  const arrived = await work.stage(whole);
  const { table: sorted } = await work.stage({ ...rows, sql: `${arrived.sql} ORDER BY ${keyList}, rowid` });
  const ranges = await work.rows(
    `SELECT min(rowid), max(rowid), ${keyList} FROM ${sorted} GROUP BY ${keyList} ORDER BY 1`,
    [types.bigint, types.bigint, ...keyFields.map((field) => field.type)],
  );
  return ranges.map(([first, last, ...values]) => ({
    folder: folderOf(table, layout, values),
    part: {
      ...rows,
      types: storedFields.map((field) => field.type),
      sql: `SELECT ${selectList(stored.map(column))}${kind} FROM ${sorted} WHERE rowid BETWEEN ${first} AND ${last}`,
    },
  }));
}

/** As in Flink: the partitions that get rows, and the one that a PARTITION clause names in full. */
async function replacedFiles(
  table: ConnectorTable,
  layout: Layout,
  folders: readonly string[],
  { partition }: SinkRequest,
): Promise<string[]> {
  const existing = await tableFiles(table, layout);
  if (layout.keys.length === 0)
    return existing.filter(({ path }) => dirname(path) === layout.root).map(({ path }) => path);
  const named = columnsOf(partition).length === layout.keys.length;
  const written = new Set(folders);
  return existing
    .filter(
      (file) => written.has(folderOf(table, layout, file.partition)) || (named && mayHold(file, partition, layout)),
    )
    .map(({ path }) => path);
}

function folderOf(table: ConnectorTable, { root, keyFields }: Layout, values: readonly Datum[]): string {
  // Flink reads a date as a cast prints it, and a timestamp as Java does.
  const naming = ({ type }: Field): Options => ({ ...table.options, 'partition.legacy-name': `${isTimestamp(type)}` });
  return join(root, ...keyFields.map((field, i) => partitionPath([field], [values[i]!], naming(field))));
}

/** A folder has no atomic commit. Old files go last, so that a crash leaves too many rows and never too few. */
async function publish(store: FileStore, files: readonly FinishedFile[], replaced: readonly string[]): Promise<void> {
  try {
    await store.adopt(files);
  } catch (error) {
    await Promise.allSettled(files.map(({ path }) => store.delete(path)));
    throw error;
  }
  for (const path of replaced) await store.delete(path);
}
