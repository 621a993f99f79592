// `lake.load`: a file that names its columns goes into a table, in one commit.

import type { Care, FileOptions, Incoming, WantedColumn } from '../connectors/load/incoming.ts';
import { type FileSource, openFile, type ReadyFile, readyFile } from '../connectors/load/open-file.ts';
import { UntidyFile } from '../connectors/text/csv-input.ts';
import { isTextFault } from '../connectors/text/text-input.ts';
import { column } from '../engine/relation.ts';
import { literal, selectList } from '../engine/sql-text.ts';
import type { WorkOptions } from '../engine/work.ts';
import { defaultOf } from '../expr/default-value.ts';
import { alreadyExists, createStored } from '../session/create-table.ts';
import { resolvePaimon } from '../session/resolve.ts';
import { beginRun, type Run } from '../session/run.ts';
import { type FullName, nameText, type Session } from '../session/session.ts';
import { parseType } from '../sql/parse/parse.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { physical } from '../table/schema/definition.ts';
import type { Table } from '../table/table.ts';
import { writeTable } from '../table/write/write.ts';
import { type DataType, type Field, typeName, withNullable } from '../types/data-type.ts';
import { hasKind, invalid, LochanError, messageOf } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { didYouMean } from '../types/suggest.ts';
import { requireKnownOptions, tableName, WORK_OPTIONS } from './arguments.ts';

export interface LoadOptions extends FileOptions, WorkOptions {
  /** These four describe a new table. A table that exists must agree with them, so a load can be repeated as it is. */
  readonly key?: readonly string[] | undefined;
  readonly partitionBy?: readonly string[] | undefined;
  /** SQL types by column, in place of inferred ones. */
  readonly types?: Readonly<Record<string, string>> | undefined;
  readonly tableOptions?: Options | undefined;
  /** As INSERT OVERWRITE. */
  readonly overwrite?: boolean | undefined;
  /** Columns that the file lacks become NULL, even in rows that had a value. */
  readonly allowMissing?: boolean | undefined;
  /** Columns that the table lacks are left out. */
  readonly ignoreExtra?: boolean | undefined;
}

const OPTION_NAMES = [
  ...(['key', 'partitionBy', 'types', 'tableOptions', 'overwrite', 'allowMissing', 'ignoreExtra'] as const),
  ...([
    'format',
    'encoding',
    'delimiter',
    'quotes',
    'skip',
    'columns',
    'nulls',
    'dateOrder',
    'decimalSeparator',
  ] as const),
  ...WORK_OPTIONS,
];

export interface LoadResult {
  /** The table's full name. */
  readonly table: string;
  readonly created: boolean;
  readonly fields: readonly Field[];
  /** The file's rows, of which several may have had one key. */
  readonly count: number;
  /** Choices that the user might not expect, such as a title that was skipped. */
  readonly warnings: readonly string[];
}

type Write = () => Promise<Pick<LoadResult, 'created' | 'fields' | 'count'>>;

export async function load(
  session: Session,
  source: FileSource,
  table: string,
  options: LoadOptions = {},
): Promise<LoadResult> {
  requireKnownOptions('load', options, OPTION_NAMES);
  const name = session.qualify(tableName(table));
  await session.catalogWith(name);
  return session.engine.withWork(async (outer) => {
    const file = await readyFile(outer, source, options);
    const attempt = (care: Care): Promise<LoadResult> =>
      session.engine.withWork((work) => loadWith(care, beginRun(session, work), file, name, options), options);
    return attempt('hopeful')
      .catch((error) => (error instanceof FalseHope ? attempt('thorough') : Promise.reject(error)))
      .catch((error) => (error instanceof UntidyFile ? attempt('tidying') : Promise.reject(error)))
      .catch((error) => Promise.reject(naming(file, error)));
  }, options);
}

/** The engine's own complaints about a value do not say where it is from. */
function naming({ name }: ReadyFile, error: unknown): unknown {
  const isNameless = hasKind(error, 'invalid') && error.cause && !error.message.includes(name);
  return isNameless ? invalid(`${name}: ${error.message}`, { cause: error }) : error;
}

