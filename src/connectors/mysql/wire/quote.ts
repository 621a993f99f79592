// Text for MySQL's SQL, as `MysqlConnection` sets its sessions up.
export { backquote as quoteName } from '../../../types/data-type.ts';

export function quoteString(text: string): string {
  return `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
}
