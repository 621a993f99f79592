import { requireSafeName } from '../../storage/names.ts';
import { deleteConsumer, readConsumers, saveConsumer } from '../../table/history/consumers.ts';
import { number, optional, pattern, required, TABLE, text } from './parameters.ts';
import { type Procedure, procedure } from './procedure.ts';

export const consumerProcedures: readonly Procedure[] = [
  procedure({
    name: 'reset_consumer',
    description: "Sets or removes a consumer's position. Snapshots from that position on do not expire.",
    parameters: {
      table: TABLE,
      consumer_id: required(text, "The consumer's name."),
      next_snapshot_id: optional(number, 'The snapshot that it reads next. Without one the consumer is removed.'),
    },
    async run({ table, consumer_id, next_snapshot_id }) {
      requireSafeName(consumer_id, 'consumer');
      if (next_snapshot_id === undefined) await deleteConsumer(table, consumer_id);
      else await saveConsumer(table, consumer_id, (await table.snapshots.get(next_snapshot_id)).id);
    },
  }),
  procedure({
    name: 'clear_consumers',
    description: 'Removes consumers by the pattern of their names.',
    parameters: {
      table: TABLE,
      including_consumers: optional(pattern, 'A regular expression for those to remove; by default all.'),
      excluding_consumers: optional(pattern, 'A regular expression for those to keep.'),
    },
    async run({ table, including_consumers, excluding_consumers }) {
      for (const { id } of await readConsumers(table)) {
        if ((including_consumers?.test(id) ?? true) && !excluding_consumers?.test(id)) await deleteConsumer(table, id);
      }
    },
  }),
];
