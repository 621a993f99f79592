// Which tables a pipeline or a CTAS copies where, and from which place in the binlog another program must go on.
import type { CapturedTable } from '../../connectors/capture.ts';
import { isTable, type Place, type Position } from '../../connectors/mysql/capture/position.ts';
import { typeMapping } from '../../connectors/mysql/options.ts';
import type { MysqlTable } from '../../connectors/mysql/schema/table.ts';
import { capturedTable } from '../../connectors/mysql/schema/types.ts';
import type { Work } from '../../engine/work.ts';
import type { SyncPosition } from '../../ingest/flow.ts';
import { type Feed, Ledger, type SinkEntry } from '../../ingest/ledger.ts';
import { changedRules } from '../../ingest/resume.ts';
import { findSink, type SchemaAction } from '../../ingest/schema/actions.ts';
import { Draft } from '../../ingest/schema/draft.ts';
import { Evolution } from '../../ingest/schema/evolution.ts';
import { type Destination, keyOf, labelOf, type Sync } from '../../ingest/sync.ts';
import { type Shape, shapeOf } from '../../ingest/transform/compile.ts';
import { birthOf } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import type { Json } from '../../types/json.ts';
import type { Options } from '../../types/options.ts';
import { NotYet } from '../readiness.ts';

export interface Standing {
  readonly tables: readonly MysqlTable[];
  readonly sinks: readonly SinkEntry[];
  /** Undefined if nothing has been copied yet, so that the startup mode applies. */
  readonly place?: Place | undefined;
}

/** One table's way into one sink. */
export interface Shard {
  readonly mysql: MysqlTable;
  readonly source: CapturedTable;
  readonly feed: Feed;
  readonly destination: Destination;
  readonly shape: Shape;
}

export interface Target {
  readonly sink: Draft;
  readonly shards: readonly Shard[];
}

/** Refuses a position that is more than a place in the binlog. */
export function standingAt(sync: Sync, position: Json): Standing {
  const { source, sinks, actions } = position as unknown as SyncPosition;
  const { copies, newcomers, stale = [], assumption, schemas, place } = source as unknown as Position;
  const replaced = sinks.flatMap(({ feeds, replacing }) => feeds.filter((feed) => replacing || feed.awaitsReload));
  const [copying] = [...copies, ...newcomers, ...stale, ...replaced];
  const task =
    (copying && `copying ${labelOf(copying)}`) ||
    (actions && 'changing the schemas of its sinks') ||
    (schemas.ghosts.length > 0 && 'an online schema change') ||
    (assumption?.unused.length && 'the binlog from before its first run');
  if (task) {
    const message = `job '${sync.name}' cannot move in the middle of ${task}; run it here until it has caught up`;
    throw new NotYet(message);
  }
  return { tables: schemas.tables, sinks, place };
}

/** One of the tables that match now, which the job has not copied. */
export const uncopied = (present: readonly MysqlTable[], { tables }: Standing): MysqlTable | undefined =>
  present.find((table) => !tables.some(isTable(table)));

/** What the job's first step would make of these tables. Nothing is changed before the actions are carried out. */
export async function firstStanding(
  work: Work,
  sync: Sync,
  tables: readonly MysqlTable[],
  options: Options,
): Promise<{ standing: Standing; drafts: ReadonlyMap<string, Draft>; actions: SchemaAction[] }> {
  if (tables.length === 0) throw invalid(`no table in MySQL matches job '${sync.name}'`);
  const ledger = new Ledger([]);
  const evolution = new Evolution(work, sync, ledger, () => false);
  for (const table of tables)
    await evolution.take({ kind: 'create', table: capturedTable(table, typeMapping(options)) });
  const { drafts } = evolution;
  const actions = [...drafts.values()].flatMap((draft) => draft.action() ?? []);
  return { standing: { tables, sinks: ledger.save() }, drafts, actions };
}

/** In the ledger's order, by which Flink finds each source's state again. */
export async function targetsOf(
  work: Work,
  sync: Sync,
  { tables, sinks }: Standing,
  options: Options,
  drafts?: ReadonlyMap<string, Draft>,
): Promise<Target[]> {
  const [changed] = changedRules(sync, new Ledger(sinks), () => false);
  if (changed) throw invalid(`${changed.problem}; undo that before the job runs on a cluster`);
  const targets: Target[] = [];
  for (const entry of sinks) {
    const shards: Shard[] = [];
    for (const feed of entry.feeds.filter(({ ended }) => !ended)) {
      const mysql = tables.find(isTable(feed));
      const destination =
        sync.includes(feed) && sync.destinations(feed).find(({ table }) => keyOf(table) === keyOf(entry));
      if (!mysql || !destination)
        throw invalid(
          `${labelOf(feed)} no longer goes to ${labelOf(entry)}; undo that before the job runs on a cluster`,
        );
      const source = capturedTable(mysql, typeMapping(options));
      shards.push({
        mysql,
        source,
        feed,
        destination,
        shape: await shapeOf(work, sync, source, destination.transform),
      });
    }
    if (shards.length > 0)
      targets.push({ sink: drafts?.get(keyOf(entry)) ?? (await sinkOf(work, sync, entry)), shards });
  }
  return targets;
}

async function sinkOf(work: Work, sync: Sync, entry: SinkEntry): Promise<Draft> {
  const table = await findSink(sync, entry);
  if (table && (entry.birth === undefined || entry.birth === (await birthOf(table))))
    return new Draft(work, entry, table);
  throw invalid(`table ${labelOf(entry)} has been dropped since the job last ran, so it lacks the earlier rows`);
}
