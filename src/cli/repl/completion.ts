import type { Lake } from '../../index.ts';
import { type Completion, completeSql } from '../../sql/parse/completion.ts';

export function complete(lake: Lake, text: string, cursor: number): Promise<Completion> {
  const tables = async (database: string): Promise<string[]> =>
    (await lake.query(`SHOW TABLES FROM ${database}`)).map((row) => String(Object.values(row)[0]));
  return completeSql({ names: () => lake.names(), tables, columns: (table) => lake.columns(table) }, text, cursor);
}

/** The start that all candidates share, whatever their letter case. */
export function sharedStart(candidates: readonly string[]): string {
  return candidates.reduce((shared, candidate) => {
    let length = 0;
    while (length < shared.length && shared[length]!.toLowerCase() === candidate[length]?.toLowerCase()) length++;
    return shared.slice(0, length);
  });
}
