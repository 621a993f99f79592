import { option, optionTypes } from '../../types/options.ts';

const { boolean, choice, names, text } = optionTypes;

export const definitionOptions = {
  primaryKey: option(names, {
    key: 'primary-key',
    immutable: true,
    description: 'The primary key, where the statement has no place for it, as in CREATE TABLE AS.',
  }),
  partition: option(names, {
    key: 'partition',
    immutable: true,
    description: 'The partition columns, instead of PARTITIONED BY.',
  }),
  writeMode: option(choice('auto', 'change-log', 'append-only'), {
    key: 'write-mode',
    default: 'auto',
    description: 'Asserts that the table has a primary key (`change-log`) or has none (`append-only`).',
  }),
  path: option(text, { key: 'path', description: "The table's folder, for a temporary table." }),
  autoCreate: option(boolean, {
    key: 'auto-create',
    default: 'false',
    description: 'A temporary table creates the table at its `path` if there is none.',
  }),
  branch: option(text, { key: 'branch', description: 'The branch to read or write, as in `t$branch_name`.' }),
  scanPartitions: option(text, {
    key: 'scan.partitions',
    aliases: ['lookup.dynamic-partition'],
    description: 'Reads only these partitions, as in `dt=20240101,hh=06;dt=20240102`.',
  }),
  keepNullable: option(boolean, {
    key: 'alter-column-null-to-not-null.disabled',
    default: 'true',
    description: 'ALTER TABLE refuses to make a column NOT NULL.',
  }),
  onlyWiden: option(boolean, {
    key: 'disable-explicit-type-casting',
    default: 'false',
    description: 'ALTER TABLE refuses changes of type that could lose something.',
  }),
  addBeforePartition: option(boolean, {
    key: 'add-column-before-partition',
    default: 'false',
    description: 'ALTER TABLE puts a new column before the first partition column, unless it names a place.',
  }),
  checksExisting: option(boolean, {
    key: 'sink.existing-table.schema-check.enabled',
    default: 'true',
    description:
      'A pipeline or CTAS that finds the table checks its keys, columns and types. Otherwise rows are fitted to it.',
  }),
  flinkColumns: option(text, {
    key: 'schema.<property>',
    description: 'Computed columns, metadata columns and the watermark, as Flink stores them.',
  }),
};
