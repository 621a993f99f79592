import { splitPattern } from '../../expr/date-pattern.ts';
import type { TableSchema } from '../../format/schema.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { changelogOptions, deletionVectorOptions, usesLookup } from '../compact/options.ts';
import { partitionTimeOptions, readsWholeDate, timeReader } from '../history/partition-time.ts';
import { MAIN_BRANCH } from '../log/paths.ts';
import { mergeOptions } from '../merge/options.ts';
import { bucketOptions, type Table } from '../table.ts';

const { boolean, names, text } = optionTypes;

export const chainOptions = {
  enabled: option(boolean, {
    key: 'chain-table.enabled',
    default: 'false',
    description: 'A partition is read as the last full one, merged with the changes since.',
  }),
  snapshotBranch: option(text, {
    key: 'scan.fallback-snapshot-branch',
    description: "The branch with a chain table's full partitions.",
  }),
  deltaBranch: option(text, {
    key: 'scan.fallback-delta-branch',
    description: "The branch with each period's changes.",
  }),
  chainKeys: option(names, {
    key: 'chain-table.chain-partition-keys',
    description: 'The last partition columns, which tell the time; by default all. Those before them form groups.',
  }),
  mergesFirstRead: option(boolean, {
    key: 'chain-table.streaming.merge-snapshot',
    default: 'false',
    description: 'A stream starts with the merged rows of each group, not with those of each partition.',
  }),
};

export interface ChainBranches {
  readonly snapshot: string;
  readonly delta: string;
}

/** Undefined unless the options make a chain. */
export function chainBranchesOf(options: Options): ChainBranches | undefined {
  if (!chainOptions.enabled.read(options)) return undefined;
  const [snapshot, delta] = [chainOptions.snapshotBranch.read(options), chainOptions.deltaBranch.read(options)];
  return snapshot && delta ? { snapshot, delta } : undefined;
}

/** The `whole` reads through the other two, which are themselves read as plain tables. */
export function chainRoleOf({ options, branch }: Table): keyof ChainBranches | 'whole' | undefined {
  const branches = chainBranchesOf(options);
  if (!branches) return undefined;
  return branch === branches.snapshot ? 'snapshot' : branch === branches.delta ? 'delta' : 'whole';
}

export const isChained = (table: Table): boolean => chainRoleOf(table) === 'whole';

/** A deletion must outlast compaction, as the row that it deletes may lie in an earlier partition. */
export const keepsRetractions = (options: Options): boolean => chainOptions.enabled.read(options);

/** For what would see only the table's own files, which are usually none. */
export function requireUnchained(table: Table, what: string): void {
  if (!isChained(table)) return;
  const { snapshot, delta } = chainBranchesOf(table.options)!;
  throw invalid(
    `${what} cannot be used on the chain table ${table.name}; use it on $branch_${delta} or $branch_${snapshot}`,
  );
}

/** Refuses a definition that cannot form a chain. */
export function validateChain(schema: TableSchema): void {
  if (!chainOptions.enabled.read(schema.options)) return;
  requireChainable(schema);
  if (!bucketOptions.bucketKey.isSet(schema.options)) throw invalid("a chain table needs a 'bucket-key'");
}

/** What reading a chain relies on, whoever made the table. */
export function requireChainable(schema: TableSchema): void {
  const problem = layoutProblem(schema) ?? mergeProblem(schema.options) ?? timeProblem(schema);
  if (problem) throw invalid(`a chain table ${problem}`);
}

function layoutProblem({ options, primaryKeys, partitionKeys }: TableSchema): string | undefined {
  if (primaryKeys.length === 0) return 'needs a primary key';
  if (partitionKeys.length === 0) return 'needs partitions: add PARTITIONED BY';
  if (bucketOptions.bucket.read(options) <= 0) return "needs fixed buckets: set 'bucket' to 1 or more";
  const { snapshot, delta } = chainBranchesOf(options) ?? {};
  if (snapshot && (snapshot === delta || [snapshot, delta].includes(MAIN_BRANCH))) {
    const keys = `'${chainOptions.snapshotBranch.key}' and '${chainOptions.deltaBranch.key}'`;
    return `needs two branches besides ${MAIN_BRANCH}, but ${keys} name '${snapshot}' and '${delta}'`;
  }
  return undefined;
}

function mergeProblem(options: Options): string | undefined {
  const engine = mergeOptions.engine.read(options);
  const producer = changelogOptions.producer.read(options);
  if (engine === 'first-row' || engine === 'aggregation')
    return `cannot have 'merge-engine' = '${engine}'; use 'deduplicate' or 'partial-update'`;
  if (mergeOptions.sequenceFields.read(options).length === 0) return `needs a '${mergeOptions.sequenceFields.key}'`;
  if (producer !== 'none' && producer !== 'input')
    return `cannot have 'changelog-producer' = '${producer}'; use 'none' or 'input'`;
  if (engine === 'deduplicate' || !usesLookup(options)) return undefined;
  const key = deletionVectorOptions.enabled.read(options) ? deletionVectorOptions.enabled.key : 'force-lookup';
  return `can have '${key}' only with 'merge-engine' = 'deduplicate', not '${engine}'`;
}

function timeProblem({ options, partitionKeys }: TableSchema): string | undefined {
  const keys = chainOptions.chainKeys.read(options) ?? partitionKeys;
  if (keys.length === 0 || partitionKeys.slice(-keys.length).join() !== keys.join())
    return `needs the last of its partition columns (${partitionKeys.join(', ')}) as '${chainOptions.chainKeys.key}', not '${keys.join()}'`;
  const [pattern, formatter] = [partitionTimeOptions.pattern, partitionTimeOptions.formatter].map((each) =>
    each.read(options),
  );
  const [patternKey, formatterKey] = [partitionTimeOptions.pattern.key, partitionTimeOptions.formatter.key];
  if (!pattern) return `needs a '${patternKey}', such as '$${keys[0]}'`;
  if (!formatter) return `needs a '${formatterKey}', such as 'yyyyMMdd'`;
  const letters = splitPattern(formatter, 'modern').flatMap((part) => (part.kind === 'field' ? part.letter : []));
  const stray = letters.find((letter) => !'yuMLdDHkms'.includes(letter));
  if (stray && 'SnNA'.includes(stray))
    return `cannot have partitions finer than a second, as '${formatterKey}' = '${formatter}' has`;
  if (stray) return `can have only the fields y u M L d D H k m s in its '${formatterKey}', not '${stray}'`;
  if (!readsWholeDate(formatter)) return `needs a full date in its '${formatterKey}', which '${formatter}' lacks`;
  if (options['partition.expiration-strategy']?.toLowerCase() === 'update-time')
    return "expires partitions by their values; drop 'partition.expiration-strategy'";
  timeReader(options, keys);
  const unused = keys.find((key) => !pattern.includes(`$${key}`));
  return (
    unused &&
    `needs '$${unused}' in its '${patternKey}'; if that column forms groups, leave it out of '${chainOptions.chainKeys.key}'`
  );
}
