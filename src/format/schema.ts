import { LRUCache } from 'lru-cache';
import type { Field } from '../types/data-type.ts';
import { invariant } from '../types/errors.ts';
import { forgetAfter } from '../types/idle-cache.ts';
import type { Options } from '../types/options.ts';
import { decodeJson, encodeJson, type JsonObject } from './json.ts';
import { decodeField, encodeField } from './type-json.ts';

export interface TableSchema {
  readonly id: number;
  /** Each has an id, nested fields too. */
  readonly fields: readonly Field[];
  readonly highestFieldId: number;
  readonly partitionKeys: readonly string[];
  readonly primaryKeys: readonly string[];
  readonly options: Options;
  readonly comment?: string | undefined;
  readonly timeMillis: number;
}

const VERSION = 3;

/** Each statement reads its tables' schemas afresh, and thousands of columns take longer to decode than to query. */
const WIDE_SCHEMA_BYTES = 2 ** 15;
const wideSchemas = new LRUCache<string, { bytes: Uint8Array; schema: TableSchema }>({
  maxSize: 2 ** 24,
  sizeCalculation: ({ bytes }) => bytes.length,
  ...forgetAfter(600_000),
});

export function decodeSchema(bytes: Uint8Array, path: string): TableSchema {
  const known = wideSchemas.get(path);
  if (known && Buffer.compare(known.bytes, bytes) === 0) return known.schema;
  const schema = decodeJson(bytes, `schema ${path}`, schemaIn, JSON.parse);
  if (bytes.length >= WIDE_SCHEMA_BYTES) wideSchemas.set(path, { bytes, schema });
  return schema;
}

/** Options whose defaults have changed are made explicit, so that the result means the same in the newest version. */
function schemaIn(json: JsonObject): TableSchema {
  const version = json.version(VERSION) ?? 1;
  const fields = json.objects('fields').map(decodeField);
  return {
    id: json.number('id'),
    fields,
    highestFieldId: json.number('highestFieldId'),
    partitionKeys: keyNames(json, 'partitionKeys', fields),
    primaryKeys: keyNames(json, 'primaryKeys', fields),
    options: {
      ...(version <= 1 && { bucket: '1' }),
      ...(version <= 2 && { 'file.format': 'orc' }),
      ...json.textMap('options'),
    },
    comment: json.optional('comment', json.text),
    timeMillis: json.optional('timeMillis', json.number) ?? 0,
  };
}

function keyNames(json: JsonObject, key: string, fields: readonly Field[]): string[] {
  const names = json.texts(key);
  const stray = names.find((name) => !fields.some((field) => field.name === name));
  if (stray !== undefined) throw new Error(`'${key}' names '${stray}', which is no column`);
  return names;
}

export function encodeSchema(schema: TableSchema): Buffer {
  invariant(schema.fields.length > 0, 'a schema has a field');
  return encodeJson({
    version: VERSION,
    id: schema.id,
    fields: schema.fields.map(encodeField),
    highestFieldId: schema.highestFieldId,
    partitionKeys: schema.partitionKeys,
    primaryKeys: schema.primaryKeys,
    options: schema.options,
    comment: schema.comment,
    timeMillis: schema.timeMillis,
  });
}
