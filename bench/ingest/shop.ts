// The MySQL server that is copied.
import { readFileSync } from 'node:fs';
import { type MysqlServer, startMysql } from '../../scripts/mysql/server.ts';
import { projectPath } from '../../scripts/project.ts';
import { requireSuccess, runStatements } from '../run.ts';
import type { EngineName } from '../workload.ts';

export const CHANGES_PER_STEP = 100;

/** It is MySQL 8.0, since Flink's connector fails on 8.4. */
export async function openShop(rows: number): Promise<MysqlServer> {
  const mysql = await startMysql({
    version: '8.0',
    args: ['--innodb-buffer-pool-size=2G', '--net-write-timeout=3600'],
  });
  await mysql.query(readFileSync(projectPath('bench/ingest/shop.sql'), 'utf8'));
  await mysql.query(`SET sql_log_bin = 0; CALL add_orders(1, ${rows}); SET sql_log_bin = 1`);
  await awaitFlush(mysql);
  return mysql;
}

/** Lets the server write out what it has loaded, so that it does not do so while a copy is timed. */
async function awaitFlush(mysql: MysqlServer): Promise<void> {
  await mysql.query('FLUSH TABLES orders FOR EXPORT; UNLOCK TABLES');
}

const totalsOf = (table: string): string =>
  `SELECT COUNT(*), SUM(id), SUM(amount), SUM(quantity), COUNT(note), COUNT(DISTINCT status), COUNT(DISTINCT updated_at) FROM ${table}`;

/** Throws unless `reader` finds in the warehouse the totals that MySQL has. */
export async function requireSameTotals(
  mysql: MysqlServer,
  warehouse: string,
  reader: EngineName,
  tables: readonly string[] = ['orders'],
): Promise<void> {
  const steps = await runStatements(reader, warehouse, tables.map(totalsOf));
  requireSuccess(reader, steps);
  for (const [i, { answer }] of steps.entries()) {
    const expected = Object.values((await mysql.query(totalsOf(tables[i]!)))[0]!).join();
    const found = answer.kind === 'rows' ? JSON.parse(answer.rows[0]!).join() : '';
    if (found !== expected) throw new Error(`table ${tables[i]} has the totals ${found}, but MySQL has ${expected}`);
  }
}
