import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import type { StateFile, StateFiles } from './files.ts';
import type { Layout } from './layout.ts';
import { RunIndex } from './run-index.ts';

/** A run stays in the engine if it takes no more than this share of the engine's memory. */
const HELD_SHARE = 1 / 64;
/** What rows take in the engine, for each byte of their file. */
const EXPANSION = 3;

type Summary = Readonly<{
  rows: number;
  deletions: number;
  /** When its newest row was written. */
  written: number;
  /** The range of the rows' times, if any has one. */
  earliest?: number | undefined;
  latest?: number | undefined;
  /** Rows whose time is NULL. */
  timeless?: number | undefined;
}>;

/** A run, as the checkpoint holds it. */
export type SavedRun = Summary & Readonly<{ file?: StateFile | undefined; droppedUpTo?: number | undefined }>;

/** What the runs of one job share. */
export interface Shelf {
  readonly files: StateFiles;
  readonly lifetime: Work;
}

/** The rows of one write or one merge, which never change. They lie in the engine, in a file, or in both. */
export class Run {
  /** By the width of their key. */
  private readonly indexes = new Map<number, RunIndex>();
  /** Rows whose time is at most this are gone. */
  private droppedUpTo: number;
  private file: StateFile | undefined;

  constructor(
    private readonly shelf: Shelf,
    private readonly layout: Layout,
    readonly summary: SavedRun,
    private held?: { readonly table: string; readonly work: Work },
  ) {
    this.file = summary.file;
    this.droppedUpTo = summary.droppedUpTo ?? Number.NEGATIVE_INFINITY;
  }

  /** `sql` has the stored columns, and about `rowCount` rows. */
  static async of(
    work: Work,
    shelf: Shelf,
    layout: Layout,
    sql: string,
    rowCount: number,
    written: number,
  ): Promise<Run> {
    if (rowCount * layout.rowBytes > work.memory * HELD_SHARE) {
      const file = await shelf.files.write(work, sql);
      return new Run(shelf, layout, { ...(await summarise(work, layout, shelf.files.scan(file))), written, file });
    }
    const holder = shelf.lifetime.fork();
    const { table } = await holder.stage({ sql, types: [] });
    return new Run(shelf, layout, { ...(await summarise(work, layout, table)), written }, { table, work: holder });
  }

  get rows(): number {
    return this.summary.rows;
  }

  /** No row that is left has a time below this. */
  get earliest(): number {
    const { earliest, latest } = this.summary;
    if (earliest === undefined || latest! <= this.droppedUpTo) return Number.POSITIVE_INFINITY;
    return Math.max(earliest, this.droppedUpTo + 1);
  }

  /** Nothing in it matters any more. */
  get spent(): boolean {
    const { rows, timeless } = this.summary;
    const timed = this.layout.shape.time !== undefined && this.layout.timeIsFixed && !timeless;
    return rows === 0 || (timed && this.earliest === Number.POSITIVE_INFINITY);
  }

  /** About how many of its rows are dropped, if times are spread evenly. */
  get droppedRows(): number {
    const { rows, earliest, latest } = this.summary;
    if (earliest === undefined || !this.layout.timeIsFixed || this.droppedUpTo < earliest) return 0;
    return (rows * (this.droppedUpTo + 1 - earliest)) / (latest! + 1 - earliest);
  }

  /** The conditions that rows meet if they are not dropped. Where times change, deletions do that instead. */
  get kept(): string[] {
    return this.layout.timeIsFixed ? this.undropped(this.summary.timeless ? ' IS NOT FALSE' : '') : [];
  }

  /** The conditions that rows meet if they are not dropped and their time is at most `bound`. */
  due(bound: number): string[] {
    return [...this.undropped(''), this.layout.notAfter(Math.min(bound, this.summary.latest!))];
  }

  select(conditions: readonly string[]): string {
    return `SELECT ${this.layout.stored} FROM ${this.source} WHERE ${conditions.join(' AND ') || 'true'}`;
  }

  index(key: readonly string[]): RunIndex {
    const index = this.indexes.get(key.length) ?? new RunIndex(this.layout, key, this.rows, () => this.select([]));
    this.indexes.set(key.length, index);
    return index;
  }

  closeIndexes(): void {
    for (const index of this.indexes.values()) index.close();
  }

  drop(bound: number): void {
    if (bound >= this.earliest) this.droppedUpTo = Math.min(Math.floor(bound), this.summary.latest!);
  }

  async store(work: Work): Promise<void> {
    this.file ??= await this.shelf.files.write(work, `SELECT * FROM ${this.source}`);
  }

  toJson(): SavedRun {
    const droppedUpTo = Number.isFinite(this.droppedUpTo) ? this.droppedUpTo : undefined;
    return { ...this.summary, file: this.file, droppedUpTo };
  }

  /** Leaves the rows to the file if it has shown them to be too large for the engine. */
  async shed(): Promise<void> {
    const { held, file } = this;
    if (!held || !file || file.bytes * EXPANSION <= held.work.memory * HELD_SHARE) return;
    this.held = undefined;
    await held.work.close();
  }

  async discard(): Promise<void> {
    this.closeIndexes();
    await this.held?.work.close();
    if (this.file) await this.shelf.files.delete(this.file);
  }

  private get source(): string {
    return this.held?.table ?? this.shelf.files.scan(this.file!);
  }

  private undropped(test: string): string[] {
    return Number.isFinite(this.droppedUpTo) ? [`(NOT ${this.layout.notAfter(this.droppedUpTo)})${test}`] : [];
  }
}

async function summarise(work: Work, layout: Layout, source: string): Promise<Omit<Summary, 'written'>> {
  const counted = layout.timeIsFixed ? layout.millis : `CASE WHEN weight > 0 THEN ${layout.millis} END`;
  const [row] = await work.rows(
    `SELECT count(*), count(*) FILTER (weight < 0), count(millis), min(millis), max(millis)
     FROM (SELECT weight, ${counted} AS millis FROM ${source})`,
    new Array(5).fill(types.bigint),
  );
  const [rows, deletions, timed, earliest, latest] = row!.map(Number) as [number, number, number, number, number];
  if (layout.shape.time === undefined) return { rows, deletions };
  return { rows, deletions, ...(timed > 0 && { earliest, latest }), timeless: rows - timed || undefined };
}
