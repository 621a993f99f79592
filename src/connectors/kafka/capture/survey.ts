// Splits records into the rows of their tables, and finds out which columns those have.

import { column, type Relation } from '../../../engine/relation.ts';
import { literal, quoteText } from '../../../engine/sql-text.ts';
import type { Staged, Work } from '../../../engine/work.ts';
import { lambda, share } from '../../../expr/share.ts';
import type { Field } from '../../../types/data-type.ts';
import { type DataType, types } from '../../../types/data-type.ts';
import { RowKind } from '../../../types/datum.ts';
import type { CapturedTable, TableId } from '../../capture.ts';
import { jsonRows } from '../../text/json-values.ts';
import { flinkScalar, type Parsing, withoutMissing } from '../../text/parse-value.ts';
import { decodeText, type TextInput } from '../../text/text-input.ts';
import { asObjects } from '../formats.ts';
import type { Haul } from '../read/follower.ts';
import { RECORD_FACTS } from '../read/record-facts.ts';
import { spooledInput } from '../read/record-spool.ts';
import type { Declaration } from './declared-types.ts';
import { type CaptureSettings, TOPICS_DATABASE } from './settings.ts';

/** What some records show of one table. */
export interface Sighting extends TableId {
  rowCount: number;
  /** An update came without its old row. */
  lacksOldRows: boolean;
  /** Those that its first and last messages name. */
  readonly primaryKeys: string[][];
  /** A name may come with several types, and with none for a NULL. */
  readonly columns: (readonly [name: string, type: DataType | undefined])[];
  /** By their hashes. */
  readonly declarations: Map<string, Declaration>;
}

const INFERRED = new Map<string, DataType | undefined>([
  ['NULL', undefined],
  ['BOOLEAN', types.boolean],
  ['BIGINT', types.bigint],
  ['UBIGINT', types.bigint],
  ['LONG', types.decimal(38, 0)],
  ['DOUBLE', types.double],
]);

/** The engine's names for the kinds of an object's values, and `LONG` or `VARCHAR` for integers past 64 bits. */
function kindsOf(json: string): string {
  const texts = `json_extract_string(${json}, '$.*')`;
  const refine = lambda(1, (pair) => {
    const [kind, text] = [`${pair}[1]`, `${pair}[2]`];
    const isLong = `${kind} != 'VARCHAR' AND regexp_full_match(${text}, '-?\\d{19,}') AND TRY_CAST(${text} AS BIGINT) IS NULL`;
    return `CASE WHEN ${isLong} THEN if(length(ltrim(${text}, '-')) > 38, 'VARCHAR', 'LONG') ELSE ${kind} END`;
  });
  return `list_transform(list_zip(json_type(${json}, '$.*'), ${texts}), ${refine})`;
}

function parsed(json: unknown): unknown {
  try {
    return JSON.parse(String(json));
  } catch {
    return undefined;
  }
}

export const tableKey = ({ database, name }: TableId): string => JSON.stringify([database, name]);

export class Survey {
  private constructor(
    private readonly work: Work,
    private readonly settings: CaptureSettings,
    private readonly images: Staged,
    private readonly input: TextInput,
    private readonly metadata: readonly string[],
  ) {}

  /** `metadata` are keys of `RECORD_FACTS`. */
  static async of(
    work: Work,
    { records, partitions }: Haul,
    settings: CaptureSettings,
    metadata: readonly string[],
  ): Promise<Survey> {
    const { dialect, formatOptions, database } = settings;
    const input = spooledInput(work, await records.save(work), partitions);
    const topic = RECORD_FACTS.get('topic')!.sql(partitions);
    const names =
      database === undefined
        ? `coalesce(db, '${TOPICS_DATABASE}') AS db, coalesce(tbl, ${topic}) AS tbl`
        : `${literal(database, types.string)} AS db, ${topic} AS tbl`;
    const facts = metadata.map((key, i) => `, ${RECORD_FACTS.get(key)!.sql(partitions)} AS m${i}`).join('');
    const sql = decodeText(work, input, (spooled) => {
      const values = `SELECT *, record_value AS bytes FROM (${spooled}) WHERE record_value IS NOT NULL`;
      const isPlain = dialect.format.images === undefined;
      const objects = asObjects(values, dialect.format.options.lenient.read(formatOptions), isPlain || 'careful');
      const images = dialect.images(objects, formatOptions);
      return `SELECT ${names}, keyed, declared, CAST(hash(declared) AS VARCHAR) AS version, kind, line, record${facts} FROM (${images})`;
    });
    return new Survey(work, settings, await work.stage({ sql, types: [] }), input, metadata);
  }

