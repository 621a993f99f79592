import type { Table } from '../table.ts';
import { filesTable } from './files-table.ts';
import { branchesTable, consumersTable, snapshotsTable, statisticsTable, tagsTable } from './history-tables.ts';
import type { SystemTable } from './listing.ts';
import { auditLogTable, binlogTable, readOptimizedTable, rowTrackingTable } from './row-tables.ts';
import { aggregationFieldsTable, optionsTable, schemasTable } from './schema-tables.ts';
import { bucketsTable, indexesTable, manifestsTable, partitionsTable } from './storage-tables.ts';

const SYSTEM_TABLES = new Map<string, (table: Table) => SystemTable>([
  ['snapshots', snapshotsTable],
  ['tags', tagsTable],
  ['branches', branchesTable],
  ['consumers', consumersTable],
  ['statistics', statisticsTable],
  ['schemas', schemasTable],
  ['options', (table) => optionsTable(table.schema.options)],
  ['aggregation_fields', aggregationFieldsTable],
  ['partitions', partitionsTable],
  ['buckets', bucketsTable],
  ['files', filesTable],
  ['manifests', manifestsTable],
  ['table_indexes', indexesTable],
  ['ro', readOptimizedTable],
  ['audit_log', auditLogTable],
  ['binlog', binlogTable],
  ['row_tracking', rowTrackingTable],
]);

/** The table `t$name`; undefined if there is no such system table. */
export function systemTable(table: Table, name: string): SystemTable | undefined {
  return SYSTEM_TABLES.get(name.toLowerCase())?.(table);
}
