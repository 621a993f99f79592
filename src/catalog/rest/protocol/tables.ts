// Schemas and partitions as requests and responses carry them.
import type { JsonObject } from '../../../format/json.ts';
import { partitionText } from '../../../format/partition-path.ts';
import type { TableSchema } from '../../../format/schema.ts';
import { decodeField, encodeField } from '../../../format/type-json.ts';
import type { FileTotals } from '../../../table/history/partition-summary.ts';
import { instantOf } from '../../../table/history/wall-clock.ts';
import type { Partition } from '../../../table/log/partition.ts';
import type { Table } from '../../../table/table.ts';
import type { Options } from '../../../types/options.ts';
import { ForeignTable } from '../../paimon-catalog.ts';

/** A schema without what the server assigns. */
export type StatedSchema = Omit<TableSchema, 'id' | 'highestFieldId' | 'timeMillis'>;

export function encodeStatedSchema({ fields, partitionKeys, primaryKeys, options, comment }: StatedSchema): object {
  return { fields: fields.map(encodeField), partitionKeys, primaryKeys, options, comment };
}

export function decodeStatedSchema(json: JsonObject): StatedSchema {
  return {
    fields: json.objects('fields').map(decodeField),
    partitionKeys: json.optional('partitionKeys', json.texts) ?? [],
    primaryKeys: json.optional('primaryKeys', json.texts) ?? [],
    options: optionsOf(json),
    comment: json.optional('comment', json.text),
  };
}

export function optionsOf(json: JsonObject, key = 'options'): Options {
  return json.optional(key, json.textMap) ?? {};
}

const PAIMON_TYPES = ['table', 'materialized-table'];
const FOREIGN_TYPES = new Map([
  ['iceberg-table', 'Iceberg table'],
  ['lance-table', 'Lance table'],
  ['format-table', 'format table'],
  ['object-table', 'object table'],
]);

export function requirePaimonTable(name: string, { type = 'table' }: Options): void {
  if (PAIMON_TYPES.includes(type.toLowerCase())) return;
  const kind = FOREIGN_TYPES.get(type.toLowerCase()) ?? 'table';
  throw new ForeignTable(`${kind} ${name} ('type' = '${type}')`);
}

export function encodeTotals({ records, bytes, files, lastCreation }: FileTotals): object {
  const lastFileCreationTime = lastCreation === undefined ? 0 : instantOf(lastCreation);
  return { recordCount: records, fileSizeInBytes: bytes, fileCount: files, lastFileCreationTime };
}

export function partitionSpec({ fields, partitionKey, schema }: Table, { values }: Partition): Options {
  const texts = partitionKey.map((position, i) => {
    const { name, type } = fields[position]!;
    return [name, partitionText(values[i]!, type, schema.options)];
  });
  return Object.fromEntries(texts);
}
