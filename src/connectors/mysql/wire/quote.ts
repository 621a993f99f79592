// Text for MySQL's SQL, as `MysqlConnection` sets its sessions up.
export { backquote as quoteName } from '../../../types/data-type.ts';

export function quoteString(text: string): string {
  return `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
}

/** The list of an IN, without repeats. */
export const stringList = (texts: readonly string[]): string => `(${[...new Set(texts)].map(quoteString).join(', ')})`;
