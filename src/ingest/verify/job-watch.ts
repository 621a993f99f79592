// Tells differences from changes on their way. The lake held all up to the job's position before it was read, so
// only rows that the binlog has touched since then can differ for that reason, and the job is about to write those.
import type { Position } from '../../connectors/mysql/capture/position.ts';
import type { Work } from '../../engine/work.ts';
import { type Checkpoint, CheckpointLog } from '../../jobs/checkpoint.ts';
import { Lease } from '../../jobs/lease.ts';
import type { FileStore } from '../../storage/file-store.ts';
import type { Json } from '../../types/json.ts';
import type { SyncPosition } from '../flow.ts';
import type { SinkEntry } from '../ledger.ts';
import { keyOf, labelOf } from '../sync.ts';
import type { Pipeline } from '../yaml/pipeline.ts';
import { hashOf } from './chunks.ts';
import type { Comparison } from './comparison.ts';
import { readSource } from './source.ts';
import { Tally } from './tally.ts';

const POLL_MILLIS = 100;

export class JobWatch {
  private readonly touched: Tally;
  private readonly reached = new Map<Comparison, Json>();
  /** Holds the job back for a few seconds at most. */
  readonly pause: Lease;
  private readonly copied: Set<string>;
  private readonly position: SyncPosition | undefined;

  private constructor(
    private readonly work: Work,
    private readonly store: FileStore,
    private readonly pipeline: Pipeline,
    private readonly checkpoint: Checkpoint | undefined,
    readonly running: boolean,
  ) {
    this.touched = new Tally(work);
    this.pause = new Lease(store, pipeline.environment, pipeline.folder, 'pause');
    this.position = checkpoint?.position as SyncPosition | undefined;
    this.copied = new Set(this.sinks.flatMap(({ feeds }) => feeds.map(keyOf)));
    const source = this.position?.source as Position | undefined;
    for (const table of source ? [...source.copies, ...source.newcomers] : []) this.copied.delete(keyOf(table));
  }

  /** A checkpoint comes before its commits, so this waits until a running job has made them. */
  static async begin(work: Work, store: FileStore, pipeline: Pipeline): Promise<JobWatch> {
    const { environment, folder } = pipeline;
    const first = await checkpointOf(store, pipeline);
    // How far a job on a cluster has come is not known here, so no row is excused as in flight.
    if (first?.away) return new JobWatch(work, store, pipeline, first, false);
    for (let last = first; ; last = await checkpointOf(store, pipeline)) {
      const running = await new Lease(store, environment, folder!).isHeld();
      if (!running) return new JobWatch(work, store, pipeline, await checkpointOf(store, pipeline), false);
      if (last?.step !== first?.step || !isUnfinished(last)) return new JobWatch(work, store, pipeline, first, true);
      await environment.sleep(POLL_MILLIS, work.signal);
    }
  }

  /** Where the job may be writing, if that is not here. */
  get elsewhere(): string | undefined {
    const away = this.checkpoint?.away;
    return away?.state === 'running' ? away.place : undefined;
  }

  get sinks(): readonly SinkEntry[] {
    return this.position?.sinks ?? [];
  }

  /** The job ended in mid-step, and may or may not have made that step's commits. */
  get wasKilled(): boolean {
    return !this.running && isUnfinished(this.checkpoint);
  }

  /** It runs, or has run since this watch began. */
  async isActive(): Promise<boolean> {
    return this.running || (await checkpointOf(this.store, this.pipeline))?.step !== this.checkpoint?.step;
  }

  /** Spoils a comparison if the job has yet to copy some of its rows. */
  requireCopied(comparison: Comparison): void {
    const shard = comparison.shards.find(({ source }) => !this.copied.has(keyOf(source)));
    if (shard) comparison.spoilt ??= `the job has yet to copy ${labelOf(shard.source)}`;
  }

  /** Reads the binlog up to the present. The comparisons have all been followed equally far. */
  async follow(comparisons: readonly Comparison[]): Promise<void> {
    if (!this.position && !(await this.isActive())) return;
    for (const comparison of comparisons) this.requireCopied(comparison);
    const sound = comparisons.filter(({ spoilt }) => !spoilt);
    if (sound.length === 0) return;
    const from = this.reached.get(sound[0]!) ?? this.position!.source;
    const reached = await readSource(this.work, this.pipeline, sound, from, (comparison, rows) =>
      this.touched.add(comparison, `SELECT DISTINCT ${hashOf(comparison, comparison.identity)} FROM (${rows})`),
    );
    for (const comparison of sound) this.reached.set(comparison, reached);
  }

  /** A condition on differences: the binlog has touched the row, as far as it has been followed. */
  touches(comparison: Comparison): string {
    const table = this.touched.tableOf(comparison);
    return table ? `(identity IN (SELECT * FROM ${table}))` : 'false';
  }
}

async function checkpointOf(store: FileStore, { folder }: Pipeline): Promise<Checkpoint | undefined> {
  return (await CheckpointLog.open(store, folder!)).latest;
}

function isUnfinished(checkpoint: Checkpoint | undefined): boolean {
  const position = checkpoint?.position as SyncPosition | undefined;
  return position !== undefined && (checkpoint!.commits.length > 0 || position.actions !== undefined);
}
