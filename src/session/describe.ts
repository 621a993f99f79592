// DESCRIBE and SHOW CREATE, in Flink's layouts.
import { defaultText } from '../expr/default-value.ts';
import { compileQuery } from '../sql/compile.ts';
import type { Name, StatementOf } from '../sql/parse/ast.ts';
import { parseQuery } from '../sql/parse/parse.ts';
import { type Column, definitionOf, physical, type TableDefinition } from '../table/schema/definition.ts';
import { backquote, bareTypeName, type Field, typeName, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { quoteString } from '../types/scalar-text.ts';
import { maskOptions } from '../types/secrecy.ts';
import { constraintNameOf } from './alter-table.ts';
import { fieldsOf, storedTypeName } from './columns.ts';
import { catalogName } from './databases.ts';
import { findFunction } from './functions.ts';
import { type Outcome, textColumn, textRows } from './outcome.ts';
import { resolve } from './resolve.ts';
import type { Run } from './run.ts';
import { nameText, pathOf } from './session.ts';
import { namedView, systemSource } from './sources.ts';

const INFO = ['info name', 'info value'];

export async function describe(run: Run, { object, name, extended }: StatementOf<'describe'>): Promise<Outcome> {
  const { session } = run;
  switch (object) {
    case 'table':
      return describeColumns(run, name);
    case 'catalog': {
      const { options, comment = null } = await session.catalogs.definition(catalogName(name));
      const { type = null, ...others } = maskOptions(options);
      const details = extended ? sortedEntries(others as Options).map(([key, value]) => [`option:${key}`, value]) : [];
      return textRows(INFO, [['name', catalogName(name)], ['type', type], ['comment', comment], ...details]);
    }
    case 'database': {
      const scope = session.qualifyDatabase(name);
      await session.catalogWith(scope);
      return textRows(INFO, [
        ['name', scope.database],
        ['catalog', scope.catalog],
      ]);
    }
    case 'function': {
      const found = await findFunction(session, name, session.current);
      if (!found) throw invalid(`there is no user function '${name.parts.join('.')}'; see SHOW USER FUNCTIONS`);
      return textRows(INFO, [
        ['name', found.name],
        ['parameters', found.parameters.map(typeName).join(', ')],
        ['returns', typeName(found.returns)],
        ['is deterministic', String(!found.volatile)],
      ]);
    }
  }
}

export async function describeColumns(run: Run, name: Name): Promise<Outcome & { kind: 'values' }> {
  const { columns, primaryKey, watermark } = await shapeOf(run, name);
  const fields = await fieldsOf(run, columns);
  const hasComments = columns.some((column) => column.description !== undefined);
  const headings = ['name', 'type', 'null', 'key', 'extras', 'watermark', ...(hasComments ? ['comment'] : [])];
  const rows = columns.map((column, i): Datum[] => {
    const { type } = fields[i]!;
    const isProcessingTime = column.kind === 'computed' && /^PROCTIME\s*\(\s*\)$/i.test(column.expression);
    return [
      column.name,
      bareTypeName(type) + (isProcessingTime ? ' *PROCTIME*' : ''),
      type.nullable,
      primaryKey.includes(column.name) ? `PRI(${primaryKey.join(', ')})` : null,
      derivation(column) ?? null,
      watermark?.column === column.name ? watermark.expression : null,
      column.description ?? null,
    ].slice(0, headings.length);
  });
  return {
    kind: 'values',
    fields: headings.map((name) => ({ name, type: name === 'null' ? types.boolean : types.string })),
    rows,
  };
}

/** A declared table is described without being opened. */
export async function shapeOf(run: Run, written: Name): Promise<TableDefinition> {
  const name = run.session.qualify(written);
  const found = await run.session.find(name);
  if (found?.kind === 'connector' && found.definition.columns.length > 0) return found.definition;
  const resolved = await resolve(run.session, name);
  const plain = (fields: readonly Field[]): TableDefinition => ({
    columns: fields.map(physical),
    primaryKey: [],
    partitionKeys: [],
    options: {},
  });
  switch (resolved.kind) {
    case 'connector':
      return resolved.definition;
    case 'global':
      return plain(resolved.source.fields);
    case 'paimon':
      return resolved.system === undefined
        ? definitionOf(resolved.table.schema)
        : plain(systemSource(resolved.table, resolved.system).fields);
    case 'view': {
      const { queryText, names } = namedView(run, name, resolved);
      const { fields } = await compileQuery(run.work, parseQuery(queryText), { ...run, names });
      return plain(fields.map(({ type, name }, i) => ({ name: resolved.columnNames[i] ?? name, type })));
    }
  }
}

function derivation(column: Column): string | undefined {
  if (column.kind === 'physical') return undefined;
  if (column.kind === 'computed') return `AS ${column.expression}`;
  return `METADATA${column.key === column.name ? '' : ` FROM ${quoteString(column.key)}`}${column.virtual ? ' VIRTUAL' : ''}`;
}

const nameList = (names: readonly string[]): string => `(${names.map(backquote).join(', ')})`;
const commentClause = (comment: string | undefined): string =>
  comment === undefined ? '' : ` COMMENT ${quoteString(comment)}`;

export function sortedEntries(options: Options): [string, string][] {
  return Object.entries(options).sort(([left], [right]) => (left < right ? -1 : 1));
}

function withClause(options: Options): string[] {
  const lines = sortedEntries(maskOptions(options)).map(
    ([key, value]) => `  ${quoteString(key)} = ${quoteString(value)}`,
  );
  return lines.length > 0 ? [`WITH (\n${lines.join(',\n')}\n)`] : [];
}

export async function showCreate(run: Run, { object, name }: StatementOf<'showCreate'>): Promise<Outcome> {
  return textColumn('result', [
    `${await (object === 'catalog' ? catalogText(run, name) : showCreateText(run, object, name))}\n`,
  ]);
}

async function catalogText({ session }: Run, name: Name): Promise<string> {
  const { options, comment } = await session.catalogs.definition(catalogName(name));
  return `CREATE CATALOG ${backquote(catalogName(name))}${commentClause(comment)} ${withClause(options)}`;
}

export async function showCreateText(run: Run, object: 'table' | 'view', written: Name): Promise<string> {
  const { session } = run;
  const name = session.qualify(written);
  const found = await session.find(name);
  if ((found?.kind === 'view') !== (object === 'view')) {
    const other = object === 'view' ? 'TABLE' : 'VIEW';
    throw found
      ? invalid(`${nameText(name)} is no ${object}; use SHOW CREATE ${other}`)
      : await session.missing(object, name);
  }
  const head = `CREATE ${session.temporaryObjects.get(name) ? 'TEMPORARY ' : ''}${object.toUpperCase()} ${pathOf(name).map(backquote).join('.')}`;
  if (found?.kind === 'view')
    return `${head} ${nameList(found.columnNames)}${commentClause(found.comment)}\nAS ${found.queryText}`;

  const definition = await shapeOf(run, written);
  const { primaryKey, partitionKeys, watermark, comment } = definition;
  const elements = definition.columns.map(columnText);
  if (watermark) elements.push(`WATERMARK FOR ${backquote(watermark.column)} AS ${watermark.expression}`);
  if (primaryKey.length > 0) {
    elements.push(
      `CONSTRAINT ${backquote(constraintNameOf(definition))} PRIMARY KEY ${nameList(primaryKey)} NOT ENFORCED`,
    );
  }
  const clauses = [
    ...(comment === undefined ? [] : [`COMMENT ${quoteString(comment)}`]),
    ...(partitionKeys.length > 0 ? [`PARTITIONED BY ${nameList(partitionKeys)}`] : []),
    ...withClause(definition.options),
  ];
  return `${head} (\n${elements.map((element) => `  ${element}`).join(',\n')}\n) ${clauses.join('\n')}`.trimEnd();
}

function columnText(column: Column): string {
  const type =
    column.kind === 'physical' ? storedTypeName(column.type) : column.kind === 'metadata' ? column.typeText : undefined;
  const fallback = column.kind === 'physical' ? defaultText(column) : undefined;
  const parts = [
    backquote(column.name),
    type,
    fallback === undefined ? derivation(column) : `DEFAULT ${quoteString(fallback)}`,
  ];
  return parts.filter((part) => part !== undefined).join(' ') + commentClause(column.description);
}
