import { rmSync } from 'node:fs';
import { column, type Relation } from '../../../engine/relation.ts';
import { emptyRelation, selectList } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { Converted, type SchemaElement } from '../../../files/parquet/metadata.ts';
import {
  type GroupFile,
  groupFilesSql,
  holdsOnlyUtf8,
  readGroup,
  writeGroup,
} from '../../../files/spool/group-file.ts';
import { storageOf } from '../../../files/spool/storage.ts';
import { type DataType, types, withNullable } from '../../../types/data-type.ts';
import { invalid, invariant } from '../../../types/errors.ts';
import type { RowsEvent } from '../binlog/events.ts';
import type { TableMap } from '../binlog/table-map.ts';
import type { MysqlTable } from '../schema/table.ts';
import type { MysqlConnection } from '../wire/connection.ts';
import { failureAt } from '../wire/errors.ts';
import { quoteName } from '../wire/quote.ts';
import { BinlogRows } from './binlog-rows.ts';
import { Cell } from './cell.ts';
import { NOT_UNICODE } from './character-sets.ts';
import { type ColumnPlan, storedValue } from './column-plan.ts';
import type { EpochKeys } from './epoch-keys.ts';
import { checkResult, checkTableMap } from './layout-check.ts';
import { RowGroup } from './row-group.ts';
import { SnapshotRows } from './snapshot-rows.ts';
import type { Spool } from './spool.ts';

export interface BufferOptions {
  /** False leaves out the -U of an update that keeps its primary key. */
  readonly oldRows?: boolean | undefined;
  /** Each row carries a number of the caller's, in one more column. */
  readonly stamped?: boolean | undefined;
  readonly epochKeys?: EpochKeys | undefined;
}

export interface CopyOptions {
  readonly stamp?: number | undefined;
}

interface RowFile extends GroupFile {
  /** Some row is not an insert. */
  readonly changes: boolean;
}

/** Small enough to stay in the processor's caches while it is written, and to share a batch among the engine's threads. */
const GROUP_SIZE = 4 * 2 ** 20;

/** One table's rows on their way to the engine: the older ones in files, and the newest in memory. */
export class RowBuffer {
  private readonly types: readonly DataType[];
  private readonly elements: readonly SchemaElement[];
  private readonly widths: readonly number[];
  private readonly files: RowFile[] = [];
  private filedRows = 0;
  private filedBytes = 0;
  private group: RowGroup;
  private decoder: { readonly map: TableMap; readonly rows: BinlogRows } | undefined;

  constructor(
    private readonly spool: Spool,
    private readonly table: MysqlTable,
    private readonly plans: readonly ColumnPlan[],
    private readonly options: BufferOptions,
  ) {
    this.types = [...plans.map(({ type }) => type), ...(options.stamped ? [withNullable(types.bigint, false)] : [])];
    const stored = [...this.types, types.tinyint].map(storageOf);
    this.elements = stored.map(({ element }, i) => ({ ...element, name: i < this.types.length ? column(i) : 'kind' }));
    this.widths = stored.map(({ width }) => width);
    this.group = this.emptyGroup();
  }

  /** It also serves as a mark, for `rollBack` and `take`. */
  get rowCount(): number {
    return this.filedRows + this.group.rowCount;
  }

  get byteCount(): number {
    return this.filedBytes + this.group.byteCount;
  }

  /** Returns the count of source rows that changed. If it throws, none of the event's rows were added. */
  appendEvent(event: RowsEvent, stamp = 0): number {
    const before = this.group.rowCount;
    let count: number;
    try {
      count = this.decoderFor(event.table).append(this.group, event, stamp);
    } catch (error) {
      this.group.split(before);
      throw failureAt(`${this.name} at ${event.file}:${event.end}`, error);
    }
    this.settle();
    return count;
  }

  /** Adds the rows that `SELECT columns FROM table clause` gives, and returns their count. */
  async copy(connection: MysqlConnection, clause: string, { stamp = 0 }: CopyOptions = {}): Promise<number> {
    const { database, name, columns } = this.table;
    const names = columns.map((column) => quoteName(column.name)).join(', ');
    const decoder = new SnapshotRows(this.plans.map((plan) => new Cell(plan)));
    let count = 0;
    await connection.scan(`SELECT ${names} FROM ${quoteName(database)}.${quoteName(name)} ${clause}`, {
      columns: (result) => {
        try {
          checkResult(this.plans, result);
        } catch (error) {
          throw failureAt(this.name, error);
        }
      },
      row: (bytes, start, end) => {
        try {
          decoder.append(this.group, bytes, start, end, stamp);
          count++;
        } catch (error) {
          this.group.split(this.group.rowCount);
          throw failureAt(this.name, error);
        }
      },
      pace: () => this.settle(),
    });
    this.settle();
    return count;
  }

