import { castDatum } from '../../expr/cast-datum.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { parseExpression } from '../../sql/parse/parse.ts';
import { QUERY_TYPE } from '../../sql/search/source.ts';
import { overrideOptions } from '../../table/options/changes.ts';
import { positionOf } from '../../table/schema/edit-columns.ts';
import type { IndexRequest } from '../../table/search/build.ts';
import type { Table } from '../../table/table.ts';
import { type DataType, entryTypes, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { variantJson } from '../../types/variant/print-json.ts';
import { searchIn, selectFrom, tableNamed } from '../simple-query.ts';
import { boolean, count, names, OPTIONS, optional, pairLists, required, TABLE, tableName, text } from './parameters.ts';
import { describedPartitions } from './partitions.ts';
import { type Procedure, procedure } from './procedure.ts';

const PARTITIONS = optional(pairLists, "Only these partitions, as in `'day=mon;day=tue'`.");

const INDEX = {
  table: TABLE,
  index_column: required(text, 'The column with the vectors.'),
  index_type: required(text, 'One of the [index types](../query/vector-search.md#index-types).'),
  partitions: PARTITIONS,
};

function indexRequest(table: Table, column: string, type: string, partitions: Options[] | undefined): IndexRequest {
  return {
    table,
    position: positionOf(table.fields, column.trim()),
    type: type.trim().toLowerCase(),
    partitions: partitions ? describedPartitions(table, partitions) : ALWAYS,
  };
}

function parseVector(list: string): number[] {
  return list.split(',').map((part) => {
    if (part.trim() !== '' && !Number.isNaN(Number(part))) return Math.fround(Number(part));
    throw invalid(`query_vector must be numbers separated by commas, and '${part.trim()}' is no number`);
  });
}

/** As Paimon's JSON format writes a value: each scalar as its text. */
function asJson(value: Datum, type: DataType, timeZone: string): unknown {
  if (value === null) return null;
  const parts = value as Datum[];
  if (type.kind === 'ARRAY') return parts.map((part) => asJson(part, type.element, timeZone));
  if (type.kind === 'ROW')
    return Object.fromEntries(type.fields.map((field, i) => [field.name, asJson(parts[i]!, field.type, timeZone)]));
  if (type.kind === 'MAP' || type.kind === 'MULTISET') {
    return Object.fromEntries(
      parts.map((entry) => entryTypes(type).map((side, i) => asJson((entry as Datum[])[i]!, side, timeZone))),
    );
  }
  if (type.kind === 'VARIANT') return variantJson(value as Uint8Array);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  return typeof value === 'boolean' ? String(value) : castDatum(value, type, types.string, { timeZone });
}

export const vectorProcedures: readonly Procedure[] = [
  procedure({
    name: 'create_global_index',
    description:
      'Builds a [vector index](../query/vector-search.md), or extends it to the rows that it does not cover yet.',
    parameters: { ...INDEX, options: OPTIONS },
    async run({ table, index_column, index_type, partitions, options = {} }, { work }) {
      const request = indexRequest(overrideOptions(table, options), index_column, index_type, partitions);
      await (await import('../../table/search/build.ts')).buildIndex(work, request);
      return [[`${request.type} global index created successfully for table: ${table.name}`]];
    },
  }),
  procedure({
    name: 'drop_global_index',
    description: "Drops a column's global index of one type. Its files go when their snapshots expire.",
    parameters: { ...INDEX, dry_run: optional(boolean, 'Only counts the files.') },
    async run({ table, index_column, index_type, partitions, dry_run = false }, { work }) {
      const request = indexRequest(table, index_column, index_type, partitions);
      const files = await (await import('../../table/search/build.ts')).dropIndex(work, request, dry_run);
      if (files === 0) return [[`No ${request.type} global index found for columns '${index_column}'`]];
      return [
        [
          `${dry_run ? 'Dry run: would drop' : 'Dropped'} ${files} ${request.type} global index files of table ${table.name}`,
        ],
      ];
    },
  }),
  procedure({
    name: 'vector_search',
    description:
      'Gives the nearest rows as JSON, as in Flink. The [table function](../query/vector-search.md) gives them as rows.',
    parameters: {
      table: required(tableName, TABLE.description),
      vector_column: INDEX.index_column,
      query_vector: required(text, "Numbers, as in `'0.5,1,0'`."),
      top_k: required(count(1), 'How many rows to find.'),
      projection: optional(
        names,
        "The columns to give, which may include `__paimon_search_score`; by default the table's.",
      ),
      options: OPTIONS,
      where: optional(text, 'A condition that rows must meet to be ranked.'),
      partitions: PARTITIONS,
    },
    async run({ table, vector_column, query_vector, top_k, projection, options, where, partitions }, context) {
      const listed = partitions
        ?.map((list) =>
          Object.entries(list)
            .map((pair) => pair.join('='))
            .join(','),
        )
        .join(';');
      const hints = { ...options, ...(listed && { 'scan.partitions': listed }) };
      const vector = { type: QUERY_TYPE, value: parseVector(query_vector) };
      const from = searchIn(tableNamed({ catalog: context.catalog, ...table }, hints), vector_column, vector, top_k);
      const columns = projection ?? (await context.table(table.database, table.name)).fields.map(({ name }) => name);
      const { fields, rows } = await context.query(
        selectFrom(from, columns, where === undefined ? undefined : parseExpression(where)),
      );
      return rows.map((row) => [JSON.stringify(asJson(row, types.row(fields), context.timeZone))]);
    },
  }),
];
