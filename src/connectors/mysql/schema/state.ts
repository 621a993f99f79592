import type { TableId } from '../../capture.ts';
import type { Ghost } from './ghosts.ts';
import type { MysqlTable } from './table.ts';

/** All that is needed to follow the DDL in a binlog from some position on. A checkpoint holds it. */
export type SchemaState = Readonly<{
  /** The captured tables. */
  tables: readonly MysqlTable[];
  ghosts: readonly Ghost[];
  databases: readonly Readonly<{ name: string; collation: string }>[];
  serverCollation: string;
  /** 1: names are stored in lower case. 2: they are stored as written, and compared in lower case. */
  lowerCaseTableNames: number;
}>;

export function tableKey({ database, name }: TableId): string {
  return `${database}\0${name}`;
}
