import { mayFail } from '../../expr/scripted.ts';
import { share } from '../../expr/share.ts';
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
      let operands: string[] = [];
      for (const [i, arg] of call.args.entries()) {
        const operand = convertArgument(given[i]!, arg, types.boolean, call.context);
        // A subquery cannot stand in the lambda that `share` may make.
        if (i === 0 || !mayFail(operand) || operand.includes('(SELECT ')) operands.push(operand);
        else
          operands = [
            share([join(operands)], (before) =>
              join([before, `CASE WHEN ${before} = ${decisive} THEN ${decisive} ELSE ${operand} END`]),
            ),
          ];
      }
      return join(operands);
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
