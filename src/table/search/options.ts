import { INDEX_KINDS } from '../../format/vector-index/kinds.ts';
import { METRICS, type Metric } from '../../format/vector-index/metric.ts';
import { vectorBuildOptions } from '../../format/vector-index/options.ts';
import type { Field } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import type { Table } from '../table.ts';

const spellings = (prefix: string): string[] =>
  ['refine_factor', 'refine-factor', 'rerank_factor', 'rerank-factor'].map((name) => prefix + name);

export const searchOptions = {
  shardSize: option(optionTypes.integer(1), {
    key: 'global-index.row-count-per-shard',
    default: '100000',
    description: 'The most rows in one file of a [vector index](../query/vector-search.md).',
  }),
  onUpdate: option(optionTypes.choice('THROW_ERROR', 'DROP_PARTITION_INDEX', 'IGNORE'), {
    key: 'global-index.column-update-action',
    description: '`THROW_ERROR` refuses to update an indexed column. Otherwise the shards with those rows are dropped.',
  }),
  usesIndex: option(optionTypes.boolean, {
    key: 'global-index.enabled',
    default: 'true',
    description: 'Without it a search is exact, as it compares every row.',
  }),
  mode: option(optionTypes.choice('fast', 'full', 'detail'), {
    key: 'vector-index.search-mode',
    aliases: ['global-index.search-mode'],
    default: 'full',
    description: '`fast` leaves out the rows that the index does not cover. The others compare each of those rows.',
  }),
  queryMetric: option(optionTypes.choice(...METRICS), {
    key: 'distance.metric',
    description: "The metric of one search. If it is not the index's, the search is exact.",
  }),
  refine: option(optionTypes.integer(1), {
    key: 'ivf.refine_factor',
    aliases: [...spellings('ivf.').slice(1), ...spellings('')],
    description: 'Takes this many times more candidates from the index, and ranks them by their stored vectors.',
  }),
  parallelism: option(optionTypes.integer(1), {
    key: 'search.parallel_number',
    default: '5',
    description: 'The shards that a search reads at once.',
  }),
};

/** A column's own options and the older spelling of the metric, under the names that an index of this type reads. */
function forKind(options: Options, kind: string, { name }: Field): Options {
  const entries = [`${kind}.`, `fields.${name}.`].flatMap((prefix) =>
    Object.entries(options).flatMap(([key, value]) => {
      const rest = key.slice(prefix.length);
      return key.startsWith(prefix) ? [[`${kind}.${rest === 'metric' ? 'distance.metric' : rest}`, value]] : [];
    }),
  );
  return { ...options, ...Object.fromEntries(entries) };
}

/** Those of a call come before the table's. */
export function indexOptions(table: Table, kind: string, field: Field): Options {
  return { ...forKind(table.schema.options, kind, field), ...forKind(table.overrides, kind, field) };
}

/** The one metric that the options give the column, under the name of any index type. */
function metricIn(options: Options, field: Field): Metric | undefined {
  const { metric } = vectorBuildOptions;
  const named = [...INDEX_KINDS.keys()].flatMap((kind) => {
    const own = forKind(options, kind, field);
    return metric.isSet(own, kind) ? [metric.read(own, kind)] : [];
  });
  if (new Set(named).size <= 1) return named[0];
  throw invalid(`the options give '${field.name}' several metrics; choose one with '${searchOptions.queryMetric.key}'`);
}

/** By a hint or a call. */
export function requestedMetric({ overrides }: Table, field: Field): Metric | undefined {
  return searchOptions.queryMetric.read(overrides) ?? metricIn(overrides, field);
}

export function storedMetric({ schema }: Table, field: Field): Metric | undefined {
  return metricIn(schema.options, field) ?? searchOptions.queryMetric.read(schema.options);
}

/** As in Paimon, where nothing names a metric and the column has no index. */
export const PLAIN_METRIC: Metric = 'l2';
