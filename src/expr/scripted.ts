import { RAISED } from '../engine/sql-text.ts';
import { type DataType, typeName } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import type { ExpressionContext } from './context.ts';
import { volatile } from './share.ts';

/** A function of single values. Each parameter is a `Datum` of its declared type, or more narrowly typed as such. */
export type Evaluator = (...values: never[]) => Datum;

export interface Script {
  /** With the types and the time zone, it must determine what `evaluate` does. */
  readonly key: string;
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
  /** Otherwise a NULL argument gives NULL without a call. */
  readonly takesNulls?: boolean | undefined;
  readonly volatile?: boolean | undefined;
  /** It throws for some rows' values, which an earlier condition may be meant to keep from it. */
  readonly fallible?: boolean | undefined;
  readonly evaluate: Evaluator;
}

const FALLIBLE = '/*fallible*/';

/** Marks the call of a function that throws for some rows' values. */
export const fallibleCall = (sql: string): string => FALLIBLE + sql;

/** SQL that runs JavaScript on each row: for what the engine cannot do in Flink's way. */
export function scripted(context: ExpressionContext, script: Script, args: readonly string[]): string {
  const evaluate = script.evaluate as (...values: Datum[]) => Datum;
  const name = context.function({
    key: JSON.stringify([script.key, context.timeZone, [script.returns, ...script.parameters].map(typeName)]),
    parameters: script.parameters,
    returns: script.returns,
    volatile: script.volatile ?? false,
    compute(vectors, length) {
      const columns = vectors.map((vector) => vector.values());
      const values = new Array<Datum>(columns.length);
      const results = new Array<Datum>(length);
      for (let row = 0; row < length; row++) {
        for (let i = 0; i < columns.length; i++) values[i] = columns[i]![row]!;
        results[row] = !script.takesNulls && values.includes(null) ? null : evaluate(...values);
      }
      return results;
    },
  });
  const call = `${script.fallible ? FALLIBLE : ''}${name}(${args.join(', ')})`;
  return script.volatile ? volatile(call) : call;
}

/** Whether evaluating the SQL might fail the query. */
export function mayFail(sql: string): boolean {
  return sql.includes(FALLIBLE) || sql.includes(RAISED);
}
