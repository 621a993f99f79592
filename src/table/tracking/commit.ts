// What a commit does for a table that tracks its rows.
import type { DataFile, ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import type { Change, Conflict } from '../commit/change.ts';
import type { Table } from '../table.ts';
import { splitsColumns, tracksRows } from './options.ts';
import { misfitIn, numberFiles, overlapping } from './ranges.ts';
import { ROW_ID_FIELD } from './row-ids.ts';

export interface Tracked {
  readonly files: readonly ManifestEntry[];
  readonly nextRowId: bigint | undefined;
}

const isWritten = ({ kind, file }: ManifestEntry): boolean => kind === 'add' && file.source === 'write';

const needsIds = (entry: ManifestEntry): boolean =>
  isWritten(entry) && entry.file.firstRowId === undefined && !entry.file.writeColumns?.includes(ROW_ID_FIELD.name);

/** Gives new rows their ids, and new files the id of the snapshot after `latest` as their sequence number. */
export function trackRows(
  table: Table,
  { kind, files }: Pick<Change, 'kind' | 'files'>,
  latest: Snapshot | undefined,
): Tracked {
  if (!tracksRows(table) || kind === 'COMPACT') return { files, nextRowId: latest?.nextRowId };
  const sequence = BigInt((latest?.id ?? 0) + 1);
  const stamped = files.map((entry) =>
    isWritten(entry) ? { ...entry, file: { ...entry.file, minSequence: sequence, maxSequence: sequence } } : entry,
  );
  const { items, next } = numberFiles(stamped, Number(latest?.nextRowId ?? 0), needsIds);
  return { files: items, nextRowId: BigInt(next) };
}

/** Of a change that adds columns to rows or merges ranges, while another has done the other. Files get ids after this. */
export function misalignedRanges(
  table: Table,
  added: readonly DataFile[],
  survivors: () => readonly DataFile[],
): Conflict | undefined {
  const revised = added.filter(({ firstRowId }) => firstRowId !== undefined);
  if (revised.length === 0 || !splitsColumns(table)) return undefined;
  for (const group of overlapping([...survivors(), ...revised].map((file) => ({ file })))) {
    const message = misfitIn(group.map(({ file }) => file));
    if (message) return { reason: 'files', message };
  }
  return undefined;
}
