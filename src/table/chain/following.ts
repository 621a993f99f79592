// What streams and lookup joins, which both follow the delta branch, ask of a chain table.
import { columnsOf, type Predicate } from '../../expr/predicate.ts';
import { invalid } from '../../types/errors.ts';
import { consumerOptions } from '../history/consumers.ts';
import { startModeOf, startOptions } from '../history/start-options.ts';
import { mergeOptions } from '../merge/options.ts';
import { definitionOptions } from '../schema/options.ts';
import type { Table } from '../table.ts';
import { type Chain, type ChainState, groupsOf } from './chain.ts';
import { type Link, latestLink } from './links.ts';
import { chainBranchesOf, chainOptions } from './options.ts';

export function requireFollowable(table: Table, reader: 'a stream' | 'a lookup join', filter: Predicate): void {
  const { options } = table;
  const refuse = (what: string, remedy: string): never => {
    throw invalid(`${reader} cannot read the chain table ${table.name} with ${what}; ${remedy}`);
  };
  const readBranch = `drop that, or read $branch_${chainBranchesOf(options)!.delta}`;
  const engine = mergeOptions.engine.read(options);
  if (engine !== 'deduplicate') refuse(`'merge-engine' = '${engine}'`, "only 'deduplicate' can be followed");
  if (consumerOptions.id.isSet(options)) refuse(`a '${consumerOptions.id.key}'`, readBranch);
  if (startModeOf(options) !== 'latest-full') {
    const given = Object.values(startOptions).filter((each) => each.isSet(options));
    refuse(`a start position (${given.map(({ key }) => `'${key}'`).join(', ')})`, readBranch);
  }
  const { scanPartitions } = definitionOptions;
  if (scanPartitions.isSet(options)) refuse(`a partition filter ('${scanPartitions.key}')`, readBranch);
  const filtered = columnsOf(filter).find((position) => table.partitionKey.includes(position));
  if (filtered !== undefined) refuse(`a partition filter (on '${table.fields[filtered]!.name}')`, readBranch);
}

/** What a stream starts with: each group's latest full partition and the deltas after it, merged or one by one. */
export async function firstLinks(table: Table, chain: Chain, state: ChainState): Promise<Link[]> {
  const latest = (await groupsOf(chain, state)).map((group) => latestLink(chain, group));
  if (chainOptions.mergesFirstRead.read(table.options)) return latest;
  return latest.flatMap(({ parts }) => parts.map((part) => ({ partition: part.partition, parts: [part] })));
}
