// The keys of a pipeline's YAML, by Flink CDC's names. Those of a MySQL or Kafka source are declared by its connector.
import { withoutEffect } from '../../connectors/known-options.ts';
import { definitionOptions } from '../../table/schema/options.ts';
import { option, optionTypes } from '../../types/options.ts';
import { BEHAVIORS } from '../schema/policy.ts';

const { boolean, choice, duration, names, text } = optionTypes;

export const pipelineOptions = {
  name: option(text, {
    key: 'name',
    description: "The name under which the job keeps its checkpoint; by default its file's.",
  }),
  behavior: option(choice(...BEHAVIORS), {
    key: 'schema.change.behavior',
    default: 'LENIENT',
    description: "What becomes of the source's schema changes.",
  }),
  routeMode: option(choice('ALL_MATCH', 'FIRST_MATCH'), {
    key: 'route-mode',
    default: 'ALL_MATCH',
    description: 'Whether a table takes every route that matches it, or only the first.',
  }),
  timeZone: option(text, {
    key: 'local-time-zone',
    default: 'systemDefault',
    description: 'The time zone of transforms.',
  }),
  mode: option(choice('STREAMING', 'BATCH'), {
    key: 'execution.runtime-mode',
    default: 'STREAMING',
    description: 'BATCH is the same as `--once`.',
  }),
  interval: option(duration, {
    key: 'execution.checkpointing.interval',
    description: 'The least time between commits; by default 500 ms, or more if many tables change at once.',
  }),
  ...withoutEffect(
    'description',
    'operator.uid.prefix',
    'parallelism',
    'schema-operator.rpc-timeout',
    'schema.operator.uid',
    'sink.partitioning.strategy',
    'transform.decimal.precision.mode',
  ),
};

export const sourceOptions = {
  type: option(text, { key: 'type', description: '`mysql` or `kafka`.' }),
  tables: option(text, {
    key: 'tables',
    description: 'Patterns for the tables to capture, separated by commas. Without it, Kafka gives all.',
  }),
  savedCatalog: option(text, {
    key: 'using.built-in-catalog',
    description: 'A saved catalog of that type whose options are taken, unless they are given here.',
  }),
  excluded: option(text, { key: 'tables.exclude', description: 'Patterns for tables to leave out.' }),
  schemaChanges: option(boolean, {
    key: 'schema-change.enabled',
    default: 'true',
    description: 'False is the same as the behaviour IGNORE.',
  }),
  ...withoutEffect('name'),
};

export const sinkOptions = {
  type: option(text, { key: 'type', description: '`paimon`.' }),
  catalog: option(text, {
    key: 'catalog.properties.<option>',
    description: "An option of the catalog. Without a `warehouse`, it is the connection's.",
  }),
  savedCatalog: option(text, {
    key: 'using.built-in-catalog',
    description: 'A saved catalog whose options are taken, unless they are given here.',
  }),
  table: option(text, { key: 'table.properties.<option>', description: 'An option for each table that is created.' }),
  partitionKeys: option(text, {
    key: 'partition.key',
    description: 'The partition columns of sink tables, as in `db.t1:a,b;db.t2:c`.',
  }),
  crossPartition: option(text, {
    key: 'sink.cross-partition-upsert.tables',
    description: 'Sink tables, separated by semicolons, in which a key may move between partitions.',
  }),
  checksExisting: definitionOptions.checksExisting,
  commitUser: option(text, {
    key: 'commit.user',
    description: "The `commit_user` of snapshots; by default the job's id.",
  }),
  commitUserPrefix: option(text, { key: 'commit.user-prefix', description: "What stands before the job's id there." }),
  included: option(text, {
    key: 'include.schema.changes',
    description: 'A list of the schema changes to apply; by default all.',
  }),
  excluded: option(text, {
    key: 'exclude.schema.changes',
    description: 'A list of those not to apply; under LENIENT, by default `truncate.table` and `drop.table`.',
  }),
  ...withoutEffect('name', 'sink.commit.parallelism'),
};

export const routeOptions = {
  source: option(text, { key: 'source-table', description: 'Patterns for the tables that take this route.' }),
  sink: option(text, {
    key: 'sink-table',
    description: 'As `database.table`. `$1`, `$2`, … stand for the groups of the pattern.',
  }),
  symbol: option(text, {
    key: 'replace-symbol',
    description: "The text in `sink-table` that stands for the table's name.",
  }),
  ...withoutEffect('description'),
};

export const transformOptions = {
  source: option(text, {
    key: 'source-table',
    description: 'Patterns for tables. Each takes the first rule that matches it.',
  }),
  projection: option(text, { key: 'projection', description: 'The columns, as after SELECT. `\\*` is all of them.' }),
  filter: option(text, { key: 'filter', description: 'The rows to keep, as after WHERE.' }),
  primaryKey: option(names, { key: 'primary-keys', description: "The sink's primary key; by default the source's." }),
  partitionKeys: option(names, { key: 'partition-keys', default: '', description: "The sink's partition columns." }),
  tableOptions: option(text, {
    key: 'table-options',
    default: '',
    description: 'Options of the sink, as `key=value,key=value`.',
  }),
  delimiter: option(text, {
    key: 'table-options.delimiter',
    default: ',',
    description: 'What separates those options.',
  }),
  converter: option(choice('SOFT_DELETE'), {
    key: 'converter-after-transform',
    description: 'SOFT_DELETE writes a deleted row once more, instead of deleting it.',
  }),
  ...withoutEffect('description'),
};
