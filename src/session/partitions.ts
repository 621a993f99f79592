// SHOW PARTITIONS, ADD PARTITION and DROP PARTITION.
import { anyOf } from '../expr/predicate.ts';
import { partitionText } from '../format/partition-path.ts';
import { compilePartition } from '../sql/compile.ts';
import type { Assignment, PartitionSpec, StatementOf, TableChange } from '../sql/parse/ast.ts';
import { readablePartitions, summarisePartitions } from '../table/history/partition-summary.ts';
import { type Partition, partitionMatches, partitionPredicate } from '../table/log/partition.ts';
import { definitionOf } from '../table/schema/definition.ts';
import type { Table } from '../table/table.ts';
import { dropPartitions } from '../table/write/modify.ts';
import { invalid } from '../types/errors.ts';
import { type Outcome, textColumn } from './outcome.ts';
import { resolvePaimon } from './resolve.ts';
import type { Run } from './run.ts';
import type { FullName } from './session.ts';
import { targetOf } from './writes.ts';

export async function showPartitions(run: Run, statement: StatementOf<'showPartitions'>): Promise<Outcome> {
  const { table, matching } = await partitionsOf(run, run.session.qualify(statement.table), readablePartitions);
  const { partitionKeys } = table.schema;
  const names = (await matching(statement.partition)).map((partition) =>
    partitionKeys.map((name, i) => `${name}=${shownValue(table, partition, i)}`).join('/'),
  );
  return textColumn('partition name', [...new Set(names)].sort());
}

/** A Paimon partition exists while it has rows, so ADD PARTITION has nothing to store. */
export async function changePartitions(
  run: Run,
  name: FullName,
  change: TableChange & { kind: 'addPartitions' | 'dropPartitions' },
): Promise<void> {
  const { table, matching } = await partitionsOf(run, name, async (own) =>
    summarisePartitions(own, await own.snapshots.latest()),
  );
  const named: Partition[][] = [];
  for (const spec of change.partitions) {
    const partitions = await matching(spec);
    const position = spec[0]?.column.at;
    if (change.kind === 'addPartitions' && partitions.length > 0 && !change.ifNotExists) {
      throw invalid(`table ${table.name} already has this partition`, { position });
    }
    if (change.kind === 'dropPartitions' && partitions.length === 0 && !change.ifExists) {
      throw invalid(`table ${table.name} has no such partition; SHOW PARTITIONS lists those it has`, { position });
    }
    named.push(partitions);
  }
  const predicates = named.flat().map((partition) => partitionPredicate(table, partition));
  if (change.kind === 'dropPartitions' && predicates.length > 0)
    await dropPartitions(run.work, table, anyOf(predicates));
}

/** A value in a PARTITION clause is a constant of the column's type, or the text that SHOW PARTITIONS prints. */
async function partitionsOf(
  run: Run,
  name: FullName,
  list: typeof readablePartitions,
): Promise<{ table: Table; matching(spec: PartitionSpec): Promise<Partition[]> }> {
  const { table } = await resolvePaimon(run.session, name, 'have its partitions listed or changed');
  if (table.partitionKey.length === 0) throw invalid(`table ${table.name} is not partitioned`);
  const live = (await list(table)).map(({ partition }) => partition);
  const isShownAs = (partition: Partition, { column, value }: Assignment): boolean => {
    const i = table.schema.partitionKeys.indexOf(column.name);
    return i >= 0 && value.kind === 'literal' && value.value === shownValue(table, partition, i);
  };
  return {
    table,
    async matching(spec) {
      const shown = spec.filter((assignment) => live.some((partition) => isShownAs(partition, assignment)));
      const typed = spec.filter((assignment) => !shown.includes(assignment));
      const filter = await compilePartition(run.work, typed, targetOf(name, definitionOf(table.schema)), run);
      return live.filter(
        (partition) => partitionMatches(table, partition, filter) && shown.every((part) => isShownAs(partition, part)),
      );
    },
  };
}

function shownValue(table: Table, partition: Partition, index: number): string {
  return partitionText(partition.values[index]!, table.fields[table.partitionKey[index]!]!.type, table.options);
}
