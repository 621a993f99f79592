// The functions that exist only with OVER.

import { commonType } from '../../expr/coercion.ts';
import { type DataType, types } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type AggregateFunction, type AggregateInvocation, aggregate } from './aggregates.ts';
import type { AggregateCall } from './call.ts';
import { ANY, BIGINT, integerConstant, type Parameter } from './definition.ts';

function ranking(syntax: string, description: string, returns: DataType): AggregateFunction {
  const resolve = (call: AggregateInvocation): AggregateCall =>
    aggregate(call, { takes: [], returns: () => returns, nullable: false, sql: (_, fold) => fold(call.name, '') });
  return { syntax, description, needsWindow: true, resolve };
}

const NEAREST_VALUE: Readonly<Record<string, string>> = {
  LAG: 'write LAST_VALUE(value) IGNORE NULLS OVER (… ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)',
  LEAD: 'write FIRST_VALUE(value) IGNORE NULLS OVER (… ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)',
};

function offset(call: AggregateInvocation): AggregateCall {
  if (call.use.nulls === 'ignore')
    throw unsupported(`IGNORE NULLS in ${call.name}`, { remedy: NEAREST_VALUE[call.name] });
  const [value, , fallback] = call.args;
  const likeValue: Parameter = (type) => (commonType([type, value!.type]) ? value!.type : undefined);
  return aggregate(call, {
    takes: [ANY, BIGINT, likeValue],
    optional: 2,
    returns: ([type]) => type!,
    nullable: !value || value.type.nullable || !fallback || fallback.type.nullable,
    sql: (args, fold) => fold(call.name, args.join(', ')),
  });
}

export const RANKING: readonly AggregateFunction[] = [
  ranking('ROW_NUMBER()', "The row's position in its partition, from 1.", types.bigint),
  ranking('RANK()', 'The position of the first row that ties with this one.', types.bigint),
  ranking('DENSE_RANK()', 'Like RANK, without gaps after ties.', types.bigint),
  ranking('PERCENT_RANK()', '`(RANK - 1) / (rows - 1)`, from 0 to 1.', types.double),
  ranking('CUME_DIST()', 'The share of rows that come before this one or tie with it.', types.double),
  {
    syntax: 'NTILE(count)',
    description: 'Deals the rows, in order, into `count` nearly equal groups, and gives the number of the group.',
    needsWindow: true,
    resolve(call) {
      if (!(integerConstant(call.args[0])! > 0)) throw invalid('NTILE takes a positive integer literal');
      return aggregate(call, {
        takes: [BIGINT],
        returns: () => types.bigint,
        nullable: false,
        sql: ([count], fold) => fold('ntile', count!),
      });
    },
  },
  {
    syntax: 'LAG(a [, offset [, default]])',
    description: 'The value `offset` rows before this one (1 by default), or `default` if there is no such row.',
    needsWindow: true,
    resolve: offset,
  },
  {
    syntax: 'LEAD(a [, offset [, default]])',
    description: 'Like LAG, for a row after this one.',
    needsWindow: true,
    resolve: offset,
  },
];
