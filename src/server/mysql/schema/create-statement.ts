// SHOW CREATE in MySQL's layout, which SQLAlchemy and Connector/J parse.
import { defaultText } from '../../../expr/default-value.ts';
import type { Name } from '../../../sql/parse/ast.ts';
import { backquote } from '../../../types/data-type.ts';
import { quoteString } from '../../../types/scalar-text.ts';
import type { Client } from '../client.ts';
import { columnType } from '../column-types.ts';
import { CHARACTER_SET, COLLATION } from '../variables.ts';
import type { Shape } from './objects.ts';

/** Each definition must stay on one line. */
const quoted = (text: string): string =>
  quoteString(text).replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');

/** The one row, as headings and values. */
export async function createStatement(client: Client, written: Name): Promise<[heading: string, value: string][]> {
  const { session } = client.lake;
  const name = session.qualify(written);
  const shape = await client.describe(name);
  const found = session.builtInTable(name) ? undefined : await session.find(name);
  if (found?.kind !== 'view') {
    return [
      ['Table', name.name],
      ['Create Table', tableText(name.name, shape)],
    ];
  }
  return [
    ['View', name.name],
    [
      'Create View',
      `CREATE ALGORITHM=UNDEFINED SQL SECURITY INVOKER VIEW ${backquote(name.name)} AS ${found.queryText}`,
    ],
    ['character_set_client', CHARACTER_SET],
    ['collation_connection', COLLATION],
  ];
}

function tableText(name: string, { fields, columns, primaryKey, comment }: Shape): string {
  const lines = fields.map(({ name, type }, i) => {
    const column = columns[i]!;
    const fallback = column.kind === 'physical' ? defaultText(column) : undefined;
    const parts = [
      backquote(name),
      columnType(type).declared,
      ...(type.nullable ? [] : ['NOT NULL']),
      ...(fallback === undefined ? (type.nullable ? ['DEFAULT NULL'] : []) : [`DEFAULT ${quoted(fallback)}`]),
      ...(column.description ? [`COMMENT ${quoted(column.description)}`] : []),
    ];
    return parts.join(' ');
  });
  if (primaryKey.length > 0) lines.push(`PRIMARY KEY (${primaryKey.map(backquote)})`);
  const options = `ENGINE=Paimon DEFAULT CHARSET=${CHARACTER_SET} COLLATE=${COLLATION}${comment ? ` COMMENT=${quoted(comment)}` : ''}`;
  return `CREATE TABLE ${backquote(name)} (\n${lines.map((line) => `  ${line}`).join(',\n')}\n) ${options}`;
}