  /** Keeps only the first `rowCount` rows. */
  rollBack(rowCount: number): void {
    if (rowCount === this.rowCount) return;
    invariant(rowCount < this.rowCount, 'a mark lies within its buffer');
    while (this.filedRows > rowCount) {
      const file = this.removeFiles(this.files.length - 1, 1)[0]!;
      this.group = this.filedRows < rowCount ? this.load(file) : this.emptyGroup();
      rmSync(file.path);
    }
    if (rowCount === this.filedRows) this.group = this.emptyGroup();
    else this.group.split(rowCount - this.filedRows);
    this.settle();
  }

  /** Moves all rows of another buffer, of the same table and options, to the end of this one. */
  absorb(other: RowBuffer): void {
    if (other.rowCount === 0) return;
    this.release();
    other.release();
    this.addFiles(this.files.length, other.removeFiles(0, other.files.length));
  }

  /** Removes the first `rowCount` rows. The relation lasts as long as `work`. */
  take(work: Work, rowCount = this.rowCount): Relation {
    invariant(rowCount <= this.rowCount, 'a mark lies within its buffer');
    if (rowCount === 0) return emptyRelation(this.types);
    const files = this.removeFiles(0, this.endFileAt(rowCount));
    work.defer(() => {
      for (const { path } of files) rmSync(path, { force: true });
    });
    const changes = files.some((file) => file.changes);
    const stored = this.types.map((_, i) => (this.plans[i] ? storedValue(this.table, this.plans[i], i) : column(i)));
    const values = selectList(stored) + (changes ? ', kind' : '');
    return {
      sql: `SELECT ${values} FROM ${groupFilesSql(files)}`,
      types: this.types,
      changes,
    };
  }

  /** Moves the rows in memory to a file, and frees the memory. */
  release(): void {
    this.fileGroup(this.emptyGroup());
  }

  private get name(): string {
    return `table ${this.table.database}.${this.table.name}`;
  }

  private decoderFor(map: TableMap): BinlogRows {
    if (this.decoder?.map === map) return this.decoder.rows;
    const mapped = map.columns();
    checkTableMap(this.plans, mapped);
    const { columns, primaryKey } = this.table;
    const key = columns.flatMap(({ name }, i) => (primaryKey.includes(name) ? [i] : []));
    const keyed = this.options.oldRows === false && key.length > 0 && key.length === primaryKey.length;
    const cells = this.plans.map((plan, i) => new Cell(plan, mapped[i]));
    this.decoder = { map, rows: new BinlogRows(cells, keyed ? key : undefined) };
    return this.decoder.rows;
  }

  private settle(): void {
    const bytes = this.group.byteCount;
    if (bytes < GROUP_SIZE) {
      this.spool.account(this, bytes);
      return;
    }
    // The memory is used again, unless a huge value has blown it up.
    const full = this.group;
    this.fileGroup(bytes < 2 * GROUP_SIZE ? full : this.emptyGroup());
    full.clear();
  }

  /** Writes the group in memory, and goes on with `next`. */
  private fileGroup(next: RowGroup): void {
    if (this.group.rowCount > 0) this.addFiles(this.files.length, [this.write(this.group)]);
    this.group = next;
    this.spool.account(this, 0);
  }

  /** Sees that a file ends after `rowCount` rows, and returns the count of files up to there. */
  private endFileAt(rowCount: number): number {
    if (rowCount > this.filedRows) {
      this.fileGroup(this.group.split(rowCount - this.filedRows));
      this.settle();
    }
    let count = 0;
    let missing = rowCount;
    while (missing > 0 && this.files[count]!.rowCount <= missing) missing -= this.files[count++]!.rowCount;
    if (missing === 0) return count;
    const head = this.load(this.files[count]!);
    const tail = head.split(missing);
    const parts = [this.write(head), this.write(tail)];
    rmSync(this.removeFiles(count, 1)[0]!.path);
    this.addFiles(count, parts);
    return count + 1;
  }

  private write(group: RowGroup): RowFile {
    const broken = this.plans.find(
      (_, i) => this.elements[i]!.converted === Converted.utf8 && !holdsOnlyUtf8(group.columns[i]!),
    );
    if (broken) throw invalid(`${this.name}: column ${broken.source.name}: ${NOT_UNICODE}`);
    return { ...writeGroup(this.spool.newPath(), group, this.elements), changes: group.firstChange < group.rowCount };
  }

  private load(file: GroupFile): RowGroup {
    const group = this.emptyGroup();
    readGroup(file, group.columns);
    group.recount();
    return group;
  }

  private addFiles(index: number, files: readonly RowFile[]): void {
    this.files.splice(index, 0, ...files);
    this.count(files, 1);
  }

  private removeFiles(index: number, count: number): RowFile[] {
    const files = this.files.splice(index, count);
    this.count(files, -1);
    return files;
  }

  private count(files: readonly RowFile[], sign: number): void {
    for (const { rowCount, byteCount } of files) {
      this.filedRows += sign * rowCount;
      this.filedBytes += sign * byteCount;
    }
  }

  private emptyGroup(): RowGroup {
    return RowGroup.empty(this.widths, this.options.stamped ?? false);
  }
}
