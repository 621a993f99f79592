// Gathers events and rows into drafts of batches, and hands them from the reading of MySQL to the job.
import type { Standing } from '../../../sql/streams.ts';
import type { SchemaEvent, Suspicion } from '../../capture.ts';
import type { Bell } from './bell.ts';
import type { Bound, Position, Tally } from './position.ts';
import { isTable } from './position.ts';
import type { TableRows } from './table-rows.ts';

/** The rows that one step of a copy has read: those after the table's last bound, up to `through` or else the end. */
export interface Chunk {
  readonly rows: TableRows;
  readonly through: Bound | undefined;
}

/** What a draft holds of a table that is being copied, besides its changes. */
interface Copying {
  /** The rows up to here were given earlier. */
  readonly after: Bound | undefined;
  readonly chunk?: Chunk | undefined;
}

export interface Part {
  readonly rows: TableRows;
  readonly count: number;
  readonly copying: Copying | undefined;
}

/** The whole of a table that was read again. */
export interface Reading {
  readonly rows: TableRows;
  readonly suspicion: Suspicion | undefined;
}

export interface Draft extends Standing {
  readonly position: Position;
  readonly events: readonly SchemaEvent[];
  readonly parts: readonly Part[];
  readonly readings?: readonly Reading[];
  /** They hold after its changes. */
  readonly recounts?: readonly Tally[];
}

/** A few hundred thousand rows of a usual table. Two drafts are in flight at most. */
export const DRAFT_BYTES = 32 << 20;

/** A backlog's drafts start at this size and double, so that the job can write while the next is being read. */
const FIRST_DRAFT_BYTES = DRAFT_BYTES / 4;

export class Outbox {
  private readonly drafts: Draft[] = [];
  private events: SchemaEvent[] = [];
  /** The tables with committed rows that no draft holds. */
  private open = new Map<TableRows, Copying | undefined>();
  private rowCount = 0;
  private bytes = 0;
  private capacity = FIRST_DRAFT_BYTES;

  /** `standing` tells where the last transaction ended. */
  constructor(
    private readonly bell: Bell,
    private readonly standing: () => Omit<Draft, 'events' | 'parts' | 'rowCount'>,
  ) {}

  get isEmpty(): boolean {
    return this.events.length === 0 && this.open.size === 0;
  }

  get isFull(): boolean {
    return this.bytes >= this.capacity;
  }

  get hasDraft(): boolean {
    return this.drafts.length > 0;
  }

  addEvents(events: readonly SchemaEvent[]): void {
    const repeats = events.some(({ table }) => this.events.some((earlier) => isTable(table)(earlier.table)));
    if (repeats || this.open.size > 0) this.seal();
    this.events.push(...events);
  }

  /** Commits what was appended to a table's rows. */
  addRows(rows: TableRows, copying: Copying | undefined): void {
    if (this.events.length > 0) this.seal();
    rows.commit();
    this.open.set(rows, copying);
  }

  count(rows: number, bytes: number): void {
    this.rowCount += rows;
    this.bytes += bytes;
  }

  discard(rows: TableRows): void {
    rows.discard();
    this.open.delete(rows);
  }

  seal(reread?: Pick<Draft, 'readings' | 'recounts'>): void {
    const parts = [...this.open].map(([rows, copying]) => ({ rows, count: rows.seal(), copying }));
    this.drafts.push({ ...this.standing(), ...reread, events: this.events, parts, rowCount: this.rowCount });
    this.capacity = Math.min(DRAFT_BYTES, Math.max(FIRST_DRAFT_BYTES, 2 * this.bytes));
    this.events = [];
    this.open = new Map();
    this.rowCount = 0;
    this.bytes = 0;
    this.bell.ring();
  }

  take(): Draft | undefined {
    const draft = this.drafts.shift();
    this.bell.ring();
    return draft;
  }

  /** Frees the chunks that the job has not taken. */
  release(): void {
    for (const { copying } of this.drafts.flatMap(({ parts }) => parts)) copying?.chunk?.rows.discard();
    for (const { rows } of this.drafts.flatMap(({ readings = [] }) => readings)) rows.discard();
  }

  /** Resolves once the job has taken every draft. */
  emptied(signal: AbortSignal): Promise<void> {
    return this.bell.until(() => !this.hasDraft, signal);
  }
}
