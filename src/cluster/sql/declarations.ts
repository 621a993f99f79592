// What a statement needs declared in the gateway's session. Options come with their secrets resolved.
import { catalogOptions } from '../../catalog/options.ts';
import { parseExpression } from '../../sql/parse/parse.ts';
import { machineCredentials } from '../../storage/machine-credentials.ts';
import type { Column, TableDefinition } from '../../table/schema/definition.ts';
import { backquote } from '../../types/data-type.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { ExpressionWriter } from './expressions.ts';
import { flinkType } from './literals.ts';
import { flinkName, nameList, notOnCluster, withClause } from './text.ts';

export function catalogStatement(name: string, options: Options): string {
  if (catalogOptions.metastore.read(options) === 'dlf')
    throw notOnCluster(`the legacy DLF metastore of catalog '${name}'`, "use DLF's REST catalog");
  const own = withoutOptions(options, [machineCredentials.key]);
  // Each statement has a session of its own, which must neither make a database nor see a stale table.
  const stated = { ...own, 'disable-create-table-in-default-db': 'true', 'cache-enabled': 'false' };
  return `CREATE CATALOG ${backquote(name)} ${withClause(stated)}`;
}

export function tableStatement(path: readonly string[], definition: TableDefinition): string {
  const { columns, primaryKey, partitionKeys, watermark, options } = definition;
  const elements = [
    ...columns.map(columnText),
    ...(watermark ? [`WATERMARK FOR ${backquote(watermark.column)} AS ${storedExpression(watermark.expression)}`] : []),
    ...(primaryKey.length > 0 ? [`PRIMARY KEY ${nameList(primaryKey)} NOT ENFORCED`] : []),
  ];
  const partitioning = partitionKeys.length > 0 ? ` PARTITIONED BY ${nameList(partitionKeys)}` : '';
  return `CREATE TEMPORARY TABLE ${flinkName(path)} (${elements.join(', ')})${partitioning} ${withClause(options)}`;
}

export const storedExpression = (text: string): string => new ExpressionWriter().text(parseExpression(text));

function columnText(column: Column): string {
  const name = backquote(column.name);
  switch (column.kind) {
    case 'physical':
      return `${name} ${flinkType(column.type, ` of column '${column.name}'`)}${column.type.nullable ? '' : ' NOT NULL'}`;
    case 'computed':
      return `${name} AS ${storedExpression(column.expression)}`;
    case 'metadata':
      return `${name} ${column.typeText} METADATA FROM ${quoteString(column.key)}${column.virtual ? ' VIRTUAL' : ''}`;
  }
}
