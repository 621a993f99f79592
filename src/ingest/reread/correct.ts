// Compares a sink with tables that were read again, and gives the changes that their source's log has left out.
import type { RereadRows, Suspicion } from '../../connectors/capture.ts';
import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import type { Delivery, JobContext } from '../../sql/streams.ts';
import { changelogOptions } from '../../table/compact/options.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import { allFields, columnList, unionAll, withKind } from '../../table/scan/records.ts';
import { scanTable } from '../../table/scan/scan.ts';
import type { Table } from '../../table/table.ts';
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import type { SinkEntry } from '../ledger.ts';
import { asChanges } from '../rows/combine.ts';
import { columnFor, kindValues, type Passage } from '../rows/convert.ts';
import { destinationOf, keyOf, type Sync } from '../sync.ts';
import { chunkOf, hashOf } from '../verify/chunks.ts';
import { type Comparison, planComparison } from '../verify/comparison.ts';
import { findDifferences } from '../verify/differences.ts';
import { claim, otherOrigin } from './ownership.ts';
import { incomparable, isConcerned } from './plan.ts';

const { insert, updateBefore, updateAfter, delete: deletion } = RowKind;

/** Queries of the sink's columns. Those of `lost` and `changed` end with `held`, the hash of the sink's row. */
interface Findings {
  /** The sink's rows in the chunks that differ. */
  readonly stored: string;
  readonly lost: string;
  readonly changed: string;
  readonly missing: string;
}

type Marks = (kind: RowKind) => Map<number, string>;

/** `logged` has the step's own changes, which the result includes. Undefined if there is nothing to add to them. */
export async function correct(
  work: Work,
  job: JobContext,
  sync: Sync,
  sink: SinkEntry,
  table: Table,
  rereads: readonly RereadRows[],
  logged: Relation,
): Promise<Delivery | undefined> {
  const live = sink.feeds.filter(({ ended }) => !ended);
  const shards = rereads.filter(({ table: source }) => live.some((feed) => keyOf(feed) === keyOf(source)));
  const suspicions = shards.flatMap(({ table: source, suspicion }) =>
    suspicion && isConcerned(sync, sink, table, { ...suspicion, table: source }) ? suspicion : [],
  );
  if (suspicions.length === 0) return undefined;
  const routes = shards.map(({ table: source }) => ({ source, destination: destinationOf(sync, source, sink)! }));
  const comparison = await planComparison(work, sync, table, routes, sink);
  if (typeof comparison === 'string') return void suspicions[0]!.giveUp(incomparable(table, comparison));
  const marks: Marks = (kind) => kindValues(work, sync, comparison.passages[0]!, kind);
  const found = await compare(work, comparison, shards, logged, marks);
  const isWhole = shards.length === live.length;
  const doubt = isWhole ? await otherOrigin(job, sync, sink, table) : 'another source';
  const chosen = await choose(work, comparison, found, suspicions, doubt, marks);
  if (isWhole && (!doubt || !(await hasRows(work, found.lost)))) await claim(sink, table);
  const { lost, changed, missing } = chosen;
  const replaces = (await hasRows(work, lost)) || (await hasRows(work, changed));
  if (!replaces && !(await hasRows(work, missing))) return undefined;
  if (table.primaryKey.length > 0) return { rows: keyedChanges(comparison, chosen, logged, marks) };
  if (replaces) return { rows: await keylessRows(work, comparison, chosen), overwrite: true };
  return { rows: { sql: missing, types: logged.types } };
}

async function compare(
  work: Work,
  comparison: Comparison,
  shards: readonly RereadRows[],
  logged: Relation,
  marks: Marks,
): Promise<Findings> {
  const { sink, compared } = comparison;
  const scan = await scanTable(work, sink, { columns: allFields(sink), filter: ALWAYS });
  const read = shards.map(
    ({ rows }, i) => `SELECT *, ${i} AS shard, 1 AS weight FROM (${comparison.shards[i]!.convert(rows).sql})`,
  );
  const isLive = isSoft(comparison)
    ? [...marks(deletion)].map(([at, mark]) => `${column(at)} IS DISTINCT FROM ${mark}`)
    : [];
  const stored = `SELECT *, -1 AS shard, -1 AS weight FROM (${scan.sql}) WHERE ${isLive.join(' OR ') || 'true'}`;
  const both = unionAll([...read, stored]);
  const chunks = await work.stage({
    sql: `SELECT ${chunkOf(comparison)} AS chunk FROM (${both}) GROUP BY chunk
      HAVING sum(weight) <> 0 OR sum(weight * CAST(${hashOf(comparison, compared)} AS HUGEINT)) <> 0`,
    types: [],
  });
  // A key's logged change is at least as new as what the reading saw of it.
  const untouched =
    sink.primaryKey.length > 0 ? `ANTI JOIN (${logged.sql}) USING (${columnList(sink.primaryKey)})` : '';
  const rows = await work.stage({
    sql: `SELECT * FROM (${both}) ${untouched} WHERE ${chunkOf(comparison)} IN (FROM ${chunks.table})`,
    types: [],
  });
  const differences = await findDifferences(work, comparison, rows.table);
  const columns = columnList(allFields(sink));
  return {
    stored: `SELECT ${columns} FROM ${rows.table} WHERE shard < 0`,
    lost: `SELECT ${columns}, held FROM ${differences.table} WHERE verdict IN ('extra', 'kept')`,
    changed: `SELECT ${columns}, held FROM ${differences.table} WHERE verdict = 'changed'`,
    missing: `SELECT ${columns} FROM ${differences.table} WHERE verdict IN ('missing', 'expired')`,
  };
}

