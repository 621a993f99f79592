// A watermark moves row by row where the source keeps an order, and otherwise with its commits. Either way the batches
// do not decide what is late.
import { types } from '../../../types/data-type.ts';
import { nameOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import type { PlanOf } from '../../plan/plan.ts';
import { millisSql, staged } from '../changes.ts';
import type { Changes, Input, Operator, OperatorContext, Result, Step, Stream } from '../operator.ts';
import type { StreamPlanner } from '../planner.ts';
import { writer } from '../rows/stateless.ts';
import { streamSettings } from '../settings.ts';

const NONE = Number.NEGATIVE_INFINITY;
/** The name of a source's only partition. */
const WHOLE = '';
const WARNING_INTERVAL = 60_000;

interface Generation {
  readonly plan: PlanOf<'watermark'>;
  readonly scan: PlanOf<'scan'>;
  /** Some operator goes by the watermark, so rows can be late. */
  readonly timed: boolean;
  readonly idleTimeout: number;
}

export function watermarkStream(
  plan: PlanOf<'watermark'>,
  scan: PlanOf<'scan'>,
  input: Stream,
  { timed, settings }: StreamPlanner,
): Stream {
  const { columns, mode, keys, kinds } = input;
  const idleTimeout = streamSettings.idleTimeout.read(settings);
  return {
    ...{ columns, mode, keys, kinds },
    description: operatorText(plan),
    inputs: [input],
    times: [plan.time],
    open: (context) => new Watermarks({ plan, scan, timed, idleTimeout }, context),
  };
}

class Watermarks implements Operator {
  /** The greatest watermark of each partition's rows. */
  private readonly highest: Map<string, number>;
  /** When each partition last gave rows, or was first seen. */
  private readonly heard = new Map<string, number>();
  private partitions: readonly string[] = [WHOLE];
  private idleTimeout: number;
  private now = 0;
  /** The last watermark that it gave in this run. */
  private given = NONE;
  private warned = NONE;
  private untold = 0;

  constructor(
    private readonly generation: Generation,
    private readonly context: OperatorContext,
  ) {
    this.idleTimeout = generation.idleTimeout;
    this.highest = new Map(Object.entries((context.saved ?? {}) as Record<string, number>));
  }

  save(): Record<string, number> {
    return Object.fromEntries(this.highest);
  }

  wakeAt(): number {
    return Math.min(...this.partitions.map((name) => this.idleFrom(name)).filter((time) => time > this.now));
  }

  async step([input]: readonly Input[], step: Step): Promise<Result> {
    const { batch } = input!;
    const rows = input!.changes?.repeatable ? input!.changes : await staged(step.work, input!.changes);
    this.now = step.now;
    this.idleTimeout = batch?.idleMillis ?? this.idleTimeout;
    if (rows) this.partitions = rows.part ? batch!.partitions! : [WHOLE];
    const changes = rows && (await this.observed(rows, step));
    for (const name of this.partitions) if (!this.heard.has(name) || batch?.behind) this.heard.set(name, step.now);
    const awake = this.partitions.filter((name) => this.idleFrom(name) > step.now);
    const idle = awake.length === 0;
    if (step.watermark === Number.POSITIVE_INFINITY) return { changes, idle };
    if (batch?.unfinished && !this.isOrdered) return { changes, idle, watermark: NONE };
    const marks = (idle ? this.partitions : awake).map((name) => this.highest.get(name) ?? NONE);
    this.given = Math.max(this.given, idle ? Math.max(...marks) : Math.min(...marks));
    return { changes, idle, watermark: this.given };
  }

  private get isOrdered(): boolean {
    return this.generation.scan.source.stream?.ordered === true;
  }

  private idleFrom(partition: string): number {
    return (this.heard.get(partition) ?? this.now) + (this.idleTimeout || Number.POSITIVE_INFINITY);
  }

  /** Takes note of the rows' watermarks. They get `met` only if that makes one of them late. */
  private async observed(rows: Changes, { work, now }: Step): Promise<Changes> {
    const { plan, timed } = this.generation;
    const mark = `epoch_ms(${writer.scalar(plan.watermark)})`;
    const byRow = timed && (rows.part || this.isOrdered);
    const sql = byRow ? this.withMet(rows, mark) : rows.sql;
    const met = byRow ? 'met' : millisSql(timed ? this.given : NONE);
    const found = await work.rows(
      `SELECT ${rows.part ? 'part' : '0'}, max(${mark}), count(CASE WHEN epoch_ms(${nameOf(plan.time)}) <= ${met} THEN 1 END)
      FROM (${sql}) GROUP BY ${rows.part ? 'part' : '()'} HAVING count(*) > 0`,
      [types.int, types.bigint, types.bigint],
    );
    for (const [index, highest] of found) {
      const name = this.partitions[index as number]!;
      this.heard.set(name, now);
      if (highest !== null) this.highest.set(name, Math.max(this.highest.get(name) ?? NONE, Number(highest)));
    }
    const late = found.reduce((sum, [, , count]) => sum + Number(count), 0);
    this.warn(late);
    if (!byRow || late === 0) return { ...rows, part: false };
    return { sql: rows.part ? `${sql} ORDER BY arrived` : sql, rowCount: rows.rowCount, met: true };
  }

  private withMet({ sql, part }: Changes, mark: string): string {
    const earlier = this.partitions.map((name) => millisSql(this.highest.get(name) ?? NONE));
    if (part) {
      const preceding = 'PARTITION BY part ORDER BY arrived ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING';
      return `SELECT *, greatest([${earlier.join(', ')}][part + 1], max(${mark}) OVER (${preceding})) AS met
        FROM (SELECT *, row_number() OVER () AS arrived FROM (${sql}))`;
    }
    // In this form the engine needs no sort.
    return `SELECT * EXCLUDE (reached), greatest(${earlier[0]}, lag(reached) OVER ()) AS met
      FROM (SELECT *, max(${mark}) OVER (ROWS UNBOUNDED PRECEDING) AS reached FROM (${sql}))`;
  }

  private warn(late: number): void {
    this.untold += late;
    if (this.untold === 0 || this.now < this.warned + WARNING_INTERVAL) return;
    const rows = this.untold === 1 ? '1 row' : `${this.untold} rows`;
    this.context.job.notice(
      'warning',
      `${rows} of ${this.generation.scan.table} came behind its watermark, and may be left out as late; a WATERMARK with a longer delay would wait for them`,
    );
    [this.untold, this.warned] = [0, this.now];
  }
}
