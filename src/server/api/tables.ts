// The routes of one table.
import { z } from 'zod';
import type { ObjectId } from '../../catalog/catalog.ts';
import type { Catalogs } from '../../catalog/catalogs.ts';
import { keyOf } from '../../ingest/sync.ts';
import type { Lake } from '../../library/lake.ts';
import { overriding } from '../../session/access/overriding.ts';
import { describeColumns, shapeOf, showCreateText } from '../../session/describe.ts';
import { resolvePaimon } from '../../session/resolve.ts';
import { beginRun } from '../../session/run.ts';
import { type FullName, nameText, pathOf, type Session } from '../../session/session.ts';
import { startOptions } from '../../table/history/start-options.ts';
import { definitionOptions } from '../../table/schema/options.ts';
import type { Table } from '../../table/table.ts';
import { backquote } from '../../types/data-type.ts';
import { invalid, invariant } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { maskOptions } from '../../types/secrecy.ts';
import type { ServerContext } from '../context.ts';
import { Refusal } from '../failure.ts';
import { requireDatabase } from './catalogs.ts';
import { firstRows, jsonRows, resultColumns } from './cells.ts';
import type { Router } from './router.ts';
import type { Scripts } from './scripts.ts';
import { tableFiles } from './table-files.ts';
import { tableHistory } from './table-history.ts';
import type { Cells, Preview, Scope, TableDetails, TableState } from './types.ts';

const TABLE = '/api/catalogs/:catalog/databases/:database/tables/:table';
const id = z.coerce.number().int().min(1).optional();
const limit = z.coerce.number().int().min(1).max(10_000).optional();
const ofBranch = z.strictObject({ branch: z.string().min(1).optional() });
const ofState = ofBranch.extend({ snapshot: id, tag: z.string().min(1).optional(), limit });

type TableParams = Scope & { readonly table: string };

export function tableRoutes(router: Router, context: ServerContext, scripts: Scripts): void {
  const needs = 'read-only';
  const viewOf = ({ session }: Lake): Session =>
    session.fork({}, { catalogs: remembering(context.lake.session.catalogs) });

  router.on(`GET ${TABLE}`, { needs, input: ofBranch }, async ({ lake, params, input, signal }) => {
    const session = viewOf(lake);
    return detailsOf(session, await existing(session, params), input.branch, signal);
  });

  router.on(`GET ${TABLE}/preview`, { needs, input: ofState }, async (call) => {
    const { lake, params, input } = call;
    const name = await existing(lake.session, params);
    return scripts.run(call, ({ signal }) => preview(lake, name, input, signal));
  });

  router.on(
    `GET ${TABLE}/history`,
    { needs, input: ofBranch.extend({ before: id, limit }) },
    async ({ lake, params, input }) =>
      tableHistory(await open(viewOf(lake), params, input, 'have a history'), input.limit ?? 100, input.before),
  );

  router.on(`GET ${TABLE}/files`, { needs, input: ofState }, async ({ lake, params, input }) =>
    tableFiles(await open(viewOf(lake), params, input, 'have its files listed'), input.limit ?? 1000),
  );

  router.on(`GET ${TABLE}/checkup`, { needs }, async (call) => {
    const name = quoted(await existing(call.lake.session, call.params));
    return scripts.run(call, async ({ signal }) => {
      const findings = [];
      for await (const checkup of call.lake.doctor(name, { signal })) findings.push(...checkup.findings);
      return findings;
    });
  });
}

/** For one request. They look each table up once, which saves trips to the store and keeps the answer's parts in agreement. */
function remembering(catalogs: Catalogs): Catalogs {
  const get = once(String, async (name: string) => {
    const catalog = await catalogs.get(name);
    return overriding(catalog, { findTable: once(keyOf, (id: ObjectId) => catalog.findTable(id)) });
  });
  return overriding(catalogs, { get });
}

function once<Given, Found>(key: (given: Given) => string, find: (given: Given) => Found): (given: Given) => Found {
  const known = new Map<string, Found>();
  return (given) => {
    if (!known.has(key(given))) known.set(key(given), find(given));
    return known.get(key(given))!;
  };
}

const quoted = (name: FullName): string => pathOf(name).map(backquote).join('.');

const onBranch = (name: FullName, branch: string | undefined): FullName =>
  branch === undefined ? name : { ...name, name: `${name.name}$branch_${branch}` };

async function existing(session: Session, { catalog, database, table }: TableParams): Promise<FullName> {
  const name = { catalog, database, name: table };
  await requireDatabase(session, name);
  if (await session.findStored(name)) return name;
  throw new Refusal('not-found', `table '${nameText(name)}' does not exist`);
}

function hintOf({ branch, snapshot, tag }: TableState): Options {
  if (snapshot !== undefined && tag !== undefined) throw invalid('ask for a snapshot or for a tag, not for both');
  return {
    ...(branch !== undefined && { [definitionOptions.branch.key]: branch }),
    ...(snapshot !== undefined && { [startOptions.snapshotId.key]: String(snapshot) }),
    ...(tag !== undefined && { [startOptions.tagName.key]: tag }),
  };
}

async function open(session: Session, params: TableParams, state: TableState, action: string): Promise<Table> {
  return (await resolvePaimon(session, await existing(session, params), action, hintOf(state))).table;
}

async function detailsOf(
  session: Session,
  name: FullName,
  branch: string | undefined,
  signal: AbortSignal,
): Promise<TableDetails> {
  const found = (await session.findStored(name))!;
  const at = { line: 1, column: 1 };
  const written = { at, parts: pathOf(onBranch(name, branch)) };
  return session.engine.withWork(
    async (work) => {
      const run = beginRun(session, work);
      const { primaryKey, partitionKeys, comment, options } = await shapeOf(run, written);
      const { rows } = await describeColumns(run, written);
      return {
        kind: found.kind,
        columns: rows.map(([column, type, nullable, , extras, , remark]) => ({
          name: column as string,
          type: type as string,
          nullable: nullable as boolean,
          extras: (extras as string | null) ?? undefined,
          comment: (remark as string | null | undefined) ?? undefined,
        })),
        primaryKey,
        partitionKeys,
        comment: found.kind === 'view' ? found.comment : comment,
        options: maskOptions(options),
        ddl: await showCreateText(run, found.kind === 'view' ? 'view' : 'table', { at, parts: pathOf(name) }),
      };
    },
    { signal },
  );
}

async function preview(
  lake: Lake,
  name: FullName,
  { limit: count = 100, ...state }: TableState & { readonly limit?: number | undefined },
  signal: AbortSignal,
): Promise<Preview> {
  const pairs = Object.entries(hintOf(state)).map(([key, value]) => `${quoteString(key)} = ${quoteString(value)}`);
  const sql = `SELECT * FROM ${quoted(name)}${pairs.length > 0 ? ` /*+ OPTIONS(${pairs.join(', ')}) */` : ''} LIMIT ${count}`;
  const rows: Cells[] = [];
  let columns: Preview['columns'] = [];
  for await (const result of lake.execute(sql, { signal })) {
    invariant(result.kind === 'rows', 'a preview is a query in batch mode');
    columns = resultColumns(result.fields);
    for await (const batch of jsonRows(result)) rows.push(...(JSON.parse(`[${firstRows(batch)}]`) as Cells[]));
  }
  return { columns, rows, sql };
}
