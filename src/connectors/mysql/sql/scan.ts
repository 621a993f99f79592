// A batch read: the rows that the matching tables hold now, all from one view. It needs no binlog.
import type { Relation } from '../../../engine/relation.ts';
import type { Work } from '../../../engine/work.ts';
import type { Predicate } from '../../../expr/predicate.ts';
import type { ScanRequest } from '../../../sql/ports.ts';
import { type Field, isInteger } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import type { TableId } from '../../capture.ts';
import { isWholeNumber } from '../capture/chunk-key.ts';
import { noMatch } from '../checks.ts';
import { CharacterSets } from '../columns/character-sets.ts';
import { Spool } from '../columns/spool.ts';
import { sameName } from '../schema/define.ts';
import { listTables, readTables } from '../schema/read.ts';
import type { MysqlTable } from '../schema/table.ts';
import { capturedTable, type TypeMapping } from '../schema/types.ts';
import { MysqlConnection } from '../wire/connection.ts';
import { quoteName } from '../wire/quote.ts';
import type { ConnectionSettings } from '../wire/settings.ts';
import type { Declared, SourceRows } from './declared.ts';

interface ScannedTables {
  readonly settings: ConnectionSettings;
  readonly mapping: TypeMapping;
  readonly declared: Declared;
  includes(table: TableId): boolean;
}

export async function scanTables(
  work: Work,
  { settings, mapping, declared, includes }: ScannedTables,
  { columns, filter }: ScanRequest,
): Promise<Relation> {
  const connection = await MysqlConnection.open(settings, work.signal);
  try {
    const visible = await listTables(connection);
    const tables = await readTables(connection, visible.filter(includes));
    if (tables.length === 0) throw invalid(noMatch(visible));
    declared.requireColumns(tables.map((table) => capturedTable(table, mapping)));
    const spool = await Spool.open(work, new CharacterSets(settings, work.signal));
    await connection.query('START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY');
    const sources: SourceRows[] = [];
    for (const whole of tables) {
      const needed = whole.columns.filter(({ name }) => columns.some((i) => sameName(declared.fields[i]!.name, name)));
      const part = { ...whole, columns: needed.length > 0 ? needed : whole.columns.slice(0, 1) };
      const table = capturedTable(part, mapping);
      const buffer = await spool.buffer(part, table.fields);
      await buffer.copy(connection, `WHERE ${condition(filter, declared.physical, whole)}`);
      sources.push({ table, rows: buffer.take(work) });
    }
    return declared.rows(work, sources, columns, false);
  } finally {
    connection.close();
  }
}

/** Only tests of whole numbers, on which MySQL and the engine agree. It may keep more rows than the predicate. */
function condition(predicate: Predicate, fields: readonly Field[], table: MysqlTable): string {
  if ('parts' in predicate) {
    const parts = predicate.parts.map((part) => condition(part, fields, table));
    return predicate.kind === 'and' ? `(${parts.join(' AND ') || 'TRUE'})` : `(${parts.join(' OR ') || 'FALSE'})`;
  }
  const field = fields[predicate.column];
  const own = field && isInteger(field.type) && table.columns.find(({ name }) => sameName(name, field.name));
  if (!own || !isWholeNumber(own)) return 'TRUE';
  if (predicate.kind === 'compare') return `${quoteName(own.name)} ${predicate.operator} ${predicate.value}`;
  return predicate.kind === 'in' && predicate.values.length > 0
    ? `${quoteName(own.name)} IN (${predicate.values})`
    : 'TRUE';
}
