// Refuses a schema that contradicts itself, or that Java would refuse.

import { defaultOf } from '../../expr/default-value.ts';
import { containsType } from '../../files/parquet/convert-sql.ts';
import type { TableSchema } from '../../format/schema.ts';
import {
  type DataType,
  entryTypes,
  type Field,
  isInteger,
  isInterval,
  isNested,
  isVariant,
  typeName,
} from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { secretsIn } from '../../types/secrecy.ts';
import { didYouMean } from '../../types/suggest.ts';
import { validateBlobs } from '../blob/columns.ts';
import { validateChain } from '../chain/options.ts';
import { validateClustering } from '../clustering/options.ts';
import { validateFileIndexes } from '../file-index/options.ts';
import { validateMergeOptions } from '../merge/engines.ts';
import { requireCompatibleOptions } from '../options/combinations.ts';
import { bucketOptions } from '../table.ts';
import { requireFittingFormats } from '../write/formats.ts';
import { definitionOptions } from './options.ts';
import { validateVectors } from './vectors.ts';

const SYSTEM_NAMES = ['_SEQUENCE_NUMBER', '_VALUE_KIND', '_LEVEL', '_ROW_ID', 'rowkind'];

export function validateSchema(name: string, schema: TableSchema, before?: TableSchema): void {
  const { fields, options } = schema;
  if (fields.length === 0) throw invalid(`table ${name} needs a column that is neither computed nor metadata`);
  for (const field of fields) {
    defaultOf(field, { timeZone: 'UTC' });
    if (SYSTEM_NAMES.includes(field.name) || field.name.startsWith('_KEY_')) {
      throw invalid(`Paimon keeps the column name '${field.name}' for itself; choose another`);
    }
  }
  validateFields(fields, '');
  validateVectors(fields, options);
  const primaryKey = keyPositions(fields, schema.primaryKeys, 'primary key');
  const partitionKey = keyPositions(fields, schema.partitionKeys, 'partition key');
  if (primaryKey.length > 0 && primaryKey.every((position) => partitionKey.includes(position))) {
    throw invalid('the primary key has only partition columns, so each partition could hold one row; add a column');
  }
  validateChain(schema);
  validateBuckets(schema);
  validateBlobs(schema);
  requireFittingFormats(schema, before);
  requireCompatibleOptions(schema);
  validateFileIndexes(schema);
  validateClustering(schema);
  validateMergeOptions({ name, fields, primaryKey, partitionKey, options });
}

/** Secrets, and options that describe a connection to a table, have no place in its files. */
export function requireStorable(options: Options): void {
  for (const [key, value] of Object.entries(options)) {
    if (key === definitionOptions.path.key) {
      throw invalid("a table in a catalog lies in its warehouse; use CREATE TEMPORARY TABLE to open one by 'path'");
    }
    if (key === definitionOptions.branch.key) throw invalid("'branch' cannot be stored; use it in an OPTIONS hint");
    if (secretsIn({ [key]: value }).length > 0) {
      const remedy = "set it on the catalog, or store it with 'lochan secret set' and refer to that";
      throw invalid(`'${key}' holds a secret, which the table's files would show; ${remedy}`);
    }
  }
}

function validateFields(fields: readonly Field[], parent: string): void {
  const names = new Set<string>();
  for (const { name, type } of fields) {
    if (name.trim() === '') throw invalid('a column needs a name that is not blank');
    if (names.has(name)) throw invalid(`the column '${parent}${name}' appears twice`);
    names.add(name);
    validateType(type, parent + name);
  }
}

function validateType(type: DataType, column: string): void {
  if (type.kind === 'NULL' || isInterval(type) || ('length' in type && type.length === 0)) {
    throw invalid(
      `column '${column}' has the type ${typeName(type)}, which no table can store; CAST it, for example to STRING`,
    );
  }
  if (type.kind === 'ROW' && type.fields.length === 0) throw invalid(`the ROW in column '${column}' needs a field`);
  if (type.kind === 'ROW') validateFields(type.fields, `${column}.`);
  if ((type.kind === 'MAP' || type.kind === 'MULTISET') && containsType(entryTypes(type)[0], isVariant)) {
    throw invalid(`the keys of the ${type.kind} in column '${column}' cannot hold a VARIANT`);
  }
  if (type.kind === 'MAP') for (const side of [type.key, type.value]) validateType(side, column);
  if ('element' in type) validateType(type.element, column);
}

function keyPositions(fields: readonly Field[], key: readonly string[], role: string): number[] {
  const names = fields.map((field) => field.name);
  return key.map((name, i) => {
    const position = names.indexOf(name);
    if (position < 0) throw invalid(`the ${role} names '${name}', which is no stored column${didYouMean(name, names)}`);
    if (key.indexOf(name) < i) throw invalid(`the ${role} names '${name}' twice`);
    const { type } = fields[position]!;
    if (isNested(type) || type.kind === 'VARIANT')
      throw invalid(`the ${role} cannot hold '${name}', as ${type.kind} is a nested type`);
    return position;
  });
}

function validateBuckets({ fields, primaryKeys, partitionKeys, options }: TableSchema): void {
  const count = bucketOptions.bucket.read(options);
  const declared = bucketOptions.bucketKey.read(options);
  const keyed = primaryKeys.length > 0;
  if (count === 0 || count > 2 ** 31 - 1 || (count === -2 && !keyed)) {
    throw invalid(`'bucket' must be -1 or a number from 1 to ${2 ** 31 - 1}, not ${count}`);
  }
  if (count === -1) {
    if (declared) throw invalid("'bucket-key' needs a fixed number of buckets: set 'bucket' to 1 or more, or drop it");
    return;
  }
  const stray = declared?.find((name) => partitionKeys.includes(name) || !primaryKeys.includes(name));
  const key = keyPositions(fields, declared ?? [], "option 'bucket-key'");
  if (keyed && stray !== undefined) {
    throw invalid(
      `'bucket-key' names '${stray}', but may name only primary-key columns that are not partition columns`,
    );
  }
  if (!keyed && key.length === 0) throw invalid("an append table with buckets needs a 'bucket-key'");
  if (bucketOptions.bucketFunction.read(options) !== 'mod') return;
  const names = declared ?? primaryKeys.filter((name) => !partitionKeys.includes(name));
  const { type } = fields.find((field) => field.name === names[0])!;
  if (names.length > 1 || !isInteger(type) || type.kind === 'TINYINT' || type.kind === 'SMALLINT') {
    throw invalid("'bucket-function.type' = 'mod' needs a 'bucket-key' of one INT or BIGINT column");
  }
}
