import type { Work } from '../../engine/work.ts';
import { ALWAYS, type Predicate } from '../../expr/predicate.ts';
import { invalid } from '../../types/errors.ts';
import { partitionSatisfies } from '../log/partition.ts';
import { allFields } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { writeOptions } from '../write/options.ts';
import { writeTable } from '../write/write.ts';
import { openChain } from './chain.ts';
import { linksOf } from './links.ts';
import { chainOptions, isChained } from './options.ts';
import { readGroups, scanLinks } from './scan.ts';
import { oneOf } from './upkeep.ts';

/**
 * Stores the merged rows of the matching delta partitions in the snapshot branch, in one commit. Those that it has already
 * are left, or under `overwrite` are merged anew. Returns how many it stored.
 */
export async function compactChain(
  work: Work,
  table: Table,
  partitions: Predicate,
  overwrite: boolean,
): Promise<number> {
  if (!isChained(table)) {
    const { enabled, snapshotBranch, deltaBranch } = chainOptions;
    throw invalid(
      `${table.name} is no chain table, which has '${enabled.key}', '${snapshotBranch.key}' and '${deltaBranch.key}' and is neither of those branches`,
    );
  }
  const chain = await openChain(table);
  const links = (await readGroups(work, chain, partitions)).flatMap((group) => {
    const deltas = group.filter(
      ({ side, partition }) => side === 'delta' && partitionSatisfies(table, partition, partitions),
    );
    const wanted = new Set(deltas.map(({ partition }) => partition.key));
    const sources = group.filter(
      ({ side, partition }) => !(overwrite && side === 'snapshot' && wanted.has(partition.key)),
    );
    return linksOf(chain, sources, ({ key }) => wanted.has(key)).filter(({ parts }) => parts.at(-1)!.side === 'delta');
  });
  if (links.length === 0) return 0;
  const rows = await scanLinks(work, chain, links, { columns: allFields(table), filter: ALWAYS });
  const partition = oneOf(
    table,
    links.map((link) => link.partition),
  );
  const target = chain.snapshot.withOptions({ [writeOptions.dynamicOverwrite.key]: 'false' });
  await writeTable(work, target, rows, { overwrite: true, partition });
  return links.length;
}