  /** In the order of their first rows, and so are the columns of each. */
  async sightings(): Promise<Sighting[]> {
    const { work, images } = this;
    const { dialect } = this.settings;
    const { string, bigint, boolean } = types;
    const found = new Map<string, Sighting>();
    const versions = await work.rows(
      `SELECT db, tbl, version, any_value(declared), arg_min(keyed, record), arg_max(keyed, record), count(*),
        count_if(kind = ${RowKind.updateAfter}) > count_if(kind = ${RowKind.updateBefore})
      FROM ${images.table} GROUP BY db, tbl, version ORDER BY min(record)`,
      [string, string, string, string, string, string, bigint, boolean],
    );
    for (const [database, name, version, declared, firstKey, lastKey, count, lacksOldRows] of versions) {
      const id = { database: database as string, name: name as string };
      const table: Sighting = found.get(tableKey(id)) ?? {
        ...id,
        rowCount: 0,
        lacksOldRows: false,
        primaryKeys: [],
        columns: [],
        declarations: new Map(),
      };
      found.set(tableKey(id), table);
      const declaration = dialect.declaration(parsed(declared));
      table.declarations.set(version as string, declaration);
      table.rowCount += Number(count);
      table.lacksOldRows ||= lacksOldRows as boolean;
      table.primaryKeys.push(...[firstKey, lastKey].map((key) => dialect.primaryKey(parsed(key))));
    }

    // One row of each structure stands for all.
    const samples = `SELECT db, tbl, version, min(record) AS first, any_value(line) AS line FROM ${images.table}
      GROUP BY db, tbl, version, json_keys(line), json_type(line, '$.*'),
        CASE WHEN regexp_matches(line, ':\\s*-?\\d{19}') THEN ${kindsOf('line')} END`;
    const members = `SELECT db, tbl, version, first, unnest(json_keys(line)) AS name, unnest(${kindsOf('line')}) AS kind,
      generate_subscripts(json_keys(line), 1) AS place FROM (${samples})`;
    const columns = await work.rows(
      `SELECT db, tbl, version, name, kind FROM (${members}) GROUP BY ALL ORDER BY min([first, place])`,
      [string, string, string, string, string],
    );
    for (const [database, name, version, key, kind] of columns as [string, string, string, string, string][]) {
      const table = found.get(tableKey({ database, name }))!;
      const declared = table.declarations.get(version)!.get(key)?.type;
      table.columns.push([key, declared ?? (INFERRED.has(kind) ? INFERRED.get(kind) : types.string)]);
    }
    return [...found.values()];
  }

  /** The table's fields, and then the metadata. */
  rowsOf(table: CapturedTable, { declarations }: Sighting): Relation {
    const { work, images, metadata } = this;
    const { dialect, formatOptions } = this.settings;
    const respelt = (text: string, { name }: Field): string => {
      const cases = [...declarations].flatMap(([version, declaration]) => {
        const respell = declaration.get(name)?.respell;
        return respell ? `WHEN ${quoteText(version)} THEN ${respell(text)}` : [];
      });
      return cases.length === 0 ? text : `CASE version ${cases.join(' ')} ELSE ${text} END`;
    };
    const parsing: Parsing = {
      lenient: dialect.format.options.lenient.read(formatOptions),
      scalar: (text, field) => share([respelt(text, field)], (value) => flinkScalar(value, field.type, ' ')),
      meansNull: (text) => `starts_with(${text}, '0000-00-00')`,
    };
    const own = `${images.sql} WHERE db = ${quoteText(table.database)} AND tbl = ${quoteText(table.name)}`;
    const input = { sql: own, files: [{ ...this.input.files[0]!, numbered: own }] };
    const changes = dialect.format.images !== undefined;
    const facts = metadata.map((_, i) => `m${i}`);
    const selected = [
      ...table.fields.map((_, i) => column(i)),
      ...facts.map((name, i) => `${name} AS ${column(table.fields.length + i)}`),
      ...(changes ? ['kind'] : []),
    ];
    const sql = decodeText(work, input, (records) => {
      const rows = jsonRows(records, table.fields, parsing, [...facts, 'kind, version, line'].join());
      return `SELECT ${selected} FROM (${withoutMissing(rows, table.fields, parsing)})`;
    });
    const factTypes = metadata.map((key) => RECORD_FACTS.get(key)!.type);
    return { sql, types: [...table.fields.map(({ type }) => type), ...factTypes], changes };
  }
}
