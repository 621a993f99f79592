// A job's sources. Scans of one table share a reader, so that they advance together.
import { column as columnName } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { anyOf } from '../../expr/predicate.ts';
import { allDone } from '../../types/all-done.ts';
import type { Json } from '../../types/json.ts';
import { nameOf } from '../emit/scalars.ts';
import type { PlanOf } from '../plan/plan.ts';
import type { Source, StreamRequest } from '../ports.ts';
import type { JobContext, Reader, RowBatch } from '../streams.ts';
import { listOf, ONE, stageRows, WEIGHT_OF_KIND } from './changes.ts';
import type { Changes, Delta, Stream } from './operator.ts';

/** Its operator's one input is the source's batch. */
export interface ScanStream extends Stream {
  readonly scan: PlanOf<'scan'>;
  readonly oldRows: boolean;
  readonly shown: boolean;
  readonly eventTime: boolean;
}

export const isScan = (stream: Stream): stream is ScanStream => 'scan' in stream;

export const isBounded = ({ stream }: Source): boolean => !stream || stream.bounded === true;

export type SourcePosition = {
  readonly position: Json;
  /** It is never opened again. */
  readonly finished?: boolean;
  /** It is giving its first rows again, for state that was lost. */
  readonly rebuilding?: boolean;
};

export function byReader(scans: readonly ScanStream[]): ScanStream[][] {
  const groups: ScanStream[][] = [];
  for (const each of scans) {
    const group = groups.find(([first]) => first!.scan.source === each.scan.source && first!.oldRows === each.oldRows);
    if (group) group.push(each);
    else groups.push([each]);
  }
  return groups;
}

export class SharedSource {
  ended: boolean;
  private batch: RowBatch | undefined;

  private constructor(
    private readonly scans: readonly ScanStream[],
    private readonly request: StreamRequest,
    private readonly reader: Reader<RowBatch> | undefined,
    public saved: SourcePosition | undefined,
  ) {
    this.ended = !reader;
  }

  static async openAll(
    scans: readonly ScanStream[],
    job: JobContext,
    saved: readonly SourcePosition[] = [],
  ): Promise<SharedSource[]> {
    return allDone(byReader(scans).map((group, i) => SharedSource.open(group, `s${i}`, job, saved[i])));
  }

  private static async open(
    scans: readonly ScanStream[],
    id: string,
    job: JobContext,
    saved: SourcePosition | undefined,
  ): Promise<SharedSource> {
    const { scan, oldRows } = scans[0]!;
    const request: StreamRequest = {
      id,
      oldRows,
      columns: [...new Set(scans.flatMap((each) => each.scan.fields.map(({ field }) => field)))],
      filter: anyOf(scans.map((each) => each.scan.filter)),
      shown: scans.every(({ shown }) => shown),
      eventTime: scans.some(({ eventTime }) => eventTime),
    };
    if (saved?.finished) return new SharedSource(scans, request, undefined, saved);
    const reader = (await scan.source.stream?.open(job, request, saved?.position)) ?? scanOnce(scan.source, request);
    return new SharedSource(scans, request, reader, saved);
  }

  get finished(): boolean {
    return this.saved?.finished === true;
  }

  get rebuilding(): boolean {
    return this.saved?.rebuilding === true;
  }

  wait(signal: AbortSignal): Promise<void> {
    return this.reader!.wait(signal);
  }

  /** Puts each scan's part of the next batch into `deltas`. One that `waits` takes none. */
  async read(work: Work, deltas: Map<Stream, Delta>, waits: boolean): Promise<RowBatch | undefined> {
    const batch = this.ended || waits ? undefined : await this.reader!.read(work);
    this.batch = batch;
    if (batch) {
      this.ended = batch.ended;
      const finished = batch.ended && !batch.resumes && isBounded(this.scans[0]!.scan.source);
      const rebuilding = this.rebuilding && batch.unfinished;
      this.saved = { position: batch.position, ...(finished && { finished }), ...(rebuilding && { rebuilding }) };
    }
    const rows = batch?.rows && { sql: batch.rows.sql, rowCount: Math.max(1, batch.rowCount) };
    const shared = rows && this.scans.length > 1 ? await stageRows(work, rows.sql) : rows;
    const watermark = this.finished ? Number.POSITIVE_INFINITY : (batch?.watermark ?? Number.NEGATIVE_INFINITY);
    for (const scan of this.scans) {
      deltas.set(scan, { changes: shared && this.changesOf(scan, shared, batch!), watermark, batch });
    }
    return batch;
  }

  async committed(): Promise<void> {
    if (this.batch) await this.reader!.committed?.();
  }

  private changesOf({ scan }: ScanStream, { sql, rowCount }: Changes, batch: RowBatch): Changes {
    const columns = scan.fields.map(
      ({ field, column }) => `${columnName(this.request.columns.indexOf(field))} AS ${nameOf(column)}`,
    );
    const marks = batch.rows!.changes
      ? `${WEIGHT_OF_KIND} AS weight, kind`
      : `${ONE} AS weight${scan.rowKind ? ', CAST(0 AS TINYINT) AS kind' : ''}`;
    const part = batch.partitions !== undefined;
    return {
      sql: `SELECT ${listOf(columns, marks, part ? 'part' : '')} FROM (${sql})`,
      rowCount,
      part,
      repeatable: true,
    };
  }
}

function scanOnce(source: Source, request: StreamRequest): Reader<RowBatch> {
  return {
    wait: async () => undefined,
    async read(work) {
      const rows = await work.stage(await source.scan(work, request));
      return { rows, rowCount: rows.rowCount, position: null, behind: false, ended: true };
    },
  };
}