/** Leaves out the differences that are meant to be, or may be. `doubt` tells where else the sink may have rows from. */
async function choose(
  work: Work,
  comparison: Comparison,
  found: Findings,
  suspicions: readonly Suspicion[],
  doubt: string | undefined,
  marks: Marks,
): Promise<Findings> {
  const { sink, expires, passages } = comparison;
  const only = (rows: string, wanted: boolean): string => (wanted ? rows : `FROM (${rows}) WHERE false`);
  const hasLost = await hasRows(work, found.lost);
  const effects = suspicions.flatMap((suspicion) => suspicion.effects);
  // A soft delete that leaves no sign leaves the row as it is.
  const takesDeletes = isSoft(comparison)
    ? passages.some(({ shape }) => shape.readsKind)
    : !mergeOptions.ignoreDelete.read(sink.options);
  // A new value can take a row away too, by a key or a filter that depends on it.
  const isRestated = (name: string): boolean => passages.some((passage) => decidesRow(passage, name));
  const mayLose =
    effects.includes('delete') ||
    (sink.primaryKey.length === 0 && effects.some((effect) => effect !== 'insert')) ||
    suspicions.some(({ columns }) => columns.some(isRestated));
  let removes = takesDeletes && mayLose;
  const obstacle =
    isSoft(comparison) && marks(deletion).size === 0
      ? `no column of table ${sink.name} tells a soft delete by the kind of change alone`
      : doubt && `table ${sink.name} has rows that the source lacks, which may be from ${doubt}`;
  if (removes && obstacle && hasLost) {
    suspicions[0]!.giveUp(obstacle);
    removes = false;
  }
  // Without a key, a change of a row cannot be told from a row of another origin.
  const updates = removes || sink.primaryKey.length > 0;
  const mayHaveMoved = hasLost && mayLose && effects.some((effect) => effect !== 'delete');
  const wantsAll = !expires && !suspicions.some(({ isPartial }) => isPartial);
  const adds = effects.includes('insert') || (updates && (mayHaveMoved || wantsAll));
  return {
    stored: found.stored,
    lost: only(found.lost, removes),
    changed: only(found.changed, updates),
    missing: only(found.missing, adds),
  };
}

function keyedChanges(
  comparison: Comparison,
  { stored, lost, changed, missing }: Findings,
  logged: Relation,
  marks: Marks,
): Relation {
  const { sink } = comparison;
  const rows = (query: string, kind: RowKind, told = kind): string => {
    const marked = marks(told);
    return withKind(
      `SELECT ${selectList(allFields(sink).map((at) => marked.get(at) ?? column(at)))} FROM (${query})`,
      kind,
    );
  };
  const key = columnList(sink.primaryKey);
  const parts = [
    rows(lost, isSoft(comparison) ? insert : deletion, deletion),
    rows(changed, updateAfter),
    rows(missing, insert),
  ];
  if (changelogOptions.producer.read(sink.options) === 'input')
    parts.push(withKind(`SELECT * FROM (${stored}) SEMI JOIN (${changed}) USING (${key})`, updateBefore));
  // Where a key can move between partitions, its old row must go before its new one comes.
  const ordered = `(FROM (${unionAll(parts)}) ORDER BY kind <> ${deletion}, ${key}, kind)`;
  return { sql: unionAll([asChanges(logged), ordered]), types: logged.types, changes: true };
}

/** Such a table takes no deletes from a stream, so it is written anew. */
async function keylessRows(
  work: Work,
  comparison: Comparison,
  { lost, changed, missing }: Findings,
): Promise<Relation> {
  const { sink, compared } = comparison;
  const columns = columnList(allFields(sink));
  const scan = await scanTable(work, sink, { columns: allFields(sink), filter: ALWAYS });
  const unwanted = `SELECT held, count(*) AS copies FROM (${unionAll([lost, changed])}) GROUP BY held`;
  const kept = `(SELECT ${columns} FROM (${scan.sql}) LEFT JOIN (${unwanted}) ON held = ${hashOf(comparison, compared)}
    QUALIFY copies IS NULL OR row_number() OVER (PARTITION BY held) > copies)`;
  return { sql: unionAll([kept, `SELECT ${columns} FROM (${changed})`, missing]), types: scan.types };
}

/** Whether a row's key in the sink, or its being there at all, may depend on the source's column. */
function decidesRow(passage: Passage, name: string): boolean {
  const { source, shape, sink } = passage;
  const at = source.fields.findIndex((field) => field.name === name);
  const keys = sink.schema.primaryKeys.map((key) => columnFor(passage, key)?.repeats);
  return shape.condition !== undefined || at < 0 || keys.some((repeats) => repeats === undefined || repeats === at);
}

const isSoft = ({ passages }: Comparison): boolean => passages.some(({ softDelete }) => softDelete);

async function hasRows(work: Work, query: string): Promise<boolean> {
  return (await work.rows(`SELECT true FROM (${query}) LIMIT 1`, [types.boolean])).length > 0;
}
