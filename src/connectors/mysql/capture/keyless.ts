// Without a key, nothing tells whether a read has seen a change. So the table is read from one view, which is taken
// again until no transaction that it may or may not show touches the table.
import { explainCopyFailure } from '../checks.ts';
import type { MysqlTable } from '../schema/table.ts';
import { MysqlConnection } from '../wire/connection.ts';
import { quoteTable } from './chunk-key.ts';
import type { Follower } from './follower.ts';
import { tableText } from './position.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';
import type { TableRows } from './table-rows.ts';
import { judge, type Verdict } from './views.ts';

const VIEWS_BEFORE_LOCKING = 200;
/** An engine without views, such as MyISAM, needs a pause in the writes as long as the whole read. */
const READS_BEFORE_LOCKING = 3;

/**
 * Appends the table's rows as of the follower's place afterwards, and returns their number. Undefined if a schema
 * changed first.
 */
export async function copyWhole(
  setup: Setup,
  server: Server,
  follower: Follower,
  rows: TableRows,
  isTransactional: boolean,
): Promise<number | undefined> {
  const { table, buffer } = rows;
  const patience = isTransactional ? VIEWS_BEFORE_LOCKING : READS_BEFORE_LOCKING;
  for (let tries = 1; ; tries++) {
    await server.awaitShown(follower.place);
    const lock = tries % patience === 0 ? await pauseWriters(setup, server, table) : undefined;
    let verdict: Verdict;
    let count = 0;
    try {
      // Touching the table keeps schema changes out until the view ends.
      const touch = `SELECT 1 FROM ${quoteTable(table)} LIMIT 0`;
      let bounds = await server.openView(lock ? [] : [touch]);
      if (!isTransactional) {
        count = await buffer.copy(lock ?? server.connection, '');
        bounds = { ...bounds, atMost: await server.head() };
      }
      lock?.close();
      if (lock) await server.connection.query(touch);
      verdict = await judge(follower, [table], bounds, 'withheld');
      if (verdict === 'clear' && isTransactional) count = await buffer.copy(server.connection, '');
    } catch (error) {
      await server.renewAfter(error);
      verdict = await judge(follower, [table], { atLeast: undefined, atMost: await server.head() }, 'withheld');
      if (verdict !== 'redefined') throw explainCopyFailure(setup, error, table);
    } finally {
      lock?.close();
    }
    await server.connection.query('COMMIT');
    if (verdict === 'clear') return count;
    rows.rollBack();
    if (verdict === 'redefined') return undefined;
  }
}

/** The last resort. It gives a connection that holds the table's writers off until it is closed, if it may. */
async function pauseWriters(setup: Setup, server: Server, table: MysqlTable): Promise<MysqlConnection | undefined> {
  const connection = await MysqlConnection.open(setup.settings, server.signal);
  try {
    // A lock for reading would wait behind the writers for ever.
    await connection.queries(['SET lock_wait_timeout = 1', `LOCK TABLES ${quoteTable(table)} WRITE`]);
    return connection;
  } catch {
    connection.close();
    setup.warn(
      `table ${tableText(table)} has no primary key and is written without a pause, so its copy is still waiting for ` +
        'one; give it a primary key, or GRANT LOCK TABLES so that the job may hold its writers off for a moment',
    );
    await setup.environment.sleep(100, server.signal);
    return undefined;
  }
}
