// Statements to a running stream. Compiling refuses what cannot run as one, and reads no rows.
import type { Work } from '../engine/work.ts';
import type { Environment } from '../types/environment.ts';
import type { Json } from '../types/json.ts';
import { bindInsert } from './bind/insert.ts';
import { bindQuery } from './bind/query.ts';
import { binderFor, partitionValues } from './compile.ts';
import type { CompileContext } from './context.ts';
import { optimised } from './emit/relation.ts';
import { Dataflow, inOrder, type StreamBatch } from './incremental/dataflow.ts';
import { explainStream, fingerprintOf } from './incremental/describe.ts';
import { type Destination, type Output, planOutput } from './incremental/output.ts';
import { StreamPlanner } from './incremental/planner.ts';
import { streamSettings } from './incremental/settings.ts';
import { byReader, isBounded, isScan } from './incremental/sources.ts';
import type { Insert, Query } from './parse/ast.ts';
import type { Plan, PlanOf } from './plan/plan.ts';
import type { JobContext, Reader } from './streams.ts';

/** A SELECT, or with `into` an INSERT. */
export interface StreamStatement extends Partial<Pick<Insert, 'columns' | 'partition'>> {
  readonly query: Query;
  readonly into?: Destination | undefined;
}

export interface CompiledStream {
  /** One for each statement. Unless its mode is `inserts`, its deliveries have kinds. */
  readonly outputs: readonly Pick<Output, 'fields' | 'mode' | 'sharesKeys'>[];
  /** All of its sources end by themselves. */
  readonly bounded: boolean;
  /** Changes with the statements' meaning, and not with their spelling. */
  readonly fingerprint: string;
  readonly plans: readonly Plan[];
  /** A scan of each reader, in the order of their positions. */
  readonly feeds: readonly PlanOf<'scan'>[];
  readonly ttlMillis: number | undefined;
  /** One plan for each statement. */
  explain(): string[];
  /** It may be opened after `work` has ended, but only once at a time. */
  open(job: JobContext, environment: Environment, position: Json | undefined): Promise<Reader<StreamBatch>>;
}

/** The statements share their sources, and advance together. */
export async function compileStream(
  work: Work,
  statements: readonly StreamStatement[],
  context: CompileContext,
): Promise<CompiledStream> {
  const clock = { now: context.now };
  const queries = statements.map(({ query }) => query);
  const binder = await binderFor(work, queries, context, () => clock.now);
  const plans: Plan[] = [];
  const outputs: Output[] = [];
  for (const { query, columns, partition = [], into } of statements) {
    const statics = into && (await partitionValues(work, partition, into.target, context));
    const bound = into
      ? bindInsert({ query, columns }, statics!, into.target, binder, context.settings)
      : bindQuery(query, binder);
    const fields = 'columns' in bound ? bound.columns.map(({ name, type }) => ({ name, type })) : into!.target.fields;
    const plan = await optimised(bound.plan, { work, ...context }, true);
    plans.push(plan);
    const planner = new StreamPlanner(binder, context.settings, !into, plan);
    outputs.push(binder.within(query.at, () => planOutput(plan, fields, into, planner)));
  }
  const scans = [...inOrder(outputs.map(({ stream }) => stream))].filter(isScan);
  // A job has one TTL, so that none is cut short it is the longest; 0 is for ever.
  const ttls = [streamSettings.stateTtl.read(context.settings), ...binder.hintedTtls];
  const ttlMillis = ttls.includes(0) ? undefined : Math.max(...ttls);
  return {
    outputs,
    plans,
    feeds: byReader(scans).map(([first]) => first!.scan),
    ttlMillis,
    bounded: scans.every(({ scan }) => isBounded(scan.source)),
    fingerprint: fingerprintOf(plans, outputs, context.timeZone),
    explain: () => outputs.map(({ stream }) => explainStream(stream)),
    open: (job, environment, position) => Dataflow.open({ outputs, ttlMillis, clock, job, environment }, position),
  };
}
