// A watermark moves with the source's commits, or row by row within a partition, so batches do not decide what is late.
import { types } from '../../../types/data-type.ts';
import { operatorText } from '../../plan/describe.ts';
import type { PlanOf } from '../../plan/plan.ts';
import { millisSql, staged } from '../changes.ts';
import type { Changes, Input, Operator, Result, Step, Stream } from '../operator.ts';
import type { StreamPlanner } from '../planner.ts';
import { writer } from '../rows/stateless.ts';
import { streamSettings } from '../settings.ts';

const NONE = Number.NEGATIVE_INFINITY;
/** The name of a source's only partition. */
const WHOLE = '';

export function watermarkStream(plan: PlanOf<'watermark'>, input: Stream, planner: StreamPlanner): Stream {
  const { columns, mode, keys, kinds } = input;
  const { timed } = planner;
  const idleTimeout = streamSettings.idleTimeout.read(planner.settings) || Number.POSITIVE_INFINITY;
  const mark = plan.watermark && ((): string => `epoch_ms(${writer.scalar(plan.watermark!)})`);
  return {
    ...{ columns, mode, keys, kinds },
    description: operatorText(plan),
    inputs: [input],
    times: [plan.time],
    open: ({ saved }) => new Watermarks(mark, timed, idleTimeout, saved as Record<string, number> | undefined),
  };
}

class Watermarks implements Operator {
  /** The greatest watermark of each partition's rows. */
  private readonly highest: Map<string, number>;
  /** When each partition last gave rows, or was first seen. */
  private readonly heard = new Map<string, number>();
  private partitions: readonly string[] = [WHOLE];
  private now = 0;

  constructor(
    /** SQL for a row's watermark, unless the source gives its own. */
    private readonly mark: (() => string) | undefined,
    private readonly marksRows: boolean,
    private readonly idleTimeout: number,
    saved: Record<string, number> = {},
  ) {
    this.highest = new Map(Object.entries(saved));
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
    if (rows) this.partitions = rows.part ? batch!.partitions! : [WHOLE];
    const changes = rows?.part && this.mark && this.marksRows ? this.withMet(rows) : rows && { ...rows, part: false };
    if (rows) await this.observe(rows, step);
    for (const name of this.partitions) if (!this.heard.has(name) || batch?.behind) this.heard.set(name, step.now);
    const awake = this.partitions.filter((name) => this.idleFrom(name) > step.now);
    const idle = awake.length === 0;
    if (!this.mark || step.watermark === Number.POSITIVE_INFINITY) return { changes, idle };
    const marks = (idle ? this.partitions : awake).map((name) => this.highest.get(name) ?? NONE);
    return { changes, idle, watermark: batch?.unfinished ? NONE : idle ? Math.max(...marks) : Math.min(...marks) };
  }

  private idleFrom(partition: string): number {
    return (this.heard.get(partition) ?? this.now) + this.idleTimeout;
  }

  private async observe({ sql, part }: Changes, { work, now }: Step): Promise<void> {
    const found = await work.rows(
      `SELECT ${part ? 'part' : '0'}, max(${this.mark?.() ?? 'CAST(NULL AS BIGINT)'}) FROM (${sql})
      GROUP BY ${part ? 'part' : '()'} HAVING count(*) > 0`,
      [types.int, types.bigint],
    );
    for (const [index, mark] of found) {
      const name = this.partitions[index as number]!;
      this.heard.set(name, now);
      if (mark !== null) this.highest.set(name, Math.max(this.highest.get(name) ?? NONE, Number(mark)));
    }
  }

  private withMet({ sql, rowCount }: Changes): Changes {
    const earlier = `[${this.partitions.map((name) => millisSql(this.highest.get(name) ?? NONE)).join(', ')}][part + 1]`;
    const preceding = 'PARTITION BY part ORDER BY arrived ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING';
    return {
      sql: `SELECT * EXCLUDE (arrived), greatest(${earlier}, max(${this.mark!()}) OVER (${preceding})) AS met
        FROM (SELECT *, row_number() OVER () AS arrived FROM (${sql})) ORDER BY arrived`,
      rowCount,
      met: true,
    };
  }
}
