import type { RowsEvent } from '../binlog/events.ts';
import type { TableRows } from './table-rows.ts';

/** The rows of the transaction under way. They go straight to their tables' buffers, and are cut off again if undone. */
export class Transaction {
  readonly tables = new Set<TableRows>();
  rowCount = 0;
  /** As logged, which is close to what the buffers take. */
  bytes = 0;
  private readonly savepoints = new Map<string, Map<TableRows, number>>();

  append(rows: TableRows, event: RowsEvent): void {
    this.tables.add(rows);
    this.rowCount += rows.buffer.appendEvent(event, event.time);
    this.bytes += event.body.length;
  }

  savepoint(name: string): void {
    this.savepoints.set(name, new Map([...this.tables].map((rows) => [rows, rows.mark])));
  }

  /** A savepoint that was set before the first change is not logged. */
  rollBack(savepoint?: string): void {
    const marks = savepoint === undefined ? undefined : this.savepoints.get(savepoint);
    for (const rows of this.tables) {
      rows.rollBack(marks?.get(rows));
      if (!marks?.has(rows)) this.tables.delete(rows);
    }
  }
}
