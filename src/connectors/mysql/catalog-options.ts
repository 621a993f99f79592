// What a MySQL catalog takes besides a source's options, by the names of Alibaba Cloud's Realtime Compute.
import { catalogOptions } from '../../catalog/options.ts';
import { type Options, type OptionType, option, optionTypes, withoutOptions } from '../../types/options.ts';
import { mysqlOptions } from './options.ts';
import { METADATA } from './sql/declared.ts';

const { boolean, choice } = optionTypes;

const metadataKeys: OptionType<string[]> = {
  expected: `some of ${[...METADATA.keys()].join(', ')}, separated by semicolons`,
  parse(list) {
    const keys = new Set(list.split(';').flatMap((key) => key.trim() || []));
    return [...keys].every((key) => METADATA.has(key)) ? [...keys] : undefined;
  },
};

export const mysqlCatalogOptions = {
  defaultDatabase: catalogOptions.defaultDatabase,
  metadataColumns: option(metadataKeys, {
    key: 'catalog.table.metadata-columns',
    default: '',
    description: 'Metadata that each table shows as its last columns. CTAS and CDAS leave them out.',
  }),
  tinyint1AsBoolean: option(boolean, {
    key: 'catalog.table.treat-tinyint1-as-boolean',
    description: 'Map TINYINT(1) to BOOLEAN.',
  }),
  version: option(choice('0', '1'), {
    key: 'property-version',
    default: '0',
    description: 'Under 1, TINYINT(1) stays a number unless an option says otherwise.',
  }),
};

export function sourceOptionsOf(catalog: Options): Options {
  const { tinyint1AsBoolean, version } = mysqlCatalogOptions;
  const own = [catalogOptions.type, ...Object.values(mysqlCatalogOptions)].map(({ key }) => key);
  const options = withoutOptions(catalog, own);
  const asBoolean = tinyint1AsBoolean.read(catalog) ?? version.read(catalog) === '0';
  if (asBoolean || mysqlOptions.tinyint1AsBoolean.isSet(options)) return options;
  return { ...options, [mysqlOptions.tinyint1AsBoolean.key]: 'false' };
}
