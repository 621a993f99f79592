// What a job is told of a table whose rows may have changed behind the binlog, and what the user is told.
import { invalid } from '../../../types/errors.ts';
import type { Suspicion } from '../../capture.ts';
import { mysqlOptions, startsWithCopy } from '../options.ts';
import type { MysqlTable } from '../schema/table.ts';
import { capturedTable } from '../schema/types.ts';
import { type Stale, tableText } from './position.ts';
import { howToReload, type Setup } from './setup.ts';

const { unloggedChanges } = mysqlOptions;

export function suspicionOf(setup: Setup, table: MysqlTable, mark: Stale): Suspicion {
  const { effects = ['delete', 'update'], columns = [] } = mark;
  const suspicion: Suspicion = {
    table: capturedTable(table, setup.mapping),
    effects,
    columns,
    isPartial: !startsWithCopy(setup.options),
    giveUp(obstacle) {
      const message = unfollowed(setup, suspicion, obstacle);
      const isGuess = effects.every((effect) => effect === 'guess');
      if (isGuess || unloggedChanges.read(setup.options) === 'warn') return setup.warn(message);
      throw invalid(
        `${message}. To go on without these changes, as Flink does, set '${unloggedChanges.key}' to 'warn'`,
      );
    },
  };
  return suspicion;
}

export function unfollowed(setup: Setup, { table, effects }: Suspicion, obstacle: string): string {
  const cause =
    effects.includes('rewrite') || effects.includes('insert')
      ? 'an ALTER TABLE or a misprinted label'
      : 'a foreign key';
  return (
    `${cause} may have changed rows of ${tableText(table)}, which MySQL does not log, and the job cannot follow, ` +
    `as ${obstacle}; ${howToReload(setup, table)}`
  );
}
