import type { Sink } from '../sql/ports.ts';
import { types } from '../types/data-type.ts';
import type { Connector } from './connector.ts';
import { takingStreams } from './immediate-sink.ts';
import { checkOptions, withoutEffect } from './known-options.ts';

export const blackhole: Connector = {
  sink(table) {
    checkOptions(table, [withoutEffect('sink.parallelism')]);
    const sink: Sink = {
      fields: table.fields,
      async write(work, rows) {
        // Every value is computed, so that the statement costs, and fails, as it would with a real sink.
        const [counts] = await work.rows(`SELECT count(*), max(hash(COLUMNS(*))) FROM (${rows.sql})`, [types.bigint]);
        return Number(counts![0]);
      },
    };
    return takingStreams(sink, table.primaryKey.length > 0 ? 'upserts' : 'changelog');
  },
};
