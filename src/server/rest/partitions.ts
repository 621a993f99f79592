// Partitions are worked out from the newest snapshot, so they are right whoever has written it.
import { type Documents, FileDocuments, objectKind } from '../../catalog/documents.ts';
import { encodeTotals, partitionSpec } from '../../catalog/rest/protocol/tables.ts';
import { JsonObject } from '../../format/json.ts';
import { summarisePartitions } from '../../table/history/partition-summary.ts';
import type { Table } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { type Call, type Route, TABLE } from './call.ts';
import { idOf } from './describe.ts';
import { nameTest, page } from './paging.ts';

const DONE_MARK = objectKind('mark', (json) => json.textMap('partition'));

function doneMarks({ context, paths }: Table): Documents<{ partition: Options }> {
  return new FileDocuments(context.store, `${paths.branchFolder}/.done-partitions`, DONE_MARK);
}

/** Such as `dt=2025-01-31/hour=3`, without the escapes of a folder's name. */
function nameOf({ schema }: Table, spec: Options): string {
  return schema.partitionKeys.map((key) => `${key}=${spec[key]}`).join('/');
}

/** Unlike the name, it differs for `a/b=c` in one column and in two. */
function markOf({ schema }: Table, spec: Options): string {
  return idOf(...schema.partitionKeys.map((key) => spec[key]!));
}

async function partitionsOf(table: Table): Promise<{ name: string; mark: string; described: object }[]> {
  if (table.partitionKey.length === 0) return [];
  const [snapshot, marks] = await Promise.all([table.recentSnapshot(), doneMarks(table).names()]);
  const done = new Set(marks);
  return (await summarisePartitions(table, snapshot)).map((summary) => {
    const spec = partitionSpec(table, summary.partition);
    const mark = markOf(table, spec);
    return { name: nameOf(table, spec), mark, described: { spec, ...encodeTotals(summary), done: done.has(mark) } };
  });
}

function specsIn(call: Call, { name, schema: { partitionKeys } }: Table): Options[] {
  const specs = call.body((json) => json.list('specs').map((spec) => new JsonObject({ spec }, name).textMap('spec')));
  const isWhole = (spec: Options): boolean =>
    Object.keys(spec).length === partitionKeys.length && partitionKeys.every((key) => Object.hasOwn(spec, key));
  if (specs.every(isWhole)) return specs;
  throw invalid(`a partition of table ${name} is named by exactly these columns: ${partitionKeys.join(', ')}`);
}

export const partitionRoutes: readonly Route[] = [
  {
    method: 'GET',
    path: `${TABLE}/partitions`,
    async handle(call) {
      const all = await partitionsOf(await call.table());
      const wanted = nameTest(call, 'partitionNamePattern');
      const byKey = new Map(
        all.flatMap(({ name, mark, described }) => (wanted(name) ? [[`${name}\0${mark}`, described]] : [])),
      );
      return page(call, 'partitions', [...byKey.keys()], (key) => byKey.get(key));
    },
  },
  {
    method: 'POST',
    path: `${TABLE}/partitions/list-by-names`,
    onlyReads: true,
    async handle(call) {
      const table = await call.table();
      const wanted = new Set(specsIn(call, table).map((spec) => markOf(table, spec)));
      const all = await partitionsOf(table);
      return {
        partitions: all.flatMap(({ mark, described }) => (wanted.has(mark) ? described : [])),
        nextPageToken: null,
      };
    },
  },
  {
    method: 'POST',
    path: `${TABLE}/partitions/mark`,
    async handle(call) {
      const table = await call.table();
      for (const partition of specsIn(call, table)) {
        await doneMarks(table).replace(markOf(table, partition), { partition });
      }
    },
  },
];
