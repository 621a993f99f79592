// The engine calls functions synchronously. One that needs I/O is therefore answered ahead of its query, for all the
// arguments that the query can give it, and the engine only looks those answers up.
import { rowsOf } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { allDone } from '../../types/all-done.ts';
import type { DataType } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { LochanError, unsupported } from '../../types/errors.ts';
import type { Argument, ScalarCall } from './call.ts';
import { convertArgument } from './definition.ts';

export interface AwaitedFunction {
  readonly name: string;
  /** Scalar types. */
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
  /**
   * Runs once for each query or step. What it gives is not asked about NULL arguments, and its `LochanError`s fail only
   * a query that needs that row's value.
   */
  open(work: Work): Promise<(...args: never[]) => Promise<Datum>>;
}

export interface AwaitedCall extends ScalarCall {
  /** Must precede `emit`. `args` are expressions over `from`, which is empty if they need no rows. */
  answer(work: Work, args: readonly string[], from: string): Promise<void>;
}

export const isAwaited = (call: ScalarCall): call is AwaitedCall => 'answer' in call;

const keyOf = (row: readonly Datum[]): string =>
  JSON.stringify(
    row.map((value) => (value instanceof Uint8Array ? Buffer.from(value).toString('base64') : `${value}`)),
  );

export function awaitedCall(
  definition: AwaitedFunction,
  args: readonly Argument[],
  context: ExpressionContext,
): AwaitedCall {
  const { name, parameters, returns } = definition;
  const converted = (given: readonly string[]): string[] =>
    args.map((arg, i) => convertArgument(given[i]!, arg, parameters[i]!, context));
  const answersIn = new WeakMap<Work, Map<string, Datum | LochanError>>();
  let lookUp: ((...args: string[]) => string) | undefined;
  return {
    type: returns,
    volatile: true,
    async answer(work, given, from) {
      const answers = answersIn.get(work) ?? new Map<string, Datum | LochanError>();
      answersIn.set(work, answers);
      const compute = await definition.open(work);
      const sql = `SELECT DISTINCT ${selectList(converted(given))}${from && ` FROM ${from}`}`;
      for await (const batch of work.batches(await work.stage({ sql, types: parameters }))) {
        const asked = rowsOf(batch).filter((row) => !row.includes(null));
        await allDone(
          asked.map(async (row) => answers.set(keyOf(row), await compute(...(row as never[])).catch(asAnswer))),
        );
      }
      lookUp = workFunction(work, {
        parameters,
        returns,
        volatile: true,
        compute: (vectors, length) =>
          rowsOf({ length, columns: vectors.map((vector) => vector.values()) }).map((row) => {
            const answer = row.includes(null) ? null : answers.get(keyOf(row));
            if (answer === undefined)
              throw unsupported(`an argument of ${name} that differs at each evaluation`, {
                remedy: 'store that value in a table first',
              });
            if (answer instanceof LochanError) throw answer;
            return answer;
          }),
      });
    },
    emit(given) {
      if (!lookUp)
        throw unsupported(`${name} outside the SELECT list and the WHERE of an uncorrelated query`, {
          remedy: 'select it in a subquery, and use that column here',
        });
      return lookUp(...converted(given));
    },
  };
}

function asAnswer(error: unknown): LochanError {
  if (error instanceof LochanError && error.kind !== 'cancelled') return error;
  throw error;
}
