import { isDeepStrictEqual } from 'node:util';
import { variantOptions } from '../../files/parquet/variant/options.ts';
import type { Field } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';

/** Options whose value is a list of columns. */
const LISTS =
  /^(bucket-key|blob-field|vector-field|sequence\.field|rowkind\.field|upsert-key|record-level\.time-field|clustering\.columns|sink\.clustering\.by-columns|mosaic\.stats-columns|partial-update\.remove-record-on-sequence-group|changelog-producer\.row-deduplicate-ignore-fields|file-index\.[^.]+\.columns|fields\..+\.sequence-group)$/;
/** Options with a list of columns in their name: what comes before it, the list, and the setting. */
export const SUBJECT = /^(fields\.|file-index\.[^.]+\.)(.+?)((?:\.distance|\.pq|\.train)?\.[^.]+)$/;
const DIMENSION = /^field\.(.+)\.vector-dim$/;

/** The options with the new names of the fields that have been renamed. */
export function renameInOptions(options: Options, before: readonly Field[], after: readonly Field[]): Options {
  const dropped = before.flatMap((field) => (successor(field, after) ? [] : field.name));
  return Object.fromEntries(
    withoutColumns(options, dropped).map(([key, value]) => {
      const vector = DIMENSION.exec(key)?.[1];
      if (vector) return [`field.${renameList(vector, before, after)}.vector-dim`, value];
      if (key.endsWith(variantOptions.shreddingSchema.key)) return [key, renameShredded(value, before, after)];
      const [, prefix, subject = '', suffix] = SUBJECT.exec(key) ?? [];
      const newKey = prefix === undefined ? key : prefix + renameList(subject, before, after) + suffix;
      if (suffix !== '.nested-key') return [newKey, LISTS.test(key) ? renameList(value, before, after) : value];
      const column = before.find((field) => field.name === subject);
      return [newKey, renameList(value, nestedFields(column), nestedFields(successor(column, after)))];
    }),
  );
}

/** What declares a column's type goes with the column, as does the metric that building a vector index sets. */
function withoutColumns(options: Options, dropped: readonly string[]): [key: string, value: string][] {
  const orphans = dropped.flatMap((name) => [`fields.${name}.distance.metric`, `field.${name}.vector-dim`]);
  return Object.entries(options).flatMap(([key, value]) => {
    if (orphans.includes(key)) return [];
    if (key !== 'blob-field' && key !== 'vector-field') return [[key, value]];
    const kept = value.split(',').filter((name) => !dropped.includes(name.trim()));
    return kept.length > 0 ? [[key, kept.join()]] : [];
  });
}

/** A column that is dropped leaves the schema too. */
function renameShredded(schema: string, before: readonly Field[], after: readonly Field[]): string {
  if (!variantOptions.shreddingSchema.type.parse(schema)) return schema;
  const row: { fields: { name: string }[] } = JSON.parse(schema);
  const fields = row.fields.flatMap((shredded) => {
    const column = before.find(({ name }) => name === shredded.name);
    const name = column ? successor(column, after)?.name : shredded.name;
    return name === undefined ? [] : { ...shredded, name };
  });
  return isDeepStrictEqual(fields, row.fields) ? schema : JSON.stringify({ ...row, fields });
}

function successor(field: Field | undefined, after: readonly Field[]): Field | undefined {
  return field && after.find(({ id }) => id === field.id);
}

function renameList(list: string, before: readonly Field[], after: readonly Field[]): string {
  return list.replace(/[^,]+/g, (item) => {
    const named = (text: string): Field | undefined => before.find(({ name }) => name === text.trim());
    // File indexes name one key of a map as `column[key]`.
    const field = named(item) ?? named(item.replace(/\[.*\]\s*$/s, ''));
    const name = successor(field, after)?.name;
    return name === undefined || name === field?.name ? item : name + item.trim().slice(field!.name.length);
  });
}

function nestedFields(column: Field | undefined): readonly Field[] {
  return column?.type.kind === 'ARRAY' && column.type.element.kind === 'ROW' ? column.type.element.fields : [];
}
