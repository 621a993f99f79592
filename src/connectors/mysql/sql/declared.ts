// Fits a MySQL table's rows to the columns that a 'mysql-cdc' table declares. They are matched by name.
import { column, type Relation } from '../../../engine/relation.ts';
import { literal, quoteText, raise, selectList } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { canCast } from '../../../expr/cast-rules.ts';
import {
  bareTypeName,
  type DataType,
  type Field,
  isBinary,
  isInteger,
  isNumeric,
  isText,
  types,
  withNullable,
} from '../../../types/data-type.ts';
import { ROW_KIND_NAMES, RowKind } from '../../../types/datum.ts';
import { invalid } from '../../../types/errors.ts';
import { didYouMean } from '../../../types/suggest.ts';
import type { CapturedTable } from '../../capture.ts';
import type { ConnectorContext, ConnectorTable } from '../../connector.ts';
import { castMetadata, metadataOf } from '../../metadata.ts';
import { tableText } from '../capture/position.ts';
import { sameName } from '../schema/define.ts';

/** A table's fields, and then perhaps the time of each change. */
export interface SourceRows {
  readonly table: CapturedTable;
  readonly rows: Relation;
}

interface Metadata {
  readonly type: DataType;
  sql(source: SourceRows): string;
}

const NAME = withNullable(types.string, false);
const kindOf = ({ changes }: Relation): string => (changes ? 'kind' : `${RowKind.insert}::TINYINT`);

const ROW_KIND: Metadata = {
  type: NAME,
  sql: ({ rows }) => `[${ROW_KIND_NAMES.map(quoteText).join(', ')}][${kindOf(rows)} + 1]`,
};

export const METADATA = new Map<string, Metadata>([
  ['database_name', { type: NAME, sql: ({ table }) => quoteText(table.database) }],
  ['table_name', { type: NAME, sql: ({ table }) => quoteText(table.name) }],
  [
    'op_ts',
    {
      type: withNullable(types.timestampLtz(3), false),
      sql: ({ table: { fields }, rows }) =>
        `epoch_ms(${rows.types.length > fields.length ? column(fields.length) : '0::BIGINT'})`,
    },
  ],
  ['row_kind', ROW_KIND],
  ['op_type', ROW_KIND],
]);

export class Declared {
  readonly physical: readonly Field[];
  readonly fields: readonly Field[];

  /** `context` has the time zone in which DATETIME and TIMESTAMP turn into one another. */
  constructor(
    private readonly table: ConnectorTable,
    private readonly context: ConnectorContext,
  ) {
    for (const field of table.metadata) metadataOf(field, METADATA);
    this.physical = table.fields;
    this.fields = [...table.fields, ...table.metadata];
  }

  /** Refuses a column that none of the tables has. */
  requireColumns(sources: readonly CapturedTable[]): void {
    const names = sources.flatMap(({ fields }) => fields.map(({ name }) => name));
    const missing = this.table.fields.find((field) => !names.some((name) => sameName(name, field.name)));
    if (!missing || sources.length === 0) return;
    throw invalid(
      `table ${this.table.name} has the column '${missing.name}', which ${tableText(sources[0]!)} in MySQL lacks` +
        didYouMean(missing.name, names),
    );
  }

  missingIn(source: CapturedTable): Field[] {
    return this.table.fields.filter(({ name }) => !source.fields.some((field) => sameName(field.name, name)));
  }

  /** The rows of all the sources, with the fields at `columns`. */
  rows(work: Work, sources: readonly SourceRows[], columns: readonly number[], changes: boolean): Relation {
    const selects = sources.map((source) => {
      const list = selectList(columns.map((index) => this.value(work, source, index)));
      return `SELECT ${list}${changes ? `, ${kindOf(source.rows)} AS kind` : ''} FROM (${source.rows.sql})`;
    });
    return { sql: selects.join(' UNION ALL '), types: columns.map((index) => this.fields[index]!.type), changes };
  }

  private value(work: Work, source: SourceRows, index: number): string {
    const { name, type } = this.fields[index]!;
    const cast = (sql: string, from: DataType, to = type): string => castMetadata(sql, from, to, work, this.context);
    const metadata = this.table.metadata[index - this.table.fields.length];
    if (metadata) {
      const known = metadataOf(metadata, METADATA);
      return cast(known.sql(source), known.type);
    }
    const at = source.table.fields.findIndex((field) => sameName(field.name, name));
    const [own, from] =
      at < 0 ? [literal(null, type), withNullable(type, true)] : [column(at), source.table.fields[at]!.type];
    const place = `column '${name}' of ${tableText(source.table)}`;
    const remedy = `table ${this.table.name} declares it`;
    if (!canCast(from, type)) throw invalid(`${place} is ${bareTypeName(from)}, but ${remedy} ${bareTypeName(type)}`);

    // Lengths are not enforced at a source, and a SET reads as MySQL prints it.
    const isKept = (isText(from) && isText(type)) || (isBinary(from) && isBinary(type));
    const value = isKept
      ? own
      : from.kind === 'ARRAY' && isText(type)
        ? `array_to_string(${own}, ',')`
        : cast(own, from);
    const faults: string[] = [];
    if (from.nullable && !type.nullable) {
      faults.push(`WHEN ${own} IS NULL THEN ${raise(quoteText(`${place} is NULL, but ${remedy} NOT NULL`))}`);
    }
    if (isNumeric(from) && value !== own && (isInteger(type) || type.kind === 'DECIMAL')) {
      const isLost = isInteger(type) ? `${cast(value, type, from)} IS DISTINCT FROM ${own}` : `${value} IS NULL`;
      const message = `${quoteText(`${place} holds `)} || ${own} || ${quoteText(`, but ${remedy} ${bareTypeName(type)}`)}`;
      faults.push(`WHEN ${own} IS NOT NULL AND ${isLost} THEN ${raise(message)}`);
    }
    return faults.length === 0 ? value : `CASE ${faults.join(' ')} ELSE ${value} END`;
  }
}
