// information_schema, with MySQL 8's names. What a lake does not have is NULL, or a table without rows.
import { defaultText } from '../../../expr/default-value.ts';
import { RESERVED } from '../../../sql/parse/keywords.ts';
import type { Source } from '../../../sql/ports.ts';
import { bigint, type Column, listing, nullable, text, wallTime } from '../../../table/system/listing.ts';
import type { Client } from '../client.ts';
import { columnType } from '../column-types.ts';
import { UTF8MB4_BIN } from '../protocol/packets.ts';
import { CHARACTER_SET, COLLATION, type Value } from '../variables.ts';
import {
  describedFor,
  INFORMATION_SCHEMA,
  type Look,
  OWN_CATALOG,
  objectsFor,
  type SchemaObject,
  type Shape,
} from './objects.ts';

type Row = Readonly<Record<string, string | number | null | undefined>>;

interface SchemaTable {
  readonly columns: readonly Column<Row>[];
  rows(look: Look): Promise<Row[]> | Row[];
}

/** A name with `#` is a number's, and one with `@` a time's. */
function table(names: string, rows: SchemaTable['rows'] = () => []): SchemaTable {
  const columns = names.split(/\s+/).map((written) => {
    const name = written.replace(/[#@]$/, '');
    const maker = written.endsWith('#') ? bigint : written.endsWith('@') ? wallTime : text;
    return nullable(maker<Row>(name, (row) => row[name] as never));
  });
  return { columns, rows };
}

const PLACE = 'TABLE_CATALOG TABLE_SCHEMA TABLE_NAME';
const CONSTRAINT = 'CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME';
const placeOf = ({ shownCatalog, database, name }: SchemaObject): Row => ({
  TABLE_CATALOG: shownCatalog,
  TABLE_SCHEMA: database,
  TABLE_NAME: name,
});
const constraintOf = (object: SchemaObject): Row => ({
  ...placeOf(object),
  CONSTRAINT_CATALOG: object.shownCatalog,
  CONSTRAINT_SCHEMA: object.database,
  CONSTRAINT_NAME: 'PRIMARY',
});

function fromShapes(rows: (object: SchemaObject, shape: Shape, look: Look) => Row[]): SchemaTable['rows'] {
  return async (look) =>
    (await describedFor(look, await objectsFor(look))).flatMap((object) =>
      object.shape ? rows(object, object.shape, look) : [],
    );
}

/** Tables are opened only for their comments. */
async function tableRows(look: Look): Promise<Row[]> {
  const listed = await objectsFor(look);
  const objects: (SchemaObject & { shape?: Shape })[] = look.needs('TABLE_COMMENT')
    ? await describedFor(look, listed)
    : listed;
  return objects.map((object) => ({
    ...placeOf(object),
    TABLE_TYPE: object.type,
    TABLE_COMMENT: object.type === 'VIEW' ? 'VIEW' : (object.shape?.comment ?? ''),
    ...(object.type === 'BASE TABLE' && { ENGINE: 'Paimon', TABLE_COLLATION: COLLATION, CREATE_OPTIONS: '' }),
  }));
}

function columnRows(object: SchemaObject, { fields, columns, primaryKey }: Shape, { client }: Look): Row[] {
  return fields.map(({ name, type }, i) => {
    const [column, mysql] = [columns[i]!, columnType(type)];
    return {
      ...placeOf(object),
      COLUMN_NAME: name,
      ORDINAL_POSITION: i + 1,
      COLUMN_DEFAULT: column.kind === 'physical' ? defaultText(column) : null,
      IS_NULLABLE: type.nullable ? 'YES' : 'NO',
      DATA_TYPE: mysql.name,
      CHARACTER_MAXIMUM_LENGTH: mysql.characters,
      CHARACTER_OCTET_LENGTH: mysql.characters && mysql.length,
      NUMERIC_PRECISION: mysql.precision,
      NUMERIC_SCALE: mysql.scale,
      DATETIME_PRECISION: mysql.fractionDigits,
      ...(mysql.isText && { CHARACTER_SET_NAME: CHARACTER_SET, COLLATION_NAME: COLLATION }),
      COLUMN_TYPE: mysql.declared,
      COLUMN_KEY: primaryKey.includes(name) ? 'PRI' : '',
      EXTRA: column.kind === 'computed' ? 'VIRTUAL GENERATED' : '',
      PRIVILEGES: client.access === 'full' ? 'select,insert,update' : 'select',
      COLUMN_COMMENT: column.description ?? '',
      GENERATION_EXPRESSION: column.kind === 'computed' ? column.expression : '',
    };
  });
}

function indexRows(object: SchemaObject, { primaryKey }: Shape): Row[] {
  const index = {
    NON_UNIQUE: 0,
    INDEX_SCHEMA: object.database,
    INDEX_NAME: 'PRIMARY',
    COLLATION: 'A',
    INDEX_TYPE: 'LSM',
  };
  const details = { NULLABLE: '', COMMENT: '', INDEX_COMMENT: '', IS_VISIBLE: 'YES' };
  return primaryKey.map((name, i) => ({
    ...placeOf(object),
    ...index,
    ...details,
    SEQ_IN_INDEX: i + 1,
    COLUMN_NAME: name,
  }));
}

async function viewRows(look: Look): Promise<Row[]> {
  const views = (await objectsFor(look)).filter(({ type }) => type === 'VIEW');
  const found = await Promise.all(views.map((view) => look.client.lake.session.find(view)));
  return found.flatMap((view, i) =>
    view?.kind === 'view'
      ? {
          ...placeOf(views[i]!),
          VIEW_DEFINITION: view.queryText,
          CHECK_OPTION: 'NONE',
          IS_UPDATABLE: 'NO',
          SECURITY_TYPE: 'INVOKER',
        }
      : [],
  );
}

async function databaseRows({ client: { lake } }: Look): Promise<Row[]> {
  const databases = await (await lake.session.catalogs.get(lake.current.catalog)).databases();
  const text = {
    DEFAULT_CHARACTER_SET_NAME: CHARACTER_SET,
    DEFAULT_COLLATION_NAME: COLLATION,
    DEFAULT_ENCRYPTION: 'NO',
  };
  return [INFORMATION_SCHEMA, ...databases.sort()].map((name) => ({
    CATALOG_NAME: OWN_CATALOG,
    SCHEMA_NAME: name,
    ...text,
  }));
}

function processRows({ client }: Look): Row[] {
  return client.visibleClients.map((other) => ({
    ID: other.id,
    USER: other.user,
    HOST: other.address,
    DB: other.lake.current.database,
    COMMAND: other.activity.running ? 'Query' : 'Sleep',
    TIME: Math.floor((client.now - other.activity.since) / 1000),
    STATE: other.activity.running ? 'executing' : '',
    INFO: other.activity.query,
  }));
}

function variableRows(variables: readonly (readonly [string, Value])[]): Row[] {
  const spell = (value: Value): string => (typeof value === 'boolean' ? (value ? 'ON' : 'OFF') : String(value ?? ''));
  return variables.map(([name, value]) => ({ VARIABLE_NAME: name, VARIABLE_VALUE: spell(value) }));
}

const TABLES: Readonly<Record<string, SchemaTable>> = {
  SCHEMATA: table(
    'CATALOG_NAME SCHEMA_NAME DEFAULT_CHARACTER_SET_NAME DEFAULT_COLLATION_NAME SQL_PATH DEFAULT_ENCRYPTION',
    databaseRows,
  ),
  TABLES: table(
    `${PLACE} TABLE_TYPE ENGINE VERSION# ROW_FORMAT TABLE_ROWS# AVG_ROW_LENGTH# DATA_LENGTH# MAX_DATA_LENGTH# INDEX_LENGTH#
     DATA_FREE# AUTO_INCREMENT# CREATE_TIME@ UPDATE_TIME@ CHECK_TIME@ TABLE_COLLATION CHECKSUM# CREATE_OPTIONS TABLE_COMMENT`,
    tableRows,
  ),
  COLUMNS: table(
    `${PLACE} COLUMN_NAME ORDINAL_POSITION# COLUMN_DEFAULT IS_NULLABLE DATA_TYPE CHARACTER_MAXIMUM_LENGTH#
     CHARACTER_OCTET_LENGTH# NUMERIC_PRECISION# NUMERIC_SCALE# DATETIME_PRECISION# CHARACTER_SET_NAME COLLATION_NAME
     COLUMN_TYPE COLUMN_KEY EXTRA PRIVILEGES COLUMN_COMMENT GENERATION_EXPRESSION SRS_ID#`,
    fromShapes(columnRows),
  ),
  VIEWS: table(
    `${PLACE} VIEW_DEFINITION CHECK_OPTION IS_UPDATABLE DEFINER SECURITY_TYPE CHARACTER_SET_CLIENT COLLATION_CONNECTION`,
    viewRows,
  ),
  STATISTICS: table(
    `${PLACE} NON_UNIQUE# INDEX_SCHEMA INDEX_NAME SEQ_IN_INDEX# COLUMN_NAME COLLATION CARDINALITY# SUB_PART# PACKED NULLABLE
     INDEX_TYPE COMMENT INDEX_COMMENT IS_VISIBLE EXPRESSION`,
    fromShapes(indexRows),
  ),
  TABLE_CONSTRAINTS: table(
    `${CONSTRAINT} TABLE_SCHEMA TABLE_NAME CONSTRAINT_TYPE ENFORCED`,
    fromShapes((object, { primaryKey }) =>
      primaryKey.slice(0, 1).map(() => ({ ...constraintOf(object), CONSTRAINT_TYPE: 'PRIMARY KEY', ENFORCED: 'YES' })),
    ),
  ),
  KEY_COLUMN_USAGE: table(
    `${CONSTRAINT} ${PLACE} COLUMN_NAME ORDINAL_POSITION# POSITION_IN_UNIQUE_CONSTRAINT# REFERENCED_TABLE_SCHEMA
     REFERENCED_TABLE_NAME REFERENCED_COLUMN_NAME`,
    fromShapes((object, { primaryKey }) =>
      primaryKey.map((name, i) => ({ ...constraintOf(object), COLUMN_NAME: name, ORDINAL_POSITION: i + 1 })),
    ),
  ),
  PROCESSLIST: table('ID# USER HOST DB COMMAND TIME# STATE INFO', processRows),
  SESSION_VARIABLES: table('VARIABLE_NAME VARIABLE_VALUE', ({ client }) => variableRows(client.variables.all)),
  SESSION_STATUS: table('VARIABLE_NAME VARIABLE_VALUE', ({ client }) =>
    variableRows(Object.entries(client.serverStatus)),
  ),
  SESSION_DIAGNOSTICS: table('LEVEL CODE# MESSAGE', ({ client }) =>
    client.diagnostics.map(({ level, code, message }) => ({ LEVEL: level, CODE: code, MESSAGE: message })),
  ),
  KEYWORDS: table('WORD RESERVED#', () => [...RESERVED].map((word) => ({ WORD: word, RESERVED: 1 }))),
  ENGINES: table('ENGINE SUPPORT COMMENT TRANSACTIONS XA SAVEPOINTS', () => [
    {
      ENGINE: 'Paimon',
      SUPPORT: 'DEFAULT',
      COMMENT: 'Apache Paimon tables',
      TRANSACTIONS: 'NO',
      XA: 'NO',
      SAVEPOINTS: 'NO',
    },
  ]),
  CHARACTER_SETS: table('CHARACTER_SET_NAME DEFAULT_COLLATE_NAME DESCRIPTION MAXLEN#', () => [
    { CHARACTER_SET_NAME: CHARACTER_SET, DEFAULT_COLLATE_NAME: COLLATION, DESCRIPTION: 'UTF-8 Unicode', MAXLEN: 4 },
  ]),
  COLLATIONS: table('COLLATION_NAME CHARACTER_SET_NAME ID# IS_DEFAULT IS_COMPILED SORTLEN# PAD_ATTRIBUTE', () => [
    {
      COLLATION_NAME: COLLATION,
      CHARACTER_SET_NAME: CHARACTER_SET,
      ID: UTF8MB4_BIN,
      IS_DEFAULT: 'Yes',
      IS_COMPILED: 'Yes',
      SORTLEN: 1,
      PAD_ATTRIBUTE: 'NO PAD',
    },
  ]),
  REFERENTIAL_CONSTRAINTS: table(
    `${CONSTRAINT} UNIQUE_CONSTRAINT_CATALOG UNIQUE_CONSTRAINT_SCHEMA UNIQUE_CONSTRAINT_NAME MATCH_OPTION UPDATE_RULE
     DELETE_RULE TABLE_NAME REFERENCED_TABLE_NAME`,
  ),
  CHECK_CONSTRAINTS: table(`${CONSTRAINT} CHECK_CLAUSE`),
  ROUTINES: table(
    `SPECIFIC_NAME ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE DATA_TYPE DTD_IDENTIFIER ROUTINE_BODY
     ROUTINE_DEFINITION IS_DETERMINISTIC SQL_DATA_ACCESS SECURITY_TYPE CREATED@ LAST_ALTERED@ SQL_MODE ROUTINE_COMMENT DEFINER`,
  ),
  PARAMETERS: table(
    `SPECIFIC_CATALOG SPECIFIC_SCHEMA SPECIFIC_NAME ORDINAL_POSITION# PARAMETER_MODE PARAMETER_NAME DATA_TYPE
     CHARACTER_MAXIMUM_LENGTH# CHARACTER_OCTET_LENGTH# NUMERIC_PRECISION# NUMERIC_SCALE# DATETIME_PRECISION#
     DTD_IDENTIFIER ROUTINE_TYPE`,
  ),
  TRIGGERS: table(
    `TRIGGER_CATALOG TRIGGER_SCHEMA TRIGGER_NAME EVENT_MANIPULATION EVENT_OBJECT_SCHEMA EVENT_OBJECT_TABLE ACTION_STATEMENT
     ACTION_TIMING CREATED@ DEFINER`,
  ),
  EVENTS: table('EVENT_CATALOG EVENT_SCHEMA EVENT_NAME DEFINER EVENT_DEFINITION EVENT_TYPE STATUS'),
  PARTITIONS: table(
    `${PLACE} PARTITION_NAME SUBPARTITION_NAME PARTITION_ORDINAL_POSITION# SUBPARTITION_ORDINAL_POSITION# PARTITION_METHOD
     PARTITION_EXPRESSION PARTITION_DESCRIPTION TABLE_ROWS#`,
  ),
  PLUGINS: table('PLUGIN_NAME PLUGIN_VERSION PLUGIN_STATUS PLUGIN_TYPE'),
  TABLE_PRIVILEGES: table(`GRANTEE ${PLACE} PRIVILEGE_TYPE IS_GRANTABLE`),
  COLUMN_PRIVILEGES: table(`GRANTEE ${PLACE} COLUMN_NAME PRIVILEGE_TYPE IS_GRANTABLE`),
};

export const SCHEMA_TABLE_NAMES: readonly string[] = Object.keys(TABLES).sort();
export const SCHEMA_COLUMNS: ReadonlySet<string> = new Set(
  Object.values(TABLES).flatMap(({ columns }) => columns.map(({ name }) => name)),
);

/** Letter case does not count in the name. */
export function schemaTable(client: Client, name: string): Source | undefined {
  if (!Object.hasOwn(TABLES, name.toUpperCase())) return undefined;
  const { columns, rows } = TABLES[name.toUpperCase()]!;
  const position = (wanted: string): number => columns.findIndex((column) => column.name === wanted);
  return {
    fields: columns.map(({ name, type }) => ({ name, type })),
    scan(work, request) {
      const needs = (column: string): boolean => request.columns.includes(position(column));
      return listing(async () => rows({ client, work, filter: request.filter, position, needs }), columns).scan(
        work,
        request,
      );
    },
  };
}
