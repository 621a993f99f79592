// Keeps a job that starts afresh from copying its tables onto the rows that it has written before.
import type { TableId } from '../connectors/capture.ts';
import { birthOf } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { SinkEntry } from './ledger.ts';
import { findSink } from './schema/actions.ts';
import { accumulates } from './schema/reload.ts';
import { destinationOf, labelOf, type Sync } from './sync.ts';

/** `sinks` are those of the checkpoint that is about to be forgotten. */
export async function refuseDoubling(
  sync: Sync,
  sinks: readonly SinkEntry[],
  reloads: (table: TableId) => boolean,
): Promise<void> {
  for (const sink of sinks) {
    const feeds = sink.feeds.filter(
      (feed) => feed.ended !== 'dropped' && sync.includes(feed) && destinationOf(sync, feed, sink),
    );
    const copied = feeds.find((feed) => sync.source.copies?.(feed));
    if (!copied || feeds.every(reloads)) continue;
    const table = await findSink(sync, sink);
    if (!table || !accumulates({ primaryKey: table.schema.primaryKeys, options: table.options })) continue;
    const latest = await table.snapshots.latest();
    if (!latest || latest.totalRecordCount === 0 || sink.birth !== (await birthOf(table))) continue;
    const others = feeds.filter((feed) => feed !== copied).map(labelOf);
    throw invalid(
      `--fresh would copy ${labelOf(copied)} again and double its rows in table ${table.name}; empty that table with ` +
        `TRUNCATE TABLE, or to replace its rows, keep --fresh and ${sync.howToReload(copied)}` +
        (others.length > 0 ? `, and with it ${others.join(', ')}` : ''),
    );
  }
}
