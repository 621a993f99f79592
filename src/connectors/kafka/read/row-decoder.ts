// SQL that turns spooled records into a table's rows.
import { column, type Relation } from '../../../engine/relation.ts';
import { emptyRelation, selectList } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import type { GroupFile } from '../../../files/spool/group-file.ts';
import { type DataType, type Field, withNullable } from '../../../types/data-type.ts';
import { RowKind } from '../../../types/datum.ts';
import type { ConnectorContext, ConnectorTable } from '../../connector.ts';
import type { MessageFact } from '../../json/format.ts';
import { castMetadata, metadataOf } from '../../metadata.ts';
import { checked } from '../../text/parse-value.ts';
import { decodeText } from '../../text/text-input.ts';
import type { Partition } from '../client/cluster.ts';
import type { Layout, Part } from '../layout.ts';
import { RECORD_FACTS, type RecordFact } from './record-facts.ts';
import { type Needs, SPOOLED, spooledInput } from './record-spool.ts';

type Fact = { readonly type: DataType } & ({ readonly record: RecordFact } | { readonly message: MessageFact });

export class RowDecoder {
  readonly changes: boolean;
  private readonly fields: readonly Field[];
  /** By position in the fields. */
  private readonly facts: ReadonlyMap<number, Fact>;

  constructor(
    table: ConnectorTable,
    private readonly layout: Layout,
    private readonly context: ConnectorContext,
  ) {
    const { format } = layout.value;
    this.changes = layout.upserts || format.changes === true;
    this.fields = [...table.fields, ...table.metadata];
    const known = new Map<string, Fact>([
      ...[...RECORD_FACTS].map(([key, record]) => [key, { type: record.type, record }] as const),
      ...[...(format.facts ?? [])].map(([key, message]) => [`value.${key}`, { type: message.type, message }] as const),
    ]);
    this.facts = new Map(table.metadata.map((field, i) => [table.fields.length + i, metadataOf(field, known)]));
  }

  needs(columns: readonly number[]): Needs {
    const facts = columns.flatMap((position) => this.facts.get(position) ?? []);
    return {
      keys: columns.some((position) => this.isInKey(position)),
      headers: facts.some((fact) => 'record' in fact && fact.record === RECORD_FACTS.get('headers')),
    };
  }

  /** The rows have one more column, `part`. A failure of the query names its record's topic, partition and offset. */
  rows(
    work: Work,
    files: readonly GroupFile[],
    partitions: readonly Partition[],
    columns: readonly number[],
  ): Relation {
    const { changes } = this;
    const types = columns.map((position) => this.fields[position]!.type);
    if (files.length === 0) {
      const sql = `SELECT *${changes ? ', 0::TINYINT AS kind' : ''}, 0 AS part FROM (${emptyRelation(types).sql})`;
      return { sql, types, changes };
    }
    const decode = (records: string): string => this.decode(work, records, partitions, columns);
    return { sql: decodeText(work, spooledInput(work, files, partitions), decode), types, changes };
  }

  /** A column that both hold comes from the value, as in Flink, unless there may be no value. */
  private isInKey(position: number): boolean {
    const { key, value, upserts } = this.layout;
    return key?.positions.includes(position) === true && (upserts || !value.positions.includes(position));
  }

  private decode(work: Work, records: string, partitions: readonly Partition[], columns: readonly number[]): string {
    const { key, value, upserts } = this.layout;
    const physical = [...new Set(columns)].filter((position) => !this.facts.has(position));
    const inKey = physical.filter((position) => this.isInKey(position));
    const inValue = physical.filter((position) => !this.isInKey(position));
    const kept = [...SPOOLED, 'careful'];
    const decodePart = (
      part: Part,
      from: string,
      wanted: readonly number[],
      facts?: Map<string, MessageFact>,
    ): string => {
      const columns = wanted.map((position) => part.positions.indexOf(position));
      return part.format.decode(from, { fields: part.fields, columns, options: part.options, kept, facts });
    };

    let rows =
      upserts || value.format.readsNull ? records : `SELECT * FROM (${records}) WHERE record_value IS NOT NULL`;
    if (inKey.length > 0) {
      const keys = decodePart(key!, `SELECT *, record_key AS bytes FROM (${rows})`, inKey);
      rows = `SELECT ${inKey.map((_, i) => `${column(i)} AS k${i}`)}, ${kept}, arrival AS record FROM (${keys})`;
      kept.push(...inKey.map((_, i) => `k${i}`));
    }
    const told = [...this.facts].flatMap(([position, fact]) =>
      'message' in fact && columns.includes(position) ? [[`m${position}`, fact.message] as const] : [],
    );
    // A deletion has no value, whatever its columns' types say.
    const fields = value.fields.map((field) => (upserts ? { ...field, type: withNullable(field.type, true) } : field));
    rows = decodePart({ ...value, fields }, `SELECT *, record_value AS bytes FROM (${rows})`, inValue, new Map(told));

    const values = columns.map((position) => {
      const [field, fact] = [this.fields[position]!, this.facts.get(position)];
      if (fact) {
        const sql = 'record' in fact ? fact.record.sql(partitions) : `m${position}`;
        return castMetadata(sql, fact.type, field.type, work, this.context);
      }
      if (inKey.includes(position)) return `k${inKey.indexOf(position)}`;
      const name = column(inValue.indexOf(position));
      if (!upserts || field.type.nullable) return name;
      return `CASE WHEN record_value IS NOT NULL THEN ${checked(`CAST(${name} AS VARCHAR)`, name, field, { scalar: () => name })} END`;
    });
    const kind = `CAST(CASE WHEN record_value IS NULL THEN ${RowKind.delete} ELSE ${RowKind.updateAfter} END AS TINYINT) AS kind`;
    const trailing = [...(upserts ? [kind] : this.changes ? ['kind'] : []), 'part'];
    return `SELECT ${selectList(values)}, ${trailing} FROM (SELECT *, arrival AS record FROM (${rows}))`;
  }
}