/** The first rows did not speak for the file, or it has a fault. Nothing was committed. */
class FalseHope extends LochanError {}

async function loadWith(
  care: Care,
  run: Run,
  file: ReadyFile,
  name: FullName,
  options: LoadOptions,
): Promise<LoadResult> {
  const { session, work, timeZone, now } = run;
  const warnings: string[] = [];
  const reading = { care, work, options, context: { timeZone, now, function: work.function.bind(work) } };
  const isHopeful = care === 'hopeful' && !file.isParquet;
  if (isHopeful)
    work.explainFailures(async (error) => (isTextFault(error) ? new FalseHope(error.kind, error.message) : undefined));
  let write: Write;
  try {
    const incoming = await openFile(file, { ...reading, warn: (text) => void warnings.push(text) });
    if (incoming.fields.length === 0) throw invalid(`${file.name} has no columns`);
    write = await ((await session.find(name)) ? intoExisting : intoNew)(run, name, incoming, options);
  } catch (error) {
    throw isHopeful && hasKind(error, 'invalid') ? new FalseHope(error.kind, error.message) : error;
  }
  return { table: nameText(name), ...(await write()), warnings };
}

const loose = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '');

/** The field of exactly that name, or else the only one that differs by letter case, spaces, `_` or `-`. */
function fieldNamed(fields: readonly Field[], name: string): Field | undefined {
  const exact = fields.find((field) => field.name === name);
  const similar = exact ? [exact] : fields.filter((field) => loose(field.name) === loose(name));
  return similar.length === 1 ? similar[0] : undefined;
}

function requireField(fields: readonly Field[], name: string, owner: string): Field {
  const field = fieldNamed(fields, name);
  if (field) return field;
  const names = fields.map((candidate) => candidate.name);
  throw invalid(
    `${owner} has no column '${name}'${didYouMean(name, names) || `; it has ${names.slice(0, 30).join(', ')}`}`,
  );
}

function givenTypes(fields: readonly Field[], { types = {} }: LoadOptions, owner: string): Map<string, DataType> {
  const parse = (name: string, text: string): DataType => {
    try {
      return parseType(text);
    } catch (cause) {
      throw invalid(`the type of column '${name}': ${messageOf(cause)}`, { cause });
    }
  };
  return new Map(
    Object.entries(types).map(([name, text]) => [requireField(fields, name, owner).name, parse(name, text)]),
  );
}

async function intoNew(
  { session, work }: Run,
  name: FullName,
  incoming: Incoming,
  options: LoadOptions,
): Promise<Write> {
  const inFile = (names: readonly string[] = []): string[] =>
    names.map((key) => requireField(incoming.fields, key, 'the file').name);
  const [primaryKey, partitionKeys] = [inFile(options.key), inFile(options.partitionBy)];
  const given = givenTypes(incoming.fields, options, 'the file');
  const rows = await incoming.read(
    incoming.fields.map(({ name }): WantedColumn => {
      const [type, isKey] = [given.get(name), primaryKey.includes(name)];
      return { name, isKey, type: type && isKey ? withNullable(type, false) : type };
    }),
  );
  const fields = incoming.fields.map((field, i) => ({ name: field.name, type: rows.types[i]! }));
  const definition = { columns: fields.map(physical), primaryKey, partitionKeys, options: options.tableOptions ?? {} };
  return async () => {
    let count = 0;
    const created = await createStored(session, name, definition, async (made) => {
      if (made.kind !== 'paimon') throw invalid(`only a Paimon catalog can take a file, and '${name.catalog}' is none`);
      count = await writeTable(work, made.table, rows, {});
    });
    if (!created) throw alreadyExists(name);
    return { created, fields, count };
  };
}

