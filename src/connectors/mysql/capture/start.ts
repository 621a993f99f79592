// The position at which a reader opens: by the startup mode, or from a checkpoint.
import { isDeepStrictEqual } from 'node:util';
import { invalid } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { GtidSet } from '../binlog/gtid-set.ts';
import { noMatch } from '../checks.ts';
import { mysqlOptions } from '../options.ts';
import { asHelper } from '../schema/ghosts.ts';
import { listTables, readSchemaState } from '../schema/read.ts';
import { isTable, nameOf, type Place, type Position, type TableName } from './position.ts';
import { FIRST_OFFSET, placeAtOffset, placeAtTime } from './search.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';
import { trackerOf, warnOfIgnored } from './tables.ts';

const { mode, startFile, startOffset, startGtids, startTime } = mysqlOptions;
const { copiesNewTables, followsNewTables, onlineSchemaChanges } = mysqlOptions;

export function checkStartOptions(options: Options): void {
  const chosen = mode.read(options);
  const hasOffset = startFile.isSet(options) && startOffset.isSet(options);
  if (chosen === 'specific-offset' && !hasOffset && !startGtids.isSet(options)) {
    throw invalid(`startup mode '${chosen}' needs '${startGtids.key}', or '${startFile.key}' and '${startOffset.key}'`);
  }
  if (chosen === 'timestamp' && !startTime.isSet(options)) {
    throw invalid(`startup mode '${chosen}' needs '${startTime.key}'`);
  }
  if (chosen !== 'initial' && copiesNewTables.read(options)) {
    throw invalid(`'${copiesNewTables.key}' needs the startup mode 'initial', not '${chosen}'`);
  }
  givenGtids(options);
}

/** What `read` gives both before and after `mark`, and so gives as of that mark. */
export async function steadyAcross<Value, Mark>(
  read: () => Promise<Value>,
  mark: () => Promise<Mark>,
): Promise<[Value, Mark]> {
  for (let before = await read(); ; ) {
    const marked = await mark();
    const after = await read();
    if (isDeepStrictEqual(before, after)) return [after, marked];
    before = after;
  }
}

/** The matching tables that the server has now. */
export async function presentTables({ request, options }: Setup, server: Server): Promise<TableName[]> {
  const tables = (await listTables(server.connection)).filter((table) => request.includes(table));
  if (!onlineSchemaChanges.read(options)) return tables;
  return tables.filter((table) => !asHelper(table, (original) => tables.some(isTable(original))));
}

export async function openingPosition(setup: Setup, server: Server, present: TableName[]): Promise<Position> {
  const { request, options } = setup;
  const saved = request.position as Position | undefined;
  const position = saved ?? (await firstPosition(setup, server, present));
  const tracker = trackerOf(setup, position.schemas, () => false);
  const known = [...tracker.tables(), ...position.newcomers, ...(position.assumption?.unused ?? [])];
  const stays = (table: TableName): boolean => request.includes(table) && !request.reloads(table);
  for (const table of tracker.tables()) if (!stays(table)) tracker.forget(table);

  // With every table copied afresh, the job needs nothing of a binlog that may have been purged.
  const startsOver = present.some((table) => request.reloads(table)) && !known.some(stays);
  const newcomers = position.newcomers.filter(stays);
  for (const table of present) {
    const reload = request.reloads(table);
    if (!reload && (!saved || known.some(isTable(table)))) continue;
    const isAwaited = followsNewTables.read(options) || position.dropped.some(isTable(table));
    if (reload || copiesNewTables.read(options) || (isAwaited && startsOver))
      newcomers.push({ ...nameOf(table), reload });
    else if (!isAwaited) warnOfIgnored(setup, table);
  }
  if (startsOver) return { ...(await emptyPosition(server)), newcomers, dropped: position.dropped };
  const { assumption } = position;
  const copies = position.copies.filter(stays);
  return {
    ...position,
    schemas: tracker.state,
    copies,
    newcomers,
    stale: position.stale?.filter(stays),
    tallies: position.tallies?.filter(stays),
    epochKeys: position.epochKeys?.filter(stays),
    assumption: assumption && { ...assumption, unused: assumption.unused.filter(stays) },
  };
}

async function emptyPosition(server: Server): Promise<Position> {
  const place = await server.shownPlace();
  const schemas = await readSchemaState(server.connection, () => false);
  return { place, schemas, announced: true, copies: [], newcomers: [], dropped: [] };
}

async function firstPosition(setup: Setup, server: Server, present: TableName[]): Promise<Position> {
  const { request, options } = setup;
  if (present.length === 0) await reportNoMatch(setup, server);
  const past = await placeInPast(setup, server);
  const [schemas, place] = await steadyAcross(
    () => readSchemaState(server.connection, (table) => request.includes(table)),
    () => server.shownPlace(),
  );
  const tables = trackerOf(setup, schemas, () => false).tables();
  if (past) {
    return { ...(await emptyPosition(server)), place: past, assumption: { until: place, unused: tables, used: [] } };
  }
  // A step copies tables with keys or tables without, so each kind stays together.
  const ordered = tables.toSorted((a, b) => Number(a.primaryKey.length === 0) - Number(b.primaryKey.length === 0));
  const copies = mode.read(options) === 'latest-offset' ? [] : ordered.map((table) => ({ ...nameOf(table), rows: 0 }));
  return { place, schemas, announced: false, copies, newcomers: [], dropped: [] };
}

async function reportNoMatch(setup: Setup, server: Server): Promise<void> {
  const message = noMatch(await listTables(server.connection));
  if (!followsNewTables.read(setup.options)) throw invalid(message);
  setup.warn(message);
}

async function placeInPast(setup: Setup, server: Server): Promise<Place | undefined> {
  const { options } = setup;
  switch (mode.read(options)) {
    case 'earliest-offset':
      return placeAtOffset(setup, server, { file: (await server.files())[0]!.file, offset: FIRST_OFFSET });
    case 'timestamp':
      return placeAtTime(setup, server, startTime.read(options)!);
    case 'specific-offset': {
      const gtids = givenGtids(options);
      if (!gtids)
        return placeAtOffset(setup, server, { file: startFile.read(options)!, offset: startOffset.read(options)! });
      if (!server.hasGtids) throw invalid(`'${startGtids.key}' needs a server with gtid_mode = ON`);
      const lacking = gtids.minus(await server.gtids('executed'));
      if (!lacking.isEmpty)
        throw invalid(
          `'${startGtids.key}' holds ${lacking}, which this server has not executed; take the set from its gtid_executed, or wait until it has caught up`,
        );
      return { server: server.uuid, gtids: gtids.toString() };
    }
    default:
      return undefined;
  }
}

/** Flink saves only the transactions that it saw, so all before a source's first count as passed too. */
function givenGtids(options: Options): GtidSet | undefined {
  const text = startGtids.read(options);
  if (text === undefined) return undefined;
  const gtids = GtidSet.parse(text);
  return gtids.union(GtidSet.parse(gtids.toString().replace(/(?<=[\da-f]{12}):(\d+)[\d-]*/g, ':1-$1')));
}
