import { invalid } from '../../types/errors.ts';
import { nearestOrAll } from '../../types/suggest.ts';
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

/** The table `t$name`. */
export function systemTable(table: Table, name: string): SystemTable {
  const open = SYSTEM_TABLES.get(name.toLowerCase());
  if (open) return open(table);
  throw invalid(`table ${table.name} has no system table '$${name}'${nearestOrAll(name, [...SYSTEM_TABLES.keys()])}`);
}
