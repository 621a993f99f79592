// Paimon tables as the sources of streaming queries.
import { allOf } from '../expr/predicate.ts';
import type { Source, SourceStream, StreamRequest } from '../sql/ports.ts';
import type { JobContext } from '../sql/streams.ts';
import { type FeedPosition, type FeedRequest, TableFeed } from '../table/changes/feed.ts';
import { changeOptions } from '../table/changes/options.ts';
import { type ChangeForm, storesUpserts } from '../table/changes/step-changes.ts';
import { storedFormOf } from '../table/changes/stored.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { type ChangeLog, changeLog } from '../table/system/row-tables.ts';
import type { Table } from '../table/table.ts';
import { unsupported } from '../types/errors.ts';
import type { Json } from '../types/json.ts';

import { chosenPartitions } from './table-source.ts';

const onlyGrows = (table: Table): boolean =>
  table.primaryKey.length === 0 || mergeOptions.engine.read(table.options) === 'first-row';

const isBounded = (table: Table): boolean => changeOptions.lastWatermark.isSet(table.options);

export function tableStream(table: Table): SourceStream {
  const inserts = onlyGrows(table);
  return {
    mode: inserts ? 'inserts' : storesUpserts(table) ? 'upserts' : 'changelog',
    oldRows: !inserts,
    bounded: isBounded(table),
    open: (job, request, position) =>
      openFeed(
        job,
        table,
        { ...request, filter: allOf([request.filter, chosenPartitions(table)]) },
        recordsFor(table, request),
        position,
      ),
  };
}

function recordsFor(table: Table, { oldRows, shown }: StreamRequest): ChangeForm['records'] {
  if (onlyGrows(table)) return 'inserts';
  if (oldRows) return 'exact';
  if (shown) return storedFormOf(table) === 'changelog' ? 'stored' : 'exact';
  return storesUpserts(table) ? 'upserts' : 'exact';
}

function openFeed(
  job: JobContext,
  table: Table,
  { columns, filter, id, shown = false, oldRows, eventTime = false }: StreamRequest,
  records: ChangeForm['records'],
  position: Json | undefined,
): Promise<TableFeed> {
  const request: FeedRequest = {
    columns,
    filter,
    records,
    shown: shown && !oldRows,
    once: job.once,
    singleCommits: eventTime,
    holder: job.durable ? `${job.id}-${id}` : undefined,
    warn: (message) => job.notice('warning', message),
  };
  return TableFeed.open(job.lifetime, table, request, position as FeedPosition | undefined);
}

/** Of the system tables, only those that show the table's own rows go on; the others are read once. */
export function withSystemStream(source: Source, table: Table, system: string): Source {
  if (system === 'audit_log' || system === 'binlog')
    return { ...source, stream: logStream(table, changeLog(table, system)) };
  if (system !== 'ro') return source;
  if (table.primaryKey.length === 0) return { ...source, stream: tableStream(table) };
  const open = (): never => {
    throw unsupported(`a streaming read of ${table.name}$ro, which has a primary key,`);
  };
  return { ...source, stream: { mode: 'inserts', open } };
}

function logStream(table: Table, log: ChangeLog): SourceStream {
  return {
    mode: 'inserts',
    bounded: isBounded(table),
    async open(job, request, position) {
      const feed = await openFeed(job, table, { ...request, ...log.recordsFor(request) }, 'stored', position);
      return {
        wait: (signal) => feed.wait(signal),
        committed: () => feed.committed(),
        async read(work) {
          const batch = await feed.read(work);
          return { ...batch, rows: batch.rows && log.rowsOf(batch.rows.sql, request) };
        },
      };
    },
  };
}
