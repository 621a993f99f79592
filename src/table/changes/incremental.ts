// Batch reads of the changes between two points of a table's history.

import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { optionTypes } from '../../types/options.ts';
import { requireUnchained } from '../chain/options.ts';
import { pinSnapshot } from '../history/pins.ts';
import { snapshotsAround } from '../history/snapshot-search.ts';
import { startModeOf, startOptions } from '../history/start-options.ts';
import { tagPeriodOf } from '../history/tag-periods.ts';
import { localTime } from '../history/wall-clock.ts';
import { findTag, getTag, tagNames } from '../log/tags.ts';
import { requireSupport } from '../options/support.ts';
import { IS_ROW, type PlacedFile, readRecords } from '../scan/records.ts';
import { type ScanMode, scanTable, type TableRead, type TableScan } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { differencesBetween } from './differences.ts';
import { changeOptions } from './options.ts';
import { changedRows } from './row-changes.ts';
import { firstSnapshotSince } from './start.ts';
import { storedFiles, storedFormOf } from './stored.ts';

/** The snapshots after `after`, up to and including `last`. Between tags, only the two ends still exist. */
type Span = { readonly after: number; readonly last: number; readonly tags?: readonly [Snapshot, Snapshot] };

const NOTHING: Span = { after: 0, last: 0 };

/** What a batch read gives under the table's options: the rows of a snapshot, or the changes of a span. */
export function scanRowsOrChanges(work: Work, table: Table, read: TableRead, mode: ScanMode = {}): Promise<TableScan> {
  return (startModeOf(table.options) === 'incremental' ? scanIncremental : scanTable)(work, table, read, mode);
}

async function scanIncremental(
  work: Work,
  table: Table,
  { columns, filter }: TableRead,
  { keepRetractions = false }: ScanMode = {},
): Promise<TableScan> {
  requireSupport(table, 'read');
  requireUnchained(table, 'an incremental read');
  const { after, last, tags } = await spanOf(table);
  const stated = changeOptions.incrementalMode.read(table.options);
  const form = tags ? 'diff' : stated === 'auto' ? storedFormOf(table) : stated;
  let files: PlacedFile[] = [];
  let records: string | undefined;
  if (after < last && form === 'diff') {
    const [from, to] = tags ?? [
      after === 0 ? undefined : await table.snapshots.get(after),
      await table.snapshots.get(last),
    ];
    pinSnapshot(work, table, from ?? to);
    const changes = await changedRows(work, table, await differencesBetween(table, from, to, filter), {
      storedKinds: true,
    });
    records = changes && `SELECT * FROM (${changes}) WHERE kind <> ${RowKind.updateBefore}`;
  } else if (after < last && form !== 'diff') {
    // An end that does not exist is reported before a long walk towards it.
    await table.snapshots.get(last);
    pinSnapshot(work, table, await table.snapshots.get(after + 1));
    const snapshots = await table.snapshots.range(after + 1, last);
    files = (await overlapped(table.context.store, snapshots, (one) => storedFiles(table, one, form, filter))).flat();
  }
  records ??= await readRecords(work, table, files, [...new Set(columns)]);
  const selected = selectList(columns.map((position) => `changes.${column(position)}`));
  return {
    sql: `SELECT ${selected}${keepRetractions ? ', kind' : ''} FROM (${records}) AS changes${keepRetractions ? '' : ` WHERE ${IS_ROW}`}`,
    types: table.typesOf(columns),
    changes: keepRetractions,
    summary: `${form} after snapshot ${after} up to ${last}`,
  };
}

function spanOf(table: Table): Promise<Span> {
  const { between, betweenTimes, toAutomaticTag } = startOptions;
  const tag = toAutomaticTag.read(table.options);
  if (tag !== undefined) return spanToAutomaticTag(table, tag);
  const option = between.isSet(table.options) ? between : betweenTimes;
  const text = option.read(table.options)!;
  const [start, end, extra] = text.split(',').map((part) => part.trim());
  if (!start || !end || extra !== undefined) {
    throw invalid(`option '${option.key}' must be a start and an end with a comma between them, not '${text}'`);
  }
  return option === between ? spanOfNames(table, start, end) : spanOfTimes(table, start, end);
}

function requireOrder(start: number, end: number, key: string): void {
  if (end < start) throw invalid(`option '${key}' must have its start first, but ${start} is after ${end}`);
}

function spanOfTags(from: Snapshot, to: Snapshot): Span {
  requireOrder(from.id, to.id, startOptions.between.key);
  return { after: from.id, last: to.id, tags: [from, to] };
}

async function spanOfNames(table: Table, start: string, end: string): Promise<Span> {
  const [after, last] = [start, end].map(optionTypes.integer(0).parse);
  if (after === undefined || last === undefined || ((await findTag(table, start)) && (await findTag(table, end)))) {
    return spanOfTags((await getTag(table, start)).snapshot, (await getTag(table, end)).snapshot);
  }
  requireOrder(after, last, startOptions.between.key);
  return (await table.snapshots.latest()) ? { after, last } : NOTHING;
}

async function spanOfTimes(table: Table, ...ends: [string, string]): Promise<Span> {
  const { key } = startOptions.betweenTimes;
  const [start, end] = ends.map((text) => {
    const millis = optionTypes.integer().parse(text) ?? localTime.parse(text);
    if (millis !== undefined) return millis;
    throw invalid(`option '${key}' takes milliseconds since 1970 or ${localTime.expected}, not '${text}'`);
  }) as [number, number];
  requireOrder(start, end, key);
  if (start === end) return NOTHING;
  const { before } = await snapshotsAround(table, (snapshot) => snapshot.timeMillis > end);
  return { after: (await firstSnapshotSince(table, start + 1)) - 1, last: before?.id ?? 0 };
}

async function spanToAutomaticTag(table: Table, name: string): Promise<Span> {
  const { timeOf } = tagPeriodOf(table.options);
  const time = timeOf(name);
  if (time === undefined)
    throw invalid(`option '${startOptions.toAutomaticTag.key}' must name an automatic tag, not '${name}'`);
  // Automatic tags sort by time.
  const previous = (await tagNames(table)).findLast((other) => (timeOf(other) ?? time) < time);
  const end = await findTag(table, name);
  return end && previous ? spanOfTags((await getTag(table, previous)).snapshot, end.snapshot) : NOTHING;
}
