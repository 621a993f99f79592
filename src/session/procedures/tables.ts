import { dropPartitions } from '../../table/write/modify.ts';
import { pairs, repeated, required, TABLE, tableName, text } from './parameters.ts';
import { describedPartitions } from './partitions.ts';
import { type Procedure, procedure } from './procedure.ts';

export const tableProcedures: readonly Procedure[] = [
  procedure({
    name: 'drop_partition',
    description: 'Drops partitions, as `ALTER TABLE … DROP PARTITION` does.',
    parameters: { table: TABLE, partitions: repeated(pairs, "One argument for each, as in `'day=mon,shop=1'`.") },
    async run({ table, partitions }, { work }) {
      await dropPartitions(work, table, describedPartitions(table, partitions));
    },
  }),
  procedure({
    name: 'alter_column_default_value',
    description: 'Sets the value that a column takes in place of NULL.',
    parameters: {
      table: required(tableName, TABLE.description),
      column: required(text, "The column's name."),
      default_value: required(text, 'The value, as text.'),
    },
    run: ({ table, column, default_value }, context) =>
      context.setColumnDefault(table.database, table.name, column, default_value),
  }),
];
