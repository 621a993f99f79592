import type { Relation } from '../../../engine/relation.ts';
import type { Work } from '../../../engine/work.ts';
import type { CapturedTable } from '../../capture.ts';
import type { RowBuffer } from '../columns/row-buffer.ts';
import type { MysqlTable } from '../schema/table.ts';
import { capturedTable } from '../schema/types.ts';
import { isStamped } from './metadata.ts';
import type { Setup } from './setup.ts';

/**
 * Rows of one table under one schema, on their way out. In the buffer's order they are: sealed into batches, committed,
 * and of the transaction under way. Marks count from the first row ever, so taking rows does not move them.
 */
export class TableRows {
  private taken = 0;
  private sealed = 0;
  private committed = 0;

  private constructor(
    readonly table: MysqlTable,
    readonly captured: CapturedTable,
    readonly buffer: RowBuffer,
  ) {}

  static async open(setup: Setup, table: MysqlTable): Promise<TableRows> {
    const { request, mapping, spool, tallies, epochKeys } = setup;
    const captured = capturedTable(table, mapping);
    const options = {
      // The answer changes once the job knows the table's sink.
      get oldRows() {
        return request.needsOldRows(captured) || tallies.needsOldRows(table);
      },
      stamped: isStamped(request.metadata),
      epochKeys,
    };
    return new TableRows(table, captured, await spool.buffer(table, captured.fields, options));
  }

  get mark(): number {
    return this.taken + this.buffer.rowCount;
  }

  /** Without a mark, the whole of the transaction under way. */
  rollBack(mark = this.committed): void {
    this.buffer.rollBack(mark - this.taken);
  }

  commit(): void {
    this.committed = this.mark;
  }

  /** Drops all that no batch holds. */
  discard(): void {
    this.committed = this.sealed;
    this.rollBack();
  }

  /** Gives the committed rows to a batch, and returns their number. */
  seal(): number {
    const count = this.committed - this.sealed;
    this.sealed = this.committed;
    return count;
  }

  take(work: Work, count: number): Relation {
    this.taken += count;
    return this.buffer.take(work, count);
  }
}
