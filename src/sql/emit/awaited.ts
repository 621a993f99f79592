// Answers the calls that need I/O, each from the rows that reach its operator.
import type { Work } from '../../engine/work.ts';
import { type AwaitedCall, isAwaited } from '../functions/awaited.ts';
import { type Call, outputsOf, type Plan, type Scalar } from '../plan/plan.ts';
import { projectedLimits } from '../plan/scan-limits.ts';
import { columnsIn, operatorsOf, scalarsOf, standsAlone } from '../plan/traverse.ts';
import type { Scan } from '../ports.ts';
import { namedSql } from './query-sql.ts';
import { ScalarWriter } from './scalars.ts';

function callsIn(scalar: Scalar, found: (Call & AwaitedCall)[]): void {
  if (scalar.kind !== 'call' && scalar.kind !== 'subquery') return;
  for (const arg of scalar.args) callsIn(arg, found);
  if (scalar.kind === 'call' && isAwaited(scalar)) found.push(scalar);
}

/** An operator's own, each after those in its arguments. */
export function awaitedCalls(operator: Plan): (Call & AwaitedCall)[] {
  const found: (Call & AwaitedCall)[] = [];
  for (const scalar of scalarsOf(operator)) callsIn(scalar, found);
  return found;
}

/** `table` holds the operator's input. */
export async function answerCalls(work: Work, operator: Plan, table: string, writer: ScalarWriter): Promise<void> {
  for (const call of awaitedCalls(operator)) await call.answer(work, writer.all(call.args), table);
}

/** For a batch. `inputs` has the scans, and gets the rows that were evaluated for this. */
export async function answerAllCalls(work: Work, root: Plan, inputs: Map<Plan, Scan>): Promise<void> {
  const writer = new ScalarWriter((plan) => namedSql(plan, inputs));
  for (const operator of operatorsOf(root).reverse()) {
    const calls = awaitedCalls(operator);
    if (calls.length === 0) continue;
    if (calls.every((call) => columnsIn(call).length === 0)) await answerCalls(work, operator, '', writer);
    else if ('input' in operator && standsAlone(operator)) {
      const limit = projectedLimits(root).get(operator);
      const sql = namedSql(operator.input, inputs);
      const types = outputsOf(operator.input).map(({ type }) => type);
      const staged = await work.stage({
        sql: limit === undefined ? sql : `SELECT * FROM (${sql}) LIMIT ${limit}`,
        types,
      });
      inputs.set(operator.input, { sql: `SELECT * FROM ${staged.table}`, types });
      await answerCalls(work, operator, staged.table, writer);
    }
  }
}
