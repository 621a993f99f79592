// A lookup join: each step's rows meet the table as it is then, and are not revised when it changes.
import type { Relation } from '../../../engine/relation.ts';
import { engineType, selectList } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import { namedSql } from '../../emit/query-sql.ts';
import { nameOf, namesOf, ScalarWriter } from '../../emit/scalars.ts';
import { constant } from '../../plan/intrinsics.ts';
import { type Column, extend, outputsOf, type Plan, type PlanOf } from '../../plan/plan.ts';
import { operatorsOf } from '../../plan/traverse.ts';
import type { Dimension, ScanRequest } from '../../ports.ts';
import { KIND, kindSql, MET, type StagedChanges, staged, stageRows, WEIGHT } from '../changes.ts';
import type { Changes, Input, Operator, OperatorContext, Result, Step, Stream } from '../operator.ts';
import { type ProbeKey, probedScan, probeKeys } from './probe-keys.ts';

const ARRIVAL: Column = { kind: 'column', id: -20, name: 'probed_at', type: types.bigint };
const MATCHED: Column = { kind: 'column', id: -21, name: 'matched', type: types.boolean };

export function lookupStream(plan: PlanOf<'join'>, left: Stream): Stream {
  const scan = probedScan(plan.right);
  const keys = scan ? probeKeys(plan) : [];
  const probes = (fields: readonly number[] | undefined): boolean =>
    !!fields?.length && fields.every((field) => keys.some((key) => key.field === field));
  const { primaryKey, bucketKey } = scan?.source.lookup ?? {};
  const by = keys.map(({ field }) => scan!.source.fields[field]!.name).join(', ');
  return {
    description: `Lookup ${plan.type} join${scan ? ` in ${scan.table}` : ''}${by && ` by ${by}`}`,
    inputs: [left],
    columns: [...left.columns, ...outputsOf(plan.right)],
    mode: left.mode,
    keys: probes(primaryKey) ? left.keys : [],
    times: left.times,
    window: left.window,
    kinds: left.kinds && 'ordered',
    open(context) {
      if (plan.lookupHint?.shuffle && !probes(bucketKey)) {
        context.job.notice(
          'warning',
          `the LOOKUP hint's 'shuffle' needs fixed buckets and a join on the bucket key, so the join may read any bucket of ${scan?.table ?? 'its table'}`,
        );
      }
      return new LookupJoin(plan, left, keys, context);
    },
  };
}

const requestOf = ({ fields, filter }: PlanOf<'scan'>): ScanRequest => ({
  columns: fields.map(({ field }) => field),
  filter,
});

/** Below a view, a table is bound as a stream of changes. */
async function rowsOf(work: Work, scan: PlanOf<'scan'>): Promise<Pick<Relation, 'sql'>> {
  const rows = await scan.source.scan(work, requestOf(scan));
  return scan.rowKind && !rows.changes ? { sql: `SELECT *, ${kindSql('insert')} AS kind FROM (${rows.sql})` } : rows;
}

class LookupJoin implements Operator {
  /** Undefined for a scan that is read anew at each step. */
  private readonly dimensions = new Map<PlanOf<'scan'>, Dimension | undefined>();

  constructor(
    private readonly plan: PlanOf<'join'>,
    private readonly left: Stream,
    private readonly keys: readonly ProbeKey[],
    private readonly context: OperatorContext,
  ) {
    const probed = probedScan(plan.right);
    for (const scan of operatorsOf(plan.right)) {
      if (scan.kind !== 'scan') continue;
      const fields = scan === probed ? keys.map(({ field }) => field) : [];
      this.dimensions.set(scan, scan.source.lookup?.open(context.job.lifetime, { ...requestOf(scan), keys: fields }));
    }
  }

  async step([input]: readonly Input[], { work }: Step): Promise<Result> {
    const changes = await staged(work, input!.changes);
    if (!changes) return { changes: undefined };
    await this.awaitMatches(work, changes);
    const joined = await stageRows(work, await this.joinSql(work, changes, this.plan));
    return { changes: joined && { ...joined, met: changes.met } };
  }

  /** Under the hint's retry, the step waits until the table has a row for each that arrives, or the attempts are spent. */
  private async awaitMatches(work: Work, changes: StagedChanges): Promise<void> {
    const { plan, keys } = this;
    const { job, environment } = this.context;
    const { attempts = 0, delayMillis = 0 } = plan.lookupHint?.retry ?? {};
    const right = extend(plan.right, [{ column: MATCHED, value: constant(true, types.boolean) }]);
    const hasKey = keys.map(({ value }) => ` AND ${scalarSql(value)} IS NOT NULL`).join('');
    for (let attempt = 0; attempt < attempts; attempt++) {
      const joined = await this.joinSql(work, changes, { ...plan, type: 'left', right });
      const missing = await work.rows(
        `SELECT 1 FROM (${joined}) WHERE ${nameOf(MATCHED)} IS NULL AND weight > 0${hasKey} LIMIT 1`,
        [],
      );
      if (missing.length === 0) return;
      await environment.sleep(delayMillis, job.stopping).catch(() => undefined);
      job.stopping.throwIfAborted();
    }
  }

  /** In the order of the probing rows. */
  private async joinSql(work: Work, changes: StagedChanges, plan: PlanOf<'join'>): Promise<string> {
    const columns = [...this.left.columns, ...this.extras(changes)];
    const left: Plan = { kind: 'values', columns: [...columns, ARRIVAL], rows: [] };
    const inputs = new Map<Plan, Pick<Relation, 'sql'>>([
      [left, { sql: `SELECT ${namesOf(columns)}, rowid FROM ${changes.table}` }],
    ]);
    const values = this.keys.map(({ value, type }) => `TRY_CAST(${scalarSql(value)} AS ${engineType(type)})`);
    const probe = {
      sql: `SELECT ${selectList(values)} FROM ${changes.table}`,
      types: this.keys.map(({ type }) => type),
      rowCount: changes.rowCount,
    };
    for (const [scan, dimension] of this.dimensions)
      inputs.set(scan, await (dimension ? dimension.rows(work, probe) : rowsOf(work, scan)));
    return `SELECT * EXCLUDE (${nameOf(ARRIVAL)}) FROM (${namedSql({ ...plan, left }, inputs)}) ORDER BY ${nameOf(ARRIVAL)}`;
  }

  private extras({ met }: Changes): Column[] {
    return [WEIGHT, ...(this.left.kinds ? [KIND] : []), ...(met ? [MET] : [])];
  }
}

const scalarSql = (value: ProbeKey['value']): string =>
  new ScalarWriter((plan) => namedSql(plan, new Map())).scalar(value);
