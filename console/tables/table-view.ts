import type { TableState } from '../api/types.ts';
import { href } from '../app/address.ts';
import type { TablePath } from './query-table.ts';

export const TABLE = 'GET /api/catalogs/:catalog/databases/:database/tables/:table';

export const TABS = { columns: 'Columns', data: 'Data', history: 'History', files: 'Files', doctor: 'Doctor' };

export type Tab = keyof typeof TABS;

/** A table as of some state, which is what each tab of its page shows. */
export interface TableView {
  readonly path: TablePath;
  readonly state: TableState;
}

export function tableHref({ catalog, database, table }: TablePath, tab: Tab, state: TableState): string {
  return href(['catalogs', catalog, database, table, tab], { ...state });
}
