import type { TableSchema } from '../../format/schema.ts';
import { type Field, isNested } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Table } from '../table.ts';
import { POSITION_BITS } from './curves.ts';

export const STRATEGIES = ['order', 'zorder', 'hilbert'] as const;
export type Strategy = (typeof STRATEGIES)[number];

export const clusteringOptions = {
  columns: option(optionTypes.names, {
    key: 'clustering.columns',
    aliases: ['sink.clustering.by-columns'],
    default: '',
    description:
      'Batch writes to an append table without buckets [cluster](../store/clustering.md) their rows by these.',
  }),
  strategy: option(optionTypes.choice('auto', ...STRATEGIES), {
    key: 'clustering.strategy',
    aliases: ['sink.clustering.strategy'],
    default: 'auto',
    description: '`auto` is `order` for one column, `zorder` for up to four, and `hilbert` for more.',
  }),
};

export interface Clustering {
  readonly strategy: Strategy;
  /** Positions in the table's fields. */
  readonly columns: readonly number[];
}

/** `source` says in errors where the names come from. */
export function clusteringBy(
  fields: readonly Field[],
  names: readonly string[],
  strategy: Strategy | 'auto',
  source: string,
): Clustering {
  const known = fields.map((field) => field.name);
  const columns = [...new Set(names)].map((name) => {
    const position = known.indexOf(name);
    if (position < 0) {
      const remedy = didYouMean(name, known) || '; take the name out of it';
      throw invalid(`${source} names '${name}', which is no stored column${remedy}`);
    }
    const { type } = fields[position]!;
    if (isNested(type) || type.kind === 'VARIANT')
      throw invalid(`${source} cannot hold '${name}', as ${type.kind} has no order`);
    return position;
  });
  const chosen = strategy !== 'auto' ? strategy : columns.length < 5 ? 'zorder' : 'hilbert';
  if (chosen !== 'order' && columns.length > POSITION_BITS) {
    throw invalid(`${source} names ${columns.length} columns, but a curve takes at most ${POSITION_BITS}`);
  }
  // Along one column either curve is its plain order.
  return { strategy: columns.length === 1 ? 'order' : chosen, columns };
}

/** How the table's options cluster its rows. As in Java, they mean nothing to a table with a key or buckets. */
export function clusteringOf(table: Table): Clustering | undefined {
  return table.bucketMode === 'unaware' ? declaredClustering(table) : undefined;
}

export function validateClustering(schema: TableSchema): void {
  declaredClustering(schema);
}

function declaredClustering({ fields, options }: Pick<Table, 'fields' | 'options'>): Clustering | undefined {
  const { columns, strategy } = clusteringOptions;
  const names = columns.read(options);
  if (names.length === 0) return undefined;
  const key = [columns.key, ...columns.aliases!].find((name) => Object.hasOwn(options, name));
  return clusteringBy(fields, names, strategy.read(options), `the option '${key}'`);
}
