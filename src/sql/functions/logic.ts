import { mayFail } from '../../expr/scripted.ts';
import { isRepeatable, share } from '../../expr/share.ts';
import { types, withNullable } from '../../types/data-type.ts';
import type { ScalarCall } from './call.ts';
import {
  anyNullable,
  BOOLEAN,
  convertArgument,
  type Invocation,
  parameterTypes,
  type ScalarFunction,
  typed,
} from './definition.ts';

/** As in Flink, an operand that may fail is evaluated only if those before it leave the result open. */
function junction(call: Invocation): ScalarCall {
  parameterTypes(call, { takes: [BOOLEAN], repeats: true });
  const decisive = call.name === 'AND' ? 'false' : 'true';
  const join = (operands: readonly string[]): string => `(${operands.join(` ${call.name} `)})`;
  return {
    type: withNullable(types.boolean, anyNullable(call.args)),
    emit(given) {
      // Short operands stay at the top, where the engine can join and filter scans by them.
      const short: string[] = [];
      let long: string[] = [];
      for (const [i, arg] of call.args.entries()) {
        const operand = convertArgument(given[i]!, arg, types.boolean, call.context);
        const guarded = (...before: string[]): string =>
          `CASE WHEN ${join([...short, ...before])} = ${decisive} THEN ${decisive} ELSE ${operand} END`;
        // A subquery cannot stand in the lambda that `share` makes.
        const nestable = long.length === 0 || ![operand, ...short].some((sql) => sql.includes('(SELECT '));
        if (i === 0 || !mayFail(operand) || !nestable) (isRepeatable(operand) ? short : long).push(operand);
        else long = [long.length === 0 ? guarded() : share([join(long)], (before) => join([before, guarded(before)]))];
      }
      return join([...short, ...long]);
    },
  };
}

export const LOGIC: readonly ScalarFunction[] = [
  {
    syntax: 'a AND b',
    names: ['AND'],
    description: 'FALSE if either is FALSE, else NULL if either is NULL.',
    resolve: junction,
  },
  {
    syntax: 'a OR b',
    names: ['OR'],
    description: 'TRUE if either is TRUE, else NULL if either is NULL.',
    resolve: junction,
  },
  {
    syntax: 'NOT a',
    description: 'The opposite; NULL for NULL.',
    resolve: typed({ takes: [BOOLEAN], returns: types.boolean, sql: ([x]) => `(NOT ${x})` }),
  },
  {
    syntax: 'a IS [NOT] TRUE | FALSE | UNKNOWN',
    names: ['TRUE', 'FALSE', 'UNKNOWN'].flatMap((truth) => [`IS ${truth}`, `IS NOT ${truth}`]),
    description: 'Tests a truth value, and is never NULL. UNKNOWN is NULL.',
    resolve: typed({
      takes: [BOOLEAN],
      returns: types.boolean,
      nullable: false,
      sql: ([x], _, { name }) => `(${x} ${name.replace('UNKNOWN', 'NULL')})`,
    }),
  },
];