async function intoExisting(
  { session, work, timeZone }: Run,
  name: FullName,
  incoming: Incoming,
  options: LoadOptions,
): Promise<Write> {
  const { table } = await resolvePaimon(session, name, 'take a file');
  const owner = `table ${table.name}`;
  requireAgreement(table, options, owner);
  const sources = new Map<Field, WantedColumn>();
  for (const source of incoming.fields) {
    const target = fieldNamed(table.fields, source.name);
    if (!target && !options.ignoreExtra) throw extraColumn(source.name, table.fields, owner);
    if (!target) continue;
    if (sources.has(target))
      throw invalid(
        `the file's columns '${sources.get(target)!.name}' and '${source.name}' both mean '${target.name}'`,
      );
    if (!options.ignoreExtra) requireMembers(source.name, source.type, target.type, owner);
    const type = target.defaultValue === undefined ? target.type : withNullable(target.type, true);
    sources.set(target, { name: source.name, type, isKey: table.schema.primaryKeys.includes(target.name) });
  }
  if (sources.size === 0) throw invalid(`the file has none of the columns of ${owner}`);
  for (const field of table.fields) if (!sources.has(field)) requireOptional(field, table, options, owner);

  const read = await incoming.read([...sources.values()]);
  const positions = [...sources.keys()];
  const values = table.fields.map((field) => {
    const fallback = literal(defaultOf(field, { timeZone }), field.type);
    if (!sources.has(field)) return fallback;
    const value = column(positions.indexOf(field));
    return field.defaultValue === undefined ? value : `coalesce(${value}, ${fallback})`;
  });
  const rows = {
    sql: `SELECT ${selectList(values)} FROM (${read.sql})`,
    types: table.fields.map((field) => field.type),
  };
  return async () => ({
    created: false,
    fields: table.fields,
    count: await writeTable(work, table, rows, { overwrite: options.overwrite ?? false }),
  });
}

function extraColumn(name: string, fields: readonly Field[], owner: string, parent = ''): Error {
  const suggestion = didYouMean(
    name,
    fields.map((field) => field.name),
  );
  return invalid(
    `${owner} has no column '${parent}${name}'; add it with ALTER TABLE, or leave it out with --ignore-extra${suggestion}`,
  );
}

/** The members of a ROW are found by their exact names. */
function requireMembers(name: string, from: DataType, to: DataType, owner: string): void {
  if (from.kind === 'ARRAY' && to.kind === 'ARRAY') requireMembers(name, from.element, to.element, owner);
  if (from.kind !== 'ROW' || to.kind !== 'ROW') return;
  for (const member of from.fields) {
    const target = to.fields.find((field) => field.name === member.name);
    if (!target) throw extraColumn(member.name, to.fields, owner, `${name}.`);
    requireMembers(`${name}.${member.name}`, member.type, target.type, owner);
  }
}

function requireOptional({ name, type, defaultValue }: Field, table: Table, options: LoadOptions, owner: string): void {
  if (!type.nullable && defaultValue === undefined)
    throw invalid(`the file lacks the column '${name}', which is NOT NULL in ${owner}`);
  const replacesRows = table.primaryKey.length > 0 && mergeOptions.engine.read(table.options) === 'deduplicate';
  if (replacesRows && !options.allowMissing) {
    throw invalid(
      `the file lacks the column '${name}' of ${owner}, and an upsert would clear it; --allow-missing accepts that`,
    );
  }
}

function requireAgreement(table: Table, options: LoadOptions, owner: string): void {
  const keys = [
    ['primary key', options.key, table.schema.primaryKeys],
    ['partition columns', options.partitionBy, table.schema.partitionKeys],
  ] as const;
  for (const [what, given, actual] of keys) {
    if (given && given.map((name) => requireField(table.fields, name, owner).name).join('\0') !== actual.join('\0')) {
      throw invalid(`${owner} exists, with ${actual.length > 0 ? `the ${what} (${actual.join(', ')})` : `no ${what}`}`);
    }
  }
  for (const [name, type] of givenTypes(table.fields, options, owner)) {
    const [given, actual] = [type, fieldNamed(table.fields, name)!.type].map((each) =>
      typeName(withNullable(each, true)),
    );
    if (given !== actual)
      throw invalid(`${owner} exists, and its column '${name}' is ${actual}; ALTER TABLE changes that`);
  }
  for (const [key, value] of Object.entries(options.tableOptions ?? {})) {
    if (table.options[key] !== value) throw invalid(`${owner} exists, with another '${key}'; ALTER TABLE changes that`);
  }
}
