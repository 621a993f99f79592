// The operators that the engine has no single clause for. Each is a query over `from`.
import { floorModSql } from '../../expr/numbers.ts';
import { RowKind } from '../../types/datum.ts';
import { type Column, outputsOf, type PlanOf } from '../plan/plan.ts';
import { nameOf, namesOf } from './scalars.ts';

/** A query needs a column even where nothing reads one. */
export function selectItems(...items: readonly string[]): string {
  return items.filter((item) => item !== '').join(', ') || '1 AS nothing';
}

const partitioned = (keys: readonly Column[]): string => (keys.length === 0 ? '' : `PARTITION BY ${namesOf(keys)}`);

export function unnestSql(plan: PlanOf<'unnest'>, collection: string, from: string): string {
  const { kind } = plan.collection.type;
  const entries = (each: string): string => `list_transform(map_entries(${collection}), lambda entry: ${each})`;
  const list =
    kind === 'MAP'
      ? entries('{f0: entry.key, f1: entry.value}')
      : kind === 'MULTISET'
        ? `flatten(${entries('repeat([entry.key], entry.value)')})`
        : collection;
  const kept = namesOf(outputsOf(plan.input));
  const element = `unnest(${plan.outer ? 'CASE WHEN len(elements) > 0 THEN elements ELSE [NULL] END' : 'elements'})`;
  const ordinal = plan.ordinal ? `CAST(unnest(range(1, len(elements) + 1)) AS INTEGER) AS ${nameOf(plan.ordinal)}` : '';
  const input = `SELECT ${selectItems(kept, `${list} AS elements`)} FROM ${from}`;
  return `SELECT ${selectItems(kept, `${element} AS ${nameOf(plan.element)}`, ordinal)} FROM (${input})`;
}

export function timeWindowSql(plan: PlanOf<'timeWindow'>, from: string): string {
  const kept = namesOf(outputsOf(plan.input));
  const timed = `SELECT ${kept}, epoch_ms(${nameOf(plan.time)}) AS moment FROM ${from}`;
  const { rows, start, end } = windowBounds(plan.windows, `(SELECT * FROM (${timed}) WHERE moment IS NOT NULL)`);
  return `SELECT ${kept}, epoch_ms(${start}) AS ${nameOf(plan.start)}, epoch_ms(${end}) AS ${nameOf(plan.end)} FROM ${rows}`;
}

/** The column `moment`, rounded down to the windows' grid of this unit. */
export function windowFloorSql({ offset }: { readonly offset: bigint }, unit: bigint): string {
  return `(moment - ${floorModSql(`(moment - (${offset}))`, unit)})`;
}

/** In milliseconds, from the column `moment`. */
function windowBounds(
  windows: PlanOf<'timeWindow'>['windows'],
  rows: string,
): { rows: string; start: string; end: string } {
  const adding = (item: string, input = rows): string => `(SELECT *, ${item} FROM ${input})`;
  if (windows.kind === 'session') {
    const inOrder = `${partitioned(windows.partitionBy)} ORDER BY moment`;
    const opens = `CASE WHEN moment - lag(moment) OVER (${inOrder}) <= ${windows.gap} THEN NULL ELSE moment END AS opens`;
    const session = `PARTITION BY ${selectItems(namesOf(windows.partitionBy), 'opened')}`;
    const opened = adding(`max(opens) OVER (${inOrder}) AS opened`, adding(opens));
    return { rows: opened, start: 'opened', end: `max(moment) OVER (${session}) + ${windows.gap}` };
  }
  const { size, step } = windows;
  const floor = (unit: bigint): string => windowFloorSql(windows, unit);
  if (windows.kind === 'cumulate') {
    const ends = `unnest(range(${floor(step)} + ${step}, ${floor(size)} + ${size + 1n}, ${step})) AS closes`;
    return { rows: adding(ends), start: floor(size), end: 'closes' };
  }
  const starts = size === step ? floor(size) : `unnest(range(${floor(step)}, moment - ${size}, -${step}))`;
  return { rows: adding(`${starts} AS opened`), start: 'opened', end: `opened + ${size}` };
}

/**
 * With a key, its last change decides. Without one, a retraction cancels the latest equal row before it, so a row
 * stays if its balance, summed from the end, is higher than at any later change.
 */
export function settleSql(plan: PlanOf<'settle'>, from: string): string {
  const latestFirst = `${partitioned(plan.identity)} ORDER BY arrival DESC`;
  const adds = `${nameOf(plan.rowKind)} IN (${RowKind.insert}, ${RowKind.updateAfter})`;
  const numbered = `(SELECT *, row_number() OVER () AS arrival FROM ${from})`;
  const balanced = `(SELECT *, sum(CASE WHEN ${adds} THEN 1 ELSE -1 END) OVER (${latestFirst}) AS balance FROM ${numbered})`;
  const survivors = plan.unique
    ? `${numbered} QUALIFY row_number() OVER (${latestFirst}) = 1 AND ${adds}`
    : `${balanced} QUALIFY balance > greatest(0, max(balance) OVER (${latestFirst} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))`;
  return `SELECT ${selectItems(namesOf(outputsOf(plan)))} FROM ${survivors} ORDER BY arrival`;
}

export function changeFilterSql(rowKind: Column, condition: string, from: string): string {
  const kind = nameOf(rowKind);
  const tested = `SELECT *, ${condition} IS TRUE AS passes FROM ${from}`;
  const paired = `SELECT *, ${kind} = ${RowKind.updateBefore} AND NOT lead(passes, 1, false) OVER () AS leaves FROM (${tested})`;
  const newKind = `CASE WHEN leaves THEN CAST(${RowKind.delete} AS TINYINT) ELSE ${kind} END`;
  return `SELECT * EXCLUDE (passes, leaves) REPLACE (${newKind} AS ${kind}) FROM (${paired}) WHERE passes`;
}
