import { emptyRelation } from '../engine/sql-text.ts';
import type { Sink, SinkStream } from '../sql/ports.ts';
import { changelogOptions } from '../table/compact/options.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { requireSupport } from '../table/options/support.ts';
import type { Table } from '../table/table.ts';
import { admit } from '../table/write/admit.ts';
import { writeTable } from '../table/write/write.ts';

export function paimonSink(table: Table): Sink {
  return {
    fields: table.fields,
    write: (work, rows, request) => writeTable(work, table, rows, request),
    get stream() {
      return sinkStream(table);
    },
  };
}

function sinkStream(table: Table): SinkStream {
  const { fields, options, primaryKey } = table;
  // What a first write would refuse, such as a wrong `sink.delete-strategy`, is refused before the job starts.
  requireSupport(table, 'write');
  admit(table, emptyRelation(fields.map(({ type }) => type)));
  const needsOldRows =
    mergeOptions.engine.read(options) === 'aggregation' ||
    fields.some(({ name }) => mergeOptions.aggregateFunction.isSet(options, name)) ||
    mergeOptions.defaultAggregateFunction.isSet(options) ||
    changelogOptions.producer.read(options) === 'input';
  const merges = mergeOptions.engine.read(options) !== 'deduplicate';
  const withoutKey = mergeOptions.ignoreDelete.read(options) ? 'changelog' : 'inserts';
  return {
    accepts: primaryKey.length === 0 ? withoutKey : needsOldRows ? 'changelog' : 'upserts',
    merges,
    wholeDeletes: merges || mergeOptions.sequenceFields.isSet(options) || table.bucketMode === 'cross-partition',
    open: async () => (await import('../jobs/table-sink.ts')).tableSink(table),
  };
}
