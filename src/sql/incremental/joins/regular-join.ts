import { unsupported } from '../../../types/errors.ts';
import type { Binder } from '../../bind/binder.ts';
import { varies } from '../../plan/traverse.ts';
import type { Stream } from '../operator.ts';
import { columnsOfJoin, describeJoin, type Join, keysOfJoin } from './join.ts';
import { Matcher, together } from './matcher.ts';
import { Side } from './side.ts';

/** Keeps both sides for good, or for `table.exec.state.ttl`. */
export function regularJoin(join: Join, binder: Binder): Stream {
  const inserts = (join.kind === 'inner' || join.kind === 'semi') && join.sides.every(({ mode }) => mode === 'inserts');
  if (!inserts && join.conjuncts.some(varies)) {
    throw unsupported(
      "a condition that can change by itself, as with RAND() or the clock, in a stream's join that takes rows back",
      { remedy: 'take that value from a column of one of the tables' },
    );
  }
  const sides = [new Side(join, 0, binder), new Side(join, 1, binder)] as const;
  return {
    description: describeJoin('Join', join),
    inputs: join.sides,
    columns: columnsOfJoin(join),
    mode: inserts ? 'inserts' : 'changelog',
    keys: keysOfJoin(join),
    times: [],
    open(context) {
      const matcher = new Matcher(join, sides, context, inserts);
      return { step: async (inputs, { work }) => ({ changes: together(await matcher.match(work, inputs)) }) };
    },
  };
}
