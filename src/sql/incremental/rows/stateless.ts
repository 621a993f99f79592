import { ScalarWriter } from '../../emit/scalars.ts';
import type { Changes, Stream } from '../operator.ts';

/** Writes the expressions of a stream's operators, whose subqueries have become joins. */
export const writer = new ScalarWriter(() => '');

/** A stream that is one query over its input's changes. What `shape` does not say is as in the input. */
export function stateless(
  input: Stream,
  shape: Partial<Stream> & Pick<Stream, 'description'>,
  rewrite: (changes: Changes) => string | Changes,
): Stream {
  const { columns, mode, keys, times, window, kinds } = input;
  return {
    ...{ columns, mode, keys, times, window, kinds },
    ...shape,
    inputs: [input],
    open: () => ({
      async step([only]) {
        const changes = only!.changes && rewrite(only!.changes);
        return { changes: typeof changes === 'string' ? { sql: changes, rowCount: only!.changes!.rowCount } : changes };
      },
    }),
  };
}
