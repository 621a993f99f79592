import { type Options, option, optionTypes } from '../types/options.ts';

const { text } = optionTypes;
const TABLE_DEFAULT = 'table-default.';

export const catalogOptions = {
  type: option(text, {
    key: 'type',
    description:
      '`paimon`; `mysql` or `kafka`, which are read-only; or `generic_in_memory` for definitions that are not kept.',
  }),
  metastore: option(text, {
    key: 'metastore',
    default: 'filesystem',
    description: 'Where tables are listed: `filesystem`, `rest`, or `dlf` for the legacy Data Lake Formation.',
  }),
  warehouse: option(text, {
    key: 'warehouse',
    description: "The folder that holds the databases; for `rest`, the catalog's name on its server.",
  }),
  defaultDatabase: option(text, {
    key: 'default-database',
    default: 'default',
    description: 'The database that USE CATALOG starts in.',
  }),
  tableDefault: option(text, { key: `${TABLE_DEFAULT}<option>`, description: 'An option for each new table.' }),
};

export function tableDefaults(options: Options): Options {
  return Object.fromEntries(
    Object.entries(options).flatMap(([key, value]) =>
      key.startsWith(TABLE_DEFAULT) ? [[key.slice(TABLE_DEFAULT.length), value]] : [],
    ),
  );
}
