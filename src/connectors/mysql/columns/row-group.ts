import { PlainColumn } from '../../../files/spool/plain-column.ts';
import { RowKind } from '../../../types/datum.ts';

/** Rows in memory: a table's columns, then the stamps if there are any, and last the kinds. */
export class RowGroup {
  rowCount = 0;
  /** The first row that is not an insert. */
  firstChange = Number.POSITIVE_INFINITY;
  private readonly kinds: PlainColumn;
  private readonly stamps: PlainColumn | undefined;

  constructor(
    readonly columns: readonly PlainColumn[],
    private readonly stamped: boolean,
  ) {
    this.kinds = columns.at(-1)!;
    this.stamps = stamped ? columns.at(-2) : undefined;
  }

  get byteCount(): number {
    let count = 0;
    for (const column of this.columns) count += column.length + 8 * column.nulls.length;
    return count;
  }

  /** Follows a value or a NULL in each of the table's columns. */
  endRow(kind: RowKind, stamp: number): void {
    if (kind !== RowKind.insert && this.firstChange > this.rowCount) this.firstChange = this.rowCount;
    this.stamps?.int64(stamp);
    this.kinds.int32(kind);
    this.rowCount++;
  }

  /** Removes the rows from `row` on, and returns them. */
  split(row: number): RowGroup {
    const rest = new RowGroup(
      this.columns.map((column) => column.split(row)),
      this.stamped,
    );
    rest.recount();
    this.recount();
    return rest;
  }

  /** Keeps the memory for the next rows. */
  clear(): void {
    for (const column of this.columns) column.clear();
    this.recount();
  }

  /** For columns that were filled or cut directly. */
  recount(): void {
    this.rowCount = this.kinds.length / 4;
    let row = 0;
    while (row < this.rowCount && this.kinds.bytes[row * 4] === RowKind.insert) row++;
    this.firstChange = row < this.rowCount ? row : Number.POSITIVE_INFINITY;
  }

  static empty(widths: readonly number[], stamped: boolean): RowGroup {
    return new RowGroup(
      widths.map((width) => new PlainColumn(width)),
      stamped,
    );
  }
}
