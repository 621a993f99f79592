import type { Snapshot } from '../format/snapshot.ts';
import type { Ticket } from '../sql/streams.ts';
import { deleteConsumer, readConsumers, saveConsumer, WRITER_PREFIX } from '../table/history/consumers.ts';
import type { Table } from '../table/table.ts';
import { sha256 } from '../types/digest.ts';

/** The pin lags the commits by up to this many snapshots, as each move costs two syncs. */
const LAG = 8;

/** A job may have several sinks on one table. */
export function writerId({ job, sink }: Ticket): string {
  return `${job.id}-${sha256(sink).slice(0, 8)}`;
}

/**
 * A consumer that keeps the snapshots in which a restart looks for its commit, and the files that it may need. Each run
 * has its own, so that a copy which has been fenced off cannot move its successor's.
 */
export class WriterPin {
  private snapshotId: number | undefined;

  get isSet(): boolean {
    return this.snapshotId !== undefined;
  }

  async keepFrom(table: Table, ticket: Ticket, base: Snapshot | undefined): Promise<void> {
    const [id, old] = [base?.id ?? 1, this.snapshotId];
    if (old !== undefined && id >= old && id < old + LAG) return;
    await saveConsumer(table, prefixOf(ticket) + ticket.run, id);
    this.snapshotId = id;
    // Each time, as a copy that was fenced off may have set its pin again.
    if (ticket.run > 1) await releaseRuns(table, ticket, ticket.run - 1);
  }

  async release(table: Table, ticket: Ticket): Promise<void> {
    await releaseRuns(table, ticket, ticket.run);
    this.snapshotId = undefined;
  }
}

const prefixOf = (ticket: Ticket): string => `${WRITER_PREFIX}${writerId(ticket)}-`;

async function releaseRuns(table: Table, ticket: Ticket, lastRun: number): Promise<void> {
  const prefix = prefixOf(ticket);
  for (const { id } of await readConsumers(table)) {
    if (id.startsWith(prefix) && Number(id.slice(prefix.length)) <= lastRun) await deleteConsumer(table, id);
  }
}
