import { invalid } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';

export const BEHAVIORS = ['IGNORE', 'LENIENT', 'TRY_EVOLVE', 'EVOLVE', 'EXCEPTION'] as const;

const CHANGES = [
  'add.column',
  'alter.column.type',
  'alter.table.comment',
  'create.table',
  'drop.column',
  'drop.table',
  'rename.column',
  'truncate.table',
] as const;

export type ChangeKind = (typeof CHANGES)[number];

/** What becomes of the source's schema changes. */
export interface SchemaPolicy {
  readonly behavior: (typeof BEHAVIORS)[number];
  /** The others are ignored, whatever the behaviour. */
  readonly included: ReadonlySet<ChangeKind>;
  /** A type may only widen within its family, and any other change stops the job. */
  readonly onlyWidens?: boolean;
}

const FAMILIES = ['all', 'add', 'alter', 'create', 'drop', 'rename', 'truncate', 'table', 'column'];

/** The changes that a tag stands for: one by its name, or a family such as `drop` or `column`. */
export function changesTagged(tag: string): ChangeKind[] {
  const name = tag.toLowerCase();
  const inFamily = (kind: ChangeKind): boolean => name === 'all' || kind.split('.').includes(name);
  const kinds = CHANGES.filter((kind) => kind === name || (FAMILIES.includes(name) && inFamily(kind)));
  if (kinds.length > 0) return kinds;
  const remedy = didYouMean(tag, [...CHANGES, ...FAMILIES]) || `; use one of ${CHANGES.join(', ')}`;
  throw invalid(`'${tag}' is no kind of schema change${remedy}`);
}

/** As in Flink CDC, LENIENT leaves out truncating and dropping tables unless there is a list of exclusions. */
export function schemaPolicy(
  behavior: SchemaPolicy['behavior'],
  include: readonly ChangeKind[] = [],
  exclude: readonly ChangeKind[] = behavior === 'LENIENT' ? ['truncate.table', 'drop.table'] : [],
): SchemaPolicy {
  const wanted = behavior === 'IGNORE' ? [] : include.length > 0 ? include : CHANGES;
  return {
    behavior,
    included: new Set(['create.table' as const, ...wanted].filter((kind) => !exclude.includes(kind))),
  };
}
