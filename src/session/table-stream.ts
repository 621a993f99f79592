// Paimon tables as the sources of streaming queries.

import { allOf } from '../expr/predicate.ts';
import type { Source, SourceStream, StreamRequest } from '../sql/ports.ts';
import type { JobContext } from '../sql/streams.ts';
import { ChainFeed, type ChainPosition } from '../table/chain/feed.ts';
import { isChained, requireUnchained } from '../table/chain/options.ts';
import { type FeedPosition, type FeedRequest, TableFeed } from '../table/changes/feed.ts';
import { changeOptions } from '../table/changes/options.ts';
import { type ChangeForm, storesUpserts } from '../table/changes/step-changes.ts';
import { storedFormOf } from '../table/changes/stored.ts';
import { startModeOf, startOptions } from '../table/history/start-options.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { type ChangeLog, changeLog } from '../table/system/row-tables.ts';
import type { Table } from '../table/table.ts';
import { unsupported } from '../types/errors.ts';
import type { Json } from '../types/json.ts';

import { chosenPartitions } from './table-source.ts';

const onlyGrows = (table: Table): boolean =>
  table.primaryKey.length === 0 || mergeOptions.engine.read(table.options) === 'first-row';

/** Other tables are read by key, bucket or partition, which says nothing of when their rows were written. */
const isOneLog = (table: Table): boolean =>
  table.primaryKey.length === 0 &&
  table.partitionKey.length === 0 &&
  table.bucketCount <= 1 &&
  changeOptions.watermarkPace.read(table.options) === 'on-event';

const isBounded = (table: Table): boolean => changeOptions.lastWatermark.isSet(table.options);

function startsAmid({ options }: Table): boolean {
  const mode = startModeOf(options);
  if (mode === 'from-snapshot') return (startOptions.snapshotId.read(options) ?? 0) > 1;
  return mode === 'latest' || mode === 'from-timestamp';
}

/** Its records may delete rows that lie in other partitions, so it has no old rows to give. */
function chainStream(table: Table): SourceStream {
  return {
    mode: storedFormOf(table) === 'changelog' ? 'changelog' : 'upserts',
    bounded: isBounded(table),
    open: (job, request, position) =>
      ChainFeed.open(
        job.lifetime,
        table,
        feedRequest(job, table, request, 'stored'),
        position as ChainPosition | undefined,
      ),
  };
}

export function tableStream(table: Table): SourceStream {
  if (isChained(table)) return chainStream(table);
  const inserts = onlyGrows(table);
  // As in Flink, each key's first change is then taken for an insert.
  const unknowing = startsAmid(table) && storedFormOf(table) === 'delta';
  const upserts = unknowing || storesUpserts(table);
  const recordsFor = ({ oldRows, shown }: StreamRequest): ChangeForm['records'] => {
    if (inserts) return 'inserts';
    if (oldRows) return 'exact';
    if (shown && !unknowing) return storedFormOf(table) === 'changelog' ? 'stored' : 'exact';
    return upserts ? 'upserts' : 'exact';
  };
  return {
    mode: inserts ? 'inserts' : upserts ? 'upserts' : 'changelog',
    oldRows: !inserts && !unknowing,
    startsAmid: startsAmid(table),
    ordered: isOneLog(table),
    bounded: isBounded(table),
    open: (job, request, position) =>
      openFeed(
        job,
        table,
        { ...request, filter: allOf([request.filter, chosenPartitions(table)]) },
        recordsFor(request),
        position,
      ),
  };
}

function openFeed(
  job: JobContext,
  table: Table,
  request: StreamRequest,
  records: ChangeForm['records'],
  position: Json | undefined,
  keepRetractions = false,
): Promise<TableFeed> {
  const asked = feedRequest(job, table, request, records, keepRetractions);
  return TableFeed.open(job.lifetime, table, asked, position as FeedPosition | undefined);
}

function feedRequest(
  job: JobContext,
  table: Table,
  { columns, filter, id, shown = false, oldRows, eventTime = false }: StreamRequest,
  records: ChangeForm['records'],
  keepRetractions = false,
): FeedRequest {
  return {
    columns,
    filter,
    records,
    keepRetractions,
    shown: shown && !oldRows,
    once: job.once,
    singleCommits: eventTime && !isOneLog(table),
    holder: job.durable ? `${job.id}-${id}` : undefined,
    warn: (message) => job.notice('warning', message),
  };
}

/** Of the system tables, only those that show the table's own rows go on; the others are read once. */
export function withSystemStream(source: Source, table: Table, system: string): Source {
  if (system === 'audit_log' || system === 'binlog')
    return { ...source, stream: logStream(table, changeLog(table, system)) };
  if (system !== 'ro') return source;
  if (table.primaryKey.length === 0) return { ...source, stream: tableStream(table) };
  const open = (): never => {
    throw unsupported(`a streaming read of ${table.name}$ro, which has a primary key,`, {
      remedy: 'read the table itself, or use batch mode',
    });
  };
  return { ...source, stream: { mode: 'inserts', open } };
}

function logStream(table: Table, log: ChangeLog): SourceStream {
  return {
    mode: 'inserts',
    bounded: isBounded(table),
    async open(job, request, position) {
      requireUnchained(table, 'a stream of a system table');
      const feed = await openFeed(job, table, { ...request, ...log.recordsFor(request) }, 'stored', position, true);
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
