// Brings a query's changes into the form that its sink takes.
import type { Field } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { targetName } from '../bind/sink.ts';
import type { Target } from '../context.ts';
import { nameOf, namesOf } from '../emit/scalars.ts';
import { type Column, outputsOf, type Plan } from '../plan/plan.ts';
import type { ChangeMode, SinkStream } from '../ports.ts';
import { hasColumn, kindSql, listOf, netSql, partitionSql, sameKeysSql } from './changes.ts';
import type { Stream } from './operator.ts';
import type { StreamPlanner } from './planner.ts';
import { materialised } from './rank/materialise.ts';
import { stateless } from './rows/stateless.ts';
import { streamSettings } from './settings.ts';

export interface Destination {
  readonly target: Target;
  readonly sink: Omit<SinkStream, 'open'>;
}

export interface Output {
  readonly fields: readonly Field[];
  readonly mode: ChangeMode;
  /** Unless it only inserts, it has kinds. */
  readonly stream: Stream;
  /** One for each field. */
  readonly columns: readonly Column[];
  /** Several of its rows may have one key of the sink, which then gets the latest. */
  readonly sharesKeys: boolean;
}

export function planOutput(
  plan: Plan,
  fields: readonly Field[],
  into: Destination | undefined,
  planner: StreamPlanner,
): Output {
  const columns = outputsOf(plan);
  const { stream, sharesKeys = false } = into
    ? forSink(plan, columns, into, planner)
    : { stream: asChangelog(planner.stream(plan, 'shown')) };
  return { fields, mode: stream.mode, stream, columns, sharesKeys };
}

function forSink(
  plan: Plan,
  columns: readonly Column[],
  { target, sink }: Destination,
  planner: StreamPlanner,
): { readonly stream: Stream; readonly sharesKeys?: boolean } {
  const key = columns.filter((_, i) => target.primaryKey.includes(target.fields[i]!.name));
  const choice = streamSettings.materialise.read(planner.settings);
  if (sink.accepts === 'upserts' && !sink.wholeDeletes && choice !== 'FORCE') {
    const loose = planner.stream(plan, 'upserts');
    const isSameKey = (own: readonly Column[]): boolean => own.length === key.length && isWithin(own, key);
    if (loose.mode === 'upserts' && loose.keys.some(isSameKey)) return { stream: asUpserts(loose, key) };
  }
  const stream = planner.stream(plan);
  if (stream.mode === 'inserts') return { stream };
  if (sink.accepts === 'inserts') {
    const cause = updater(stream).description.split('\n').at(-1);
    throw invalid(
      `${targetName(target)} takes only inserts, but the query updates and deletes its rows, because of ${cause}; write to a table with a primary key`,
    );
  }
  const mayShareKeys = choice === 'FORCE' || (choice === 'AUTO' && !stream.keys.some((own) => isWithin(own, key)));
  const rows = mayShareKeys && key.length > 0 && !sink.merges ? materialised(stream, key) : stream;
  return {
    stream: sink.accepts === 'changelog' ? asChangelog(rows, key) : asUpserts(rows, key),
    sharesKeys: mayShareKeys,
  };
}

const isWithin = (some: readonly Column[], all: readonly Column[]): boolean =>
  some.every((column) => hasColumn(all, column));

/** The first stream on the way from the sources that does not only insert. */
function updater(stream: Stream): Stream {
  const below = stream.inputs.find(({ mode }) => mode !== 'inserts');
  return below ? updater(below) : stream;
}

function asChangelog(stream: Stream, sinkKey?: readonly Column[]): Stream {
  const isInOrder = stream.kinds !== undefined && (!sinkKey?.length || isKeyedBy(stream, sinkKey));
  if (stream.mode === 'inserts' || isInOrder) return stream;
  const key = sinkKey?.length ? sinkKey : stream.keys[0];
  return stateless(stream, { description: 'Pair changes', kinds: 'ordered' }, ({ sql }) => {
    const net = netSql(stream.columns, sql);
    const pairs = key ? `min(weight) OVER each_key < 0 AND max(weight) OVER each_key > 0` : 'false';
    const kind = `CASE WHEN ${pairs} THEN ${bySign('updateAfter', 'updateBefore')} ELSE ${bySign('insert', 'delete')} END`;
    const window = key ? ` WINDOW each_key AS (${partitionSql(key)})` : '';
    const order = listOf(namesOf(key ?? []), 'weight > 0');
    return copiesSql(`SELECT *, ${kind} AS kind FROM (${net})${window} ORDER BY ${order}`);
  });
}

function asUpserts(stream: Stream, key: readonly Column[]): Stream {
  const shape = { description: 'Drop old rows', mode: 'upserts', kinds: 'paired' } as const;
  const isPaired = stream.kinds === 'paired' && stream.keys.some((own) => isWithin(key, own) && isWithin(own, key));
  if (isPaired && stream.mode === 'upserts') return stream;
  return stateless(stream, shape, ({ sql }) => {
    if (isPaired) return `SELECT * FROM (${sql}) WHERE kind <> ${RowKind.updateBefore}`;
    if (stream.mode === 'upserts') {
      const sameKey = key.map((column) => `lead(${nameOf(column)}) OVER () IS NOT DISTINCT FROM ${nameOf(column)}`);
      const replaced = [`kind = ${RowKind.updateBefore}`, 'lead(weight, 1, 0) OVER () > 0', ...sameKey].join(' AND ');
      const kind = `CASE WHEN weight < 0 THEN ${kindSql('delete')} ELSE kind END`;
      return `SELECT * REPLACE (${kind} AS kind) FROM (SELECT *, ${replaced} AS replaced FROM (${sql})) WHERE NOT replaced`;
    }
    const kind = bySign('insert', 'delete');
    const comes = `SELECT * FROM net WHERE weight > 0`;
    const goes = `SELECT * FROM net ANTI JOIN (${comes}) AS other ON ${sameKeysSql(key, 'net', 'other')}`;
    return copiesSql(
      `WITH net AS MATERIALIZED (${netSql(stream.columns, sql)}) SELECT *, ${kind} AS kind FROM (${goes} UNION ALL ${comes})`,
    );
  });
}

const isKeyedBy = (stream: Stream, key: readonly Column[]): boolean => stream.keys.some((own) => isWithin(own, key));

const bySign = (positive: keyof typeof RowKind, negative: keyof typeof RowKind): string =>
  `CASE WHEN weight > 0 THEN ${kindSql(positive)} ELSE ${kindSql(negative)} END`;

const copiesSql = (sql: string): string => `SELECT *, unnest(range(abs(weight))) AS copy FROM (${sql})`;
