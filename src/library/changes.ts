import type { Engine } from '../engine/engine.ts';
import type { WorkOptions } from '../engine/work.ts';
import { isChained } from '../table/chain/options.ts';
import { streamOf } from '../table/changes/stream.ts';
import { consumerOptions } from '../table/history/consumers.ts';
import { startOptions } from '../table/history/start-options.ts';
import { overrideOptions } from '../table/options/changes.ts';
import type { Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { requireKnownOptions, WORK_OPTIONS } from './arguments.ts';
import { changeBatches, type RowChange } from './result.ts';
import { Rows } from './rows.ts';

/** An update is `-U` with the old row, directly followed by `+U` with the new one. */
export interface Change<T> extends RowChange<T> {
  /** The id of the snapshot that made the change. */
  readonly snapshot: number;
}

export interface ChangesOptions extends WorkOptions {
  /** Saves the stream's place under this name once a snapshot's changes have been taken, and resumes there. */
  readonly consumer?: string;
  /**
   * Where to start if no place is saved: with the table's rows as inserts (the default), with the next commit, with
   * the changes of a snapshot or since a time, or with a tag's rows.
   */
  readonly from?: 'rows' | 'now' | { readonly snapshot: number } | { readonly time: Date } | { readonly tag: string };
  /** False ends the stream with the snapshot that was the newest at its start. By default it waits for more. */
  readonly follow?: boolean;
  /** Gives the records that Paimon's own streams read, which depend on `changelog-producer` and skip overwrites. */
  readonly stored?: boolean;
  /** Table options for this stream, as in an OPTIONS hint. */
  readonly options?: Options;
}

/** The stream starts when it is iterated. A batch never spans snapshots. */
export function tableChanges<T>(
  engine: Engine,
  open: () => Promise<Table>,
  request: ChangesOptions = {},
): Rows<Change<T>> {
  const { follow = true, stored = false, onProgress } = request;
  return new Rows(async function* () {
    requireKnownOptions('changes', request, ['consumer', 'from', 'follow', 'stored', 'options', ...WORK_OPTIONS]);
    const lifetime = engine.begin(request);
    try {
      const table = overrideOptions(await open(), optionsOf(request));
      const steps = isChained(table) ? (await import('../table/chain/stream.ts')).chainStreamOf : streamOf;
      for await (const step of steps(lifetime, table, { follow, stored })) {
        const work = engine.begin({ signal: lifetime.signal, onProgress });
        try {
          const changes = await step.changes(work);
          if (!changes) continue;
          const snapshot = step.snapshot.id;
          for await (const batch of changeBatches(step.table.fields, work.vectors(changes)))
            yield batch.map(({ kind, row }) => ({ kind, row: row as T, snapshot }));
        } finally {
          await work.close();
        }
      }
    } finally {
      await lifetime.close();
    }
  });
}

function optionsOf({ consumer, from, options }: ChangesOptions): Options {
  return {
    ...options,
    ...(consumer !== undefined && { [consumerOptions.id.key]: consumer }),
    ...(from !== undefined && startAt(from)),
  };
}

function startAt(from: NonNullable<ChangesOptions['from']>): Options {
  const { mode, snapshotId, tagName, timestampMillis } = startOptions;
  if (from === 'rows' || from === 'now') return { [mode.key]: from === 'now' ? 'latest' : 'latest-full' };
  if (typeof from === 'object' && Object.keys(from ?? {}).length === 1) {
    if ('snapshot' in from) return { [snapshotId.key]: String(from.snapshot) };
    if ('time' in from) return { [timestampMillis.key]: String(Number(from.time)) };
    if ('tag' in from) return { [tagName.key]: from.tag };
  }
  throw invalid("changes() starts from 'rows', 'now', { snapshot }, { time } or { tag }");
}
