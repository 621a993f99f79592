// Paimon's rules for BLOB columns.

import type { TableSchema } from '../../format/schema.ts';
import { childTypes, type DataType, type Field, isBinary, isBlob, types, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { deletionVectorOptions } from '../compact/options.ts';
import { splitsColumns, trackingOptions } from '../tracking/options.ts';
import { blobOptions } from './options.ts';

const DIRECTIVE = /^__BLOB_(\w+)\s*(?:;(.*))?$/s;

/** Flink has no BLOB type, so there a comment such as `__BLOB_FIELD; a photo`, or an option, declares one. */
export function withDeclaredBlobs(fields: readonly Field[], options: Options): Field[] {
  const named = blobOptions.fields.read(options) ?? [];
  return fields.map((field) => {
    const { description: comment = '', ...bare } = field;
    const [, kind, rest] = DIRECTIVE.exec(comment) ?? [];
    if (kind === undefined && !named.includes(field.name)) return field;
    if (kind !== undefined && kind !== 'FIELD')
      throw unsupported(`a column declared by __BLOB_${kind}`, { remedy: 'declare it BLOB' });
    if (childTypes(field.type).some(isBinary)) throw nestedBlob(field);
    if (!isBinary(field.type)) throw invalid(`to be a blob, '${field.name}' must have the type BYTES or BLOB`);
    const description = kind === undefined ? comment : rest?.trim();
    return { ...bare, type: withNullable(types.blob, field.type.nullable), ...(description && { description }) };
  });
}

/** What a new table with blobs stores unless it says otherwise. Without deletion vectors it could not take DELETE. */
export function blobDefaults({ fields, options, primaryKeys }: TableSchema): Options {
  if (!fields.some(({ type }) => isBlob(type)) || primaryKeys.length > 0) return {};
  const { rowTracking, dataEvolution } = trackingOptions;
  if (dataEvolution.isSet(options)) return { [rowTracking.key]: 'true' };
  return { [rowTracking.key]: 'true', [dataEvolution.key]: 'true', [deletionVectorOptions.enabled.key]: 'true' };
}

const nestedBlob = ({ name }: Field): Error =>
  unsupported(`a BLOB inside another type, as in column '${name}',`, {
    remedy: 'make it BYTES, or a column of its own',
  });

const holdsBlob = (type: DataType): boolean => childTypes(type).some((part) => isBlob(part) || holdsBlob(part));

/** Tables of other writers may have these too. */
export function requireSupportedBlobs({ fields, primaryKeys }: TableSchema): void {
  for (const field of fields) {
    if (holdsBlob(field.type)) throw nestedBlob(field);
    if (isBlob(field.type) && primaryKeys.length > 0)
      throw unsupported('a BLOB in a table with a primary key', {
        remedy: `make column '${field.name}' BYTES, or drop the key`,
      });
  }
}

export function validateBlobs(schema: TableSchema): void {
  requireSupportedBlobs(schema);
  const { fields, options, partitionKeys } = schema;
  const blobs = fields.filter(({ type }) => isBlob(type)).map(({ name }) => name);
  const { key } = blobOptions.fields;
  const stray = blobOptions.fields.read(options)?.find((name) => !blobs.includes(name));
  if (stray !== undefined) throw invalid(`the option '${key}' names '${stray}', which is no BLOB column`);
  if (blobs.length === 0) return;
  if (!splitsColumns(schema)) {
    throw invalid(
      `the BLOB column '${blobs[0]}' needs a table that was created with 'row-tracking.enabled' and 'data-evolution.enabled'; make it BYTES, or copy the rows into such a table`,
    );
  }
  if (blobs.length === fields.length) throw invalid('a table with BLOB columns needs a column of another type too');
  const partitioned = blobs.find((name) => partitionKeys.includes(name));
  if (partitioned !== undefined) throw invalid(`the partition key cannot hold '${partitioned}', as it is a BLOB`);
}
