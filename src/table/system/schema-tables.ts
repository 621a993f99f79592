import type { TableSchema } from '../../format/schema.ts';
import { encodeField } from '../../format/type-json.ts';
import { type Field, typeName } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';
import { maskOptions } from '../../types/secrecy.ts';
import type { Table } from '../table.ts';
import { listText } from './java-text.ts';
import { bigint, instant, listing, nullable, type SystemTable, text } from './listing.ts';

export function schemasTable(table: Table): SystemTable {
  return listing<TableSchema>(
    () => table.schemas.all(),
    [
      bigint('schema_id', (schema) => schema.id),
      text('fields', (schema) => JSON.stringify(schema.fields.map(encodeField))),
      text('partition_keys', (schema) => JSON.stringify(schema.partitionKeys)),
      text('primary_keys', (schema) => JSON.stringify(schema.primaryKeys)),
      text('options', (schema) => JSON.stringify(maskOptions(schema.options))),
      nullable(text('comment', (schema) => schema.comment)),
      instant('update_time', (schema) => schema.timeMillis),
    ],
  );
}

export function optionsTable(options: Options): SystemTable {
  return listing<[string, string]>(
    async () => Object.entries(maskOptions(options)),
    [text('key', ([key]) => key), text('value', ([, value]) => value)],
  );
}

export function aggregationFieldsTable({ schema }: Table): SystemTable {
  const keysOf = ({ name }: Field): string[] =>
    Object.keys(schema.options).filter((key) => key.startsWith(`fields.${name}.`));
  return listing<Field>(
    async () => schema.fields,
    [
      text('field_name', (field) => field.name),
      text('field_type', (field) =>
        typeName(field.type).replace(/TIMESTAMP_LTZ(\(\d\))/g, 'TIMESTAMP$1 WITH LOCAL TIME ZONE'),
      ),
      nullable(text('function', (field) => listText(keysOf(field).map((key) => schema.options[key]!)))),
      nullable(text('function_options', (field) => listText(keysOf(field)))),
      nullable(text('comment', (field) => field.description)),
    ],
  );
}
