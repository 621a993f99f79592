import { option, optionTypes } from '../../types/options.ts';

const { boolean, choice, integer, names, text } = optionTypes;

export const mergeOptions = {
  engine: option(choice('deduplicate', 'partial-update', 'aggregation', 'first-row'), {
    key: 'merge-engine',
    default: 'deduplicate',
    immutable: true,
    description: 'How the rows written to one primary key combine.',
  }),
  sequenceFields: option(names, {
    key: 'sequence.field',
    default: '',
    description: 'Columns that order the rows of a key, ahead of their order of arrival. NULL comes first.',
  }),
  sequenceOrder: option(choice('ascending', 'descending'), {
    key: 'sequence.field.sort-order',
    default: 'ascending',
    description: 'With descending, the row with the lowest sequence counts as the latest.',
  }),
  rowKindField: option(text, {
    key: 'rowkind.field',
    immutable: true,
    description: 'A string column that holds the kind of each row: +I, -U, +U or -D.',
  }),
  ignoreDelete: option(boolean, {
    key: 'ignore-delete',
    aliases: ['first-row.ignore-delete', 'deduplicate.ignore-delete', 'partial-update.ignore-delete'],
    default: 'false',
    immutable: true,
    description: 'Drop -U and -D rows as they arrive.',
  }),
  ignoreUpdateBefore: option(boolean, {
    key: 'ignore-update-before',
    default: 'false',
    immutable: true,
    description: 'Drop -U rows as they arrive.',
  }),
  deleteStrategy: option(
    choice('NONE', 'IGNORE_DELETE', 'NON_PK_FIELD_TO_NULL', 'DELETE_ROW_ON_PK', 'CHANGELOG_STANDARD'),
    {
      key: 'sink.delete-strategy',
      default: 'NONE',
      description: 'States what the other options do with -U and -D rows. A write fails if they do something else.',
    },
  ),
  sequenceGroup: option(names, {
    key: 'fields.<field>.sequence-group',
    description:
      'Partial update: the columns that a row changes only if this column, or list of columns, is not lower.',
  }),
  partialRemovesOnDelete: option(boolean, {
    key: 'partial-update.remove-record-on-delete',
    default: 'false',
    immutable: true,
    description: 'Partial update: -D removes the whole row, and -U is ignored.',
  }),
  removingSequences: option(names, {
    key: 'partial-update.remove-record-on-sequence-group',
    default: '',
    immutable: true,
    description: 'Partial update: a -D that is recent enough in one of these sequence columns removes the whole row.',
  }),
  aggregationRemovesOnDelete: option(boolean, {
    key: 'aggregation.remove-record-on-delete',
    default: 'false',
    immutable: true,
    description: 'Aggregation: -D removes the whole row instead of retracting its values.',
  }),
  aggregateFunction: option(text, {
    key: 'fields.<field>.aggregate-function',
    description: "The function that combines the column's values.",
  }),
  defaultAggregateFunction: option(text, {
    key: 'fields.default-aggregate-function',
    description: 'The function of columns that name none. Without it they keep their last value that is not NULL.',
  }),
  ignoreRetract: option(boolean, {
    key: 'fields.<field>.ignore-retract',
    default: 'false',
    description: "The column's aggregate function takes no notice of -U and -D rows.",
  }),
  delimiter: option(text, {
    key: 'fields.<field>.list-agg-delimiter',
    default: ',',
    description: 'What listagg puts between values.',
  }),
  distinct: option(boolean, {
    key: 'fields.<field>.distinct',
    default: 'false',
    description: 'Whether collect keeps each element once.',
  }),
  nestedKey: option(names, {
    key: 'fields.<field>.nested-key',
    default: '',
    description: 'The fields by which nested_update replaces rows. Without them it appends.',
  }),
  countLimit: option(integer(1), {
    key: 'fields.<field>.count-limit',
    description: 'The number of rows at which nested_update takes no more.',
  }),
};
