import type { LikeOption } from '../sql/parse/ast.ts';
import type { Column, TableDefinition } from '../table/schema/definition.ts';
import { invalid } from '../types/errors.ts';

type Feature = Exclude<LikeOption['feature'], 'ALL'>;

const COLUMN_FEATURES = { physical: undefined, computed: 'GENERATED', metadata: 'METADATA' } as const;

/** CREATE TABLE … LIKE: what `own` declares, on top of what the options take from `base`. */
export function mergeLike(
  base: TableDefinition,
  own: TableDefinition,
  options: readonly LikeOption[],
): TableDefinition {
  const strategy = (feature: Feature): LikeOption['strategy'] =>
    (options.find((option) => option.feature === feature) ?? options.find((option) => option.feature === 'ALL'))
      ?.strategy ?? (feature === 'OPTIONS' ? 'OVERWRITING' : 'INCLUDING');
  const inherits = (feature: Feature | undefined): boolean =>
    feature === undefined || strategy(feature) !== 'EXCLUDING';
  const requireOverwriting = (feature: Feature, what: string): void => {
    if (strategy(feature) === 'INCLUDING')
      throw invalid(`the table after LIKE already has ${what}; add (EXCLUDING ${feature})`);
  };
  /** The definition from which a part that a table has at most once is taken. */
  const ownerOf = (feature: Feature, what: string, has: (definition: TableDefinition) => boolean): TableDefinition => {
    if (has(own) && has(base)) requireOverwriting(feature, what);
    return has(own) || !inherits(feature) ? own : base;
  };

  const columns: Column[] = base.columns.filter((column) => inherits(COLUMN_FEATURES[column.kind]));
  const inherited = [...columns];
  for (const column of own.columns) {
    const position = inherited.findIndex(({ name, kind }) => name === column.name && kind === column.kind);
    const feature = COLUMN_FEATURES[column.kind];
    if (position >= 0 && feature) requireOverwriting(feature, `the column '${column.name}'`);
    columns[position >= 0 && feature ? position : columns.length] = column;
  }
  const repeated = Object.keys(own.options).find((key) => Object.hasOwn(base.options, key));
  if (repeated !== undefined) requireOverwriting('OPTIONS', `the option '${repeated}'`);
  const { primaryKey, constraintName } = ownerOf(
    'CONSTRAINTS',
    'a primary key',
    (table) => table.primaryKey.length > 0,
  );
  return {
    columns,
    primaryKey,
    constraintName,
    partitionKeys: ownerOf('PARTITIONS', 'partitions', (table) => table.partitionKeys.length > 0).partitionKeys,
    watermark: ownerOf('WATERMARKS', 'a watermark', (table) => table.watermark !== undefined).watermark,
    comment: own.comment,
    options: { ...(inherits('OPTIONS') && base.options), ...own.options },
  };
}
