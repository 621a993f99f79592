import { allOf } from '../expr/predicate.ts';
import type { Source } from '../sql/ports.ts';
import { ChainDimension, scanLatest } from '../table/chain/dimension.ts';
import { chainOptions, isChained } from '../table/chain/options.ts';
import { canProbe, newestPartitions, TableDimension } from '../table/changes/dimension.ts';
import { snapshotToRead } from '../table/history/travel.ts';
import type { Table } from '../table/table.ts';
import { chosenPartitions, newestChosen, tableSource } from './table-source.ts';

function chainDimension(table: Table): Source {
  return {
    ...tableSource(table),
    scan: (work, request) => scanLatest(work, table, request),
    lookup: {
      // Each group has its own row for a key.
      primaryKey: chainOptions.chainKeys.isSet(table.options) ? table.primaryKey : table.trimmedKey,
      bucketKey: table.bucketKey,
      open: (lifetime, request) => new ChainDimension(lifetime, table, request),
    },
  };
}

/** A Paimon table on the right of a lookup join. */
export function dimensionSource(table: Table): Source {
  if (isChained(table)) return chainDimension(table);
  const newest = newestChosen(table);
  const source = tableSource(table);
  const lookup: Source['lookup'] = {
    primaryKey: table.primaryKey,
    bucketKey: table.bucketMode === 'fixed' ? table.bucketKey : undefined,
    open: (lifetime, request) =>
      new TableDimension(lifetime, table, {
        ...request,
        filter: allOf([request.filter, chosenPartitions(table)]),
        newest,
      }),
  };
  return {
    ...source,
    lookup: canProbe(table) ? lookup : undefined,
    async scan(work, request) {
      if (newest === undefined) return source.scan(work, request);
      const { partitions } = await newestPartitions(table, (await snapshotToRead(table)).snapshot, newest);
      return source.scan(work, { ...request, filter: allOf([request.filter, partitions]) });
    },
  };
}
