// Which changes of a streaming query must come in the recorded order.
import type { Lake } from '../../src/index.ts';

/**
 * The result columns within whose values order counts: those of the table's primary key, and so none for an append
 * table. Undefined if order does not count, as the query does more than read one table.
 */
export async function orderedBy(lake: Lake, sql: string, names: readonly string[]): Promise<number[] | undefined> {
  const tables = [...sql.matchAll(/\bFROM\s+([\w.`$]+|\()/gi)].map((match) => match[1]!);
  if (tables.length !== 1 || /\b(JOIN|GROUP|OVER|DISTINCT|UNION|TABLE)\b/i.test(sql)) return undefined;
  const table = tables[0]!.replace(/\$(audit_log|binlog)/, '');
  const columns = await lake.query<{ name: string; key: string | null }>(`DESCRIBE ${table}`).catch(() => undefined);
  const key = columns?.flatMap(({ name, key }) => (key ? names.indexOf(name) : []));
  return key?.includes(-1) ? undefined : key;
}
