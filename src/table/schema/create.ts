import type { TableSchema } from '../../format/schema.ts';
import { isNested } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { type Option, type Options, withoutOptions } from '../../types/options.ts';
import { blobDefaults, withDeclaredBlobs } from '../blob/columns.ts';
import { chainOptions } from '../chain/options.ts';
import { checkOptions, tidyLists } from '../options/known.ts';
import { bucketOptions } from '../table.ts';
import { formatDefaults } from '../write/formats.ts';
import { physicalFields, storedOptions, type TableDefinition, withKeyRequired } from './definition.ts';
import { assignIds, withoutIds } from './field-ids.ts';
import { definitionOptions } from './options.ts';
import { requireStorable, validateSchema } from './validate.ts';
import { withDeclaredVectors } from './vectors.ts';

/** The first schema of a new table. */
export function newSchema(name: string, stated: TableDefinition, now: number): TableSchema {
  checkOptions(stated.options);
  const definition = withKeysSettled(stated);
  const declared = {
    id: 0,
    ...assignIds(
      withoutIds(
        withDeclaredBlobs(withDeclaredVectors(physicalFields(definition), definition.options), definition.options),
      ),
      -1,
    ),
    primaryKeys: definition.primaryKey,
    partitionKeys: definition.partitionKeys,
    options: tidyLists(withoutOptions(storedOptions(definition), ['connector'])),
    comment: definition.comment,
    timeMillis: now,
  };
  requireStorable(declared.options);
  const schema = {
    ...declared,
    options: {
      ...defaultBuckets(declared),
      ...formatDefaults(declared),
      ...blobDefaults(declared),
      ...declared.options,
    },
  };
  validateSchema(name, schema);
  return schema;
}

/** Takes the keys out of the options, if they were given there, and makes the primary key NOT NULL. */
export function withKeysSettled(definition: TableDefinition): TableDefinition {
  const { options } = definition;
  const primaryKey = keyOf(definition.primaryKey, definitionOptions.primaryKey, options);
  return {
    ...definition,
    columns: withKeyRequired(definition.columns, primaryKey),
    primaryKey,
    partitionKeys: keyOf(definition.partitionKeys, definitionOptions.partition, options),
    options: withoutOptions(options, [definitionOptions.primaryKey.key, definitionOptions.partition.key]),
  };
}

function keyOf(clause: readonly string[], option: Option<string[] | undefined>, options: Options): readonly string[] {
  const names = option.read(options);
  if (names && clause.length > 0) throw invalid(`the option '${option.key}' repeats a clause of the table; drop one`);
  return names ?? clause;
}

/** Java takes an absent `bucket` for -1 and has no default `bucket-key` for append tables, so both are stored. */
function defaultBuckets({ fields, primaryKeys, partitionKeys, options }: TableSchema): Options {
  const { bucket, bucketKey } = bucketOptions;
  // As in Paimon, a chain table has to state its buckets.
  if (chainOptions.enabled.read(options)) return {};
  if (primaryKeys.length > 0) return { bucket: partitionKeys.every((name) => primaryKeys.includes(name)) ? '1' : '-1' };
  const implied = bucketKey.isSet(options) || definitionOptions.writeMode.isSet(options) ? 1 : -1;
  const count = bucket.isSet(options) ? bucket.read(options) : implied;
  // A name with a comma or outer spaces cannot stand in the option's list.
  const hashable = fields.filter(
    ({ name, type }) => !isNested(type) && type.kind !== 'VARIANT' && !/,|^\s|\s$/.test(name),
  );
  return { bucket: String(count), ...(count > 0 && { 'bucket-key': hashable.map(({ name }) => name).join(',') }) };
}
