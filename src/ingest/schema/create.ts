// The definition of a sink table that a job creates.

import type { TableId } from '../../connectors/capture.ts';
import { literal, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { requireSafeName } from '../../storage/names.ts';
import { changelogOptions, compactionOptions } from '../../table/compact/options.ts';
import { mergeEngineOf } from '../../table/merge/engines.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import { withKind } from '../../table/scan/records.ts';
import { withKeysSettled } from '../../table/schema/create.ts';
import { physical, physicalFields, type TableDefinition } from '../../table/schema/definition.ts';
import { definitionOptions } from '../../table/schema/options.ts';
import { bucketOptions } from '../../table/table.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid, messageOf } from '../../types/errors.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { type Destination, labelOf } from '../sync.ts';
import type { Shape } from '../transform/compile.ts';

const { bucket, bucketKey } = bucketOptions;
const FOR_KEYS = [changelogOptions.producer, compactionOptions.fullEveryCommits].map(({ key }) => key);

/** `defaults` are the catalog's options for every table. */
export function newDefinition(
  shape: Shape,
  destination: Destination,
  comment: string | undefined,
  defaults: Options,
): TableDefinition {
  const shared = { ...defaults, ...destination.sharedOptions };
  const all = { ...shared, ...destination.options };
  const stated = definitionOptions.primaryKey.read(all) ?? shape.primaryKey;
  const partitionKeys = partitionKeysOf(destination);
  const keyless = stated.length === 0;
  // Bucketing by all its columns would keep an append table from ever changing one.
  const unsuited = keyless ? [...FOR_KEYS, ...(bucketKey.isSet(all) ? [] : [bucket.key])] : [];
  const options = withoutOptions({ ...withoutOptions(shared, unsuited), ...destination.options }, [
    definitionOptions.primaryKey.key,
    definitionOptions.partition.key,
  ]);
  const outside = keyless ? [] : partitionKeys.filter((name) => !stated.includes(name));
  // Only the plain merge moves a row. Under the others a key is known together with its partition, as in Flink CDC.
  const canMove = mergeOptions.engine.read(options) === 'deduplicate' && !mergeOptions.sequenceFields.isSet(options);
  const moves = !keyless && (destination.crossPartition || (outside.length > 0 && canMove));
  return withKeysSettled({
    columns: shape.columns.map(({ field: { defaultValue: _, ...field } }) => physical(field)),
    primaryKey: moves ? stated : [...stated, ...outside],
    partitionKeys,
    comment: destination.comment ?? comment,
    options: moves ? { ...withoutOptions(options, [bucketKey.key]), [bucket.key]: '-1' } : options,
  });
}

export function partitionKeysOf({ partitionKeys, sharedOptions, options }: Destination): readonly string[] {
  return partitionKeys.length > 0
    ? partitionKeys
    : (definitionOptions.partition.read({ ...sharedOptions, ...options }) ?? []);
}

/** MySQL and Kafka allow names that a folder, or Paimon, does not. */
export function requireUsableName({ database, name }: TableId, source: TableId): void {
  try {
    requireSafeName(database, 'database');
    if (requireSafeName(name, 'table').includes('$')) throw invalid("'$' marks system tables and branches");
  } catch (error) {
    throw invalid(
      `${labelOf(source)} cannot go to a table of that name, as ${messageOf(error)}; route it to another, or leave it out`,
    );
  }
}

/** Fails as the table would at its first update or delete, and names the option that lets it take them. */
export async function requireRetractable(work: Work, name: string, definition: TableDefinition): Promise<void> {
  const { options } = definition;
  const plain = mergeOptions.engine.read(options) === 'deduplicate' || mergeOptions.rowKindField.isSet(options);
  if (definition.primaryKey.length === 0 || plain) return;
  const fields = physicalFields(definition);
  const positions = (names: readonly string[]): number[] =>
    names.map((key) => fields.findIndex((field) => field.name === key));
  const [primaryKey, partitionKey] = [positions(definition.primaryKey), positions(definition.partitionKeys)];
  const engine = mergeEngineOf({ name, fields, primaryKey, partitionKey, options });
  const row = `SELECT ${selectList(fields.map(({ type }) => literal(null, type)))}`;
  const retractions = `${withKind(row, RowKind.updateBefore)} UNION ALL ${withKind(row, RowKind.delete)}`;
  await work.run(`SELECT sum(kind) FROM (${engine.admit(retractions)})`);
}
