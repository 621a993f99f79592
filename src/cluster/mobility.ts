// Whether a streaming job can change places, given that neither side can read the other's state.
import type { CompiledStream } from '../sql/compile-stream.ts';
import type { Plan } from '../sql/plan/plan.ts';
import { columnsIn, operatorsOf, scalarsOf, subqueriesOf, varies } from '../sql/plan/traverse.ts';
import { changeOptions } from '../table/changes/options.ts';
import { consumerOptions } from '../table/history/consumers.ts';
import { mergeOptions } from '../table/merge/options.ts';
import type { Table } from '../table/table.ts';
import { isTimestamp } from '../types/data-type.ts';
import { onlyReplaces } from './tables.ts';
import type { ClusterTable, FollowedTable } from './translation.ts';

/**
 * - `continue`: the job has no state, and reads on at the next snapshot.
 * - `rebuild`: it reads each source's rows as of the last snapshot that it has taken. That gives it its state, and writes
 *   the rows that its sinks hold already over themselves.
 */
export type Mobility = 'continue' | 'rebuild' | { readonly obstacle: string };

export interface JobShape {
  readonly compiled: CompiledStream;
  readonly followed: readonly FollowedTable[];
  readonly sinks: readonly ClusterTable[];
}

export function mobilityOf({ compiled, followed, sinks }: JobShape): Mobility {
  const foreign = followed.find(({ table, named }) => !table || named.source.stream?.bounded);
  if (foreign) return { obstacle: `its position in ${foreign.named.path.join('.')} cannot be handed over` };
  const operators = compiled.plans.flatMap((plan) => operatorsOf(plan));
  const tables = followed.map(({ table }) => table!);
  const readsOnce = compiled.feeds.some(({ source }) => !source.stream);
  if (!readsOnce && isStateless(compiled) && tables.every(({ primaryKey }) => primaryKey.length === 0))
    return 'continue';
  const hasEventTime = operators.some(({ kind }) => kind === 'watermark');
  const cause =
    sinks.map(sinkObstacle).find(Boolean) ??
    followed.map(sourceObstacle).find(Boolean) ??
    (operators.flatMap(scalarsOf).some(varies) ? 'it uses the time or chance' : undefined) ??
    operators.map((plan) => operatorObstacle(plan, hasEventTime)).find(Boolean) ??
    (readsOnce ? 'it has read a source that ends' : compiled.ttlMillis === undefined ? undefined : 'its state expires');
  return cause ? { obstacle: `its state cannot be rebuilt, as ${cause}` } : 'rebuild';
}

export const isStateless = ({ plans }: CompiledStream): boolean =>
  plans.flatMap((plan) => operatorsOf(plan)).every(keepsNothing);

function keepsNothing(plan: Plan): boolean {
  if (subqueriesOf(plan).length > 0) return false;
  if (plan.kind === 'join') return plan.lookup === true;
  if (plan.kind === 'setOperation') return plan.operator === 'UNION' && plan.all;
  return ['scan', 'filter', 'project', 'unnest', 'watermark'].includes(plan.kind);
}

function sinkObstacle({ path, paimon }: ClusterTable): string | undefined {
  const name = path.join('.');
  if (!paimon) return `${name} would get its rows again`;
  if (paimon.table.primaryKey.length === 0) return `${name} has no primary key, and would hold its rows twice`;
  return takesRepeats(paimon.table) ? undefined : `${name} does not simply replace a key's row`;
}

const takesRepeats = (table: Table): boolean => onlyReplaces(table) && !mergeOptions.ignoreDelete.read(table.options);

function sourceObstacle({ named, table }: FollowedTable): string | undefined {
  const { name, options, primaryKey } = table!;
  if (named.source.stream!.startsAmid || consumerOptions.id.isSet(options))
    return `it has not read ${name} from its start`;
  const overwrites = primaryKey.length === 0 ? changeOptions.readAppendOverwrites : changeOptions.readOverwrites;
  return overwrites.isSet(options) ? `'${overwrites.key}' lets ${name} differ from what it has read` : undefined;
}

function operatorObstacle(plan: Plan, hasEventTime: boolean): string | undefined {
  if (plan.kind === 'join' && plan.lookup) return 'a lookup join would now find other rows';
  const goesByTime =
    /^(join|over)$/.test(plan.kind) &&
    scalarsOf(plan)
      .flatMap(columnsIn)
      .some(({ type }) => isTimestamp(type));
  if (plan.kind === 'timeWindow' || (plan.kind === 'join' && plan.temporal) || (hasEventTime && goesByTime))
    return 'other rows would be late';
  const calls = plan.kind === 'aggregate' || plan.kind === 'over' ? plan.calls : [];
  const ordered = calls.find(({ name }) => /^((FIRST|LAST)_VALUE|LISTAGG|(JSON_)?ARRAY_?AGG)$/.test(name));
  return ordered && `${ordered.name} depends on the order in which rows came`;
}
