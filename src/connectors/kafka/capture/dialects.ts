// What the messages of each format say of their rows' table.
import type { Options } from '../../../types/options.ts';
import { canalJson } from '../../json/canal.ts';
import { debeziumImages, debeziumJson } from '../../json/debezium.ts';
import type { JsonFormat } from '../../json/format.ts';
import { plainJson } from '../../json/plain.ts';
import { keepDigits } from '../../text/json-input.ts';
import { jsonMembers } from '../../text/json-values.ts';
import {
  CONNECT_DECIMAL,
  canalDeclaration,
  connectDeclaration,
  type Declaration,
  membersOf,
} from './declared-types.ts';

export interface Dialect {
  readonly format: JsonFormat;
  /**
   * Like `JsonFormat.images`, with four more columns that may be NULL: the names `db` and `tbl`, and the JSON texts
   * `keyed` and `declared` for the methods below.
   */
  images(records: string, options: Options): string;
  primaryKey(keyed: unknown): string[];
  declaration(declared: unknown): Declaration;
}

const plain: Dialect = {
  format: plainJson,
  images: (records) =>
    `SELECT *, 0::TINYINT AS kind, ${['db', 'tbl', 'keyed', 'declared'].map((name) => `NULL::VARCHAR AS ${name}`)} FROM (${records})`,
  primaryKey: () => [],
  declaration: () => new Map(),
};

const canal: Dialect = {
  format: canalJson,
  images(records, options) {
    const told = `SELECT *, ${jsonMembers('line', ['database', 'table', 'pkNames', 'mysqlType'])} AS told FROM (${records})`;
    const named = `SELECT * EXCLUDE (told), told[1] AS db, told[2] AS tbl, told[3] AS keyed, told[4] AS declared FROM (${told})`;
    return canalJson.images!(named, options);
  },
  primaryKey: (names) => Object.values(membersOf(names)).map(String),
  declaration: canalDeclaration,
};

const debezium: Dialect = {
  format: debeziumJson,
  images(records, options) {
    const inEvent = ['/source/db', '/source/schema', '/source/table', '/ddl'];
    const pointers = [...inEvent, ...inEvent.map((pointer) => `/payload${pointer}`), '/payload', '/schema'];
    const exact = `CASE WHEN contains(line, '${CONNECT_DECIMAL}') THEN ${keepDigits('line')} ELSE line END`;
    const told = `SELECT *, json_extract_string(${exact}, [${pointers.map((pointer) => `'${pointer}'`)}]) AS told FROM (${records})`;
    const [db, schema, table, ddl] = inEvent.map((_, i) => `coalesce(told[${i + 1}], told[${i + 1 + inEvent.length}])`);
    const events = `SELECT * EXCLUDE (told, line), coalesce(told[-2], line) AS line, told[-1] AS declared,
      nullif(concat_ws('_', ${db}, ${schema}), '') AS db, ${table} AS tbl, TRY(decode(record_key)) AS keyed
      FROM (${told}) WHERE ${ddl} IS NULL`;
    return debeziumImages(events, {
      wrapped: false,
      lenient: debeziumJson.options.lenient.read(options),
      upserts: true,
    });
  },
  primaryKey(key) {
    const members = Array.isArray(key) ? {} : membersOf(key);
    return Object.keys('schema' in members && 'payload' in members ? membersOf(members.payload) : members);
  },
  declaration: connectDeclaration,
};

export const DIALECTS: ReadonlyMap<string, Dialect> = new Map(
  [plain, debezium, canal].map((dialect) => [dialect.format.name, dialect]),
);
