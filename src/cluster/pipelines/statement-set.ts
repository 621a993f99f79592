// A pipeline or a CTAS as a statement set over `mysql-cdc` tables. Their columns are fixed, so it follows no schema change.
import { crc32 } from 'node:zlib';
import { FilesystemCatalog } from '../../catalog/filesystem-catalog.ts';
import { mysqlOptions } from '../../connectors/mysql/options.ts';
import type { Work } from '../../engine/work.ts';
import { carryOut } from '../../ingest/schema/actions.ts';
import { labelOf, type Sync } from '../../ingest/sync.ts';
import { expressionsOf } from '../../ingest/transform/transform.ts';
import type { JobDefinition } from '../../jobs/flow.ts';
import type { Departure, Submission } from '../../jobs/hand-over.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { invalid, type LochanError } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { catalogStatement } from '../sql/declarations.ts';
import { notOnCluster } from '../sql/text.ts';
import { insertOf } from './insert.ts';
import { NeedsExport } from './needs-export.ts';
import { flinkSourceOptions, mysqlOptionsOf, survey } from './source.ts';
import { firstStanding, type Standing, standingAt, type Target, targetsOf, uncopied } from './standing.ts';

export interface SyncHost {
  readonly language: 'yaml' | 'sql';
  readonly settings: Options;
  /** Puts secrets in the place of their references. */
  resolve(options: Options): Promise<Options>;
  /** Called before the first tables are made. */
  readonly begin: (() => Promise<void>) | undefined;
}

/** Each reads the whole binlog on a connection of its own. */
const MAX_SINKS = 100;
/** Each subtask of a source needs a server id. Flink's own choice is among a thousand, where two sources soon meet. */
const IDS_PER_SOURCE = 4096;
const FIRST_ID = 2 ** 30;

export async function statementSet(
  work: Work,
  sync: Sync,
  job: Pick<JobDefinition, 'store' | 'folder'>,
  departure: Departure,
  host: SyncHost,
): Promise<Submission> {
  const options = mysqlOptionsOf(sync);
  // A job must be able to stop while MySQL is out of reach.
  const server = departure.resuming && !departure.explain ? undefined : await survey(work, sync);
  const memo = `${job.folder}/cluster-tables.json`;
  const known: Standing | undefined =
    departure.position !== undefined
      ? standingAt(sync, departure.position)
      : departure.resuming
        ? await remembered(job.store!, memo)
        : undefined;
  const first = known ? undefined : await firstStanding(work, sync, server!.tables, options);
  const standing = known ?? first!.standing;
  const targets = await targetsOf(work, sync, standing, options, first?.drafts);
  requireFixed(targets, options, host);
  const { copiesNewTables } = mysqlOptions;
  const added = server && copiesNewTables.read(options) && uncopied(server.tables, standing);
  if (added)
    throw notOnCluster(
      `adding ${labelOf(added)} to a job`,
      `copy it before the move, or turn '${copiesNewTables.key}' off`,
    );
  if (targets.length === 0) throw invalid(`job '${sync.name}' has no table left to follow`);
  const sourceOptions = flinkSourceOptions(options, server?.timeZone ?? 'UTC', standing.place);
  const submission = await submissionOf(sync, targets, sourceOptions, departure.id, host);
  if (!first || !departure.explain) return submission;
  const keyless = standing.tables.find(({ primaryKey }) => primaryKey.length === 0);
  if (keyless && /^(initial|snapshot)$/.test(mysqlOptions.mode.read(options)))
    throw notOnCluster(`the first copy of ${labelOf(keyless)}, which has no primary key,`, 'run the job here first');
  await host.begin?.();
  for (const action of first.actions) await carryOut(work, sync, action);
  // A resumed job must have the same sources in the same order, whatever MySQL has by then.
  await job.store!.replace(memo, Buffer.from(JSON.stringify({ version: 1, ...standing })));
  return submission;
}

async function remembered(store: FileStore, path: string): Promise<Standing> {
  const bytes = await store.read(path);
  if (!bytes) throw invalid(`${path} is gone, so the job cannot resume; run it with --fresh`);
  return JSON.parse(bytes.toString());
}

function requireFixed(targets: readonly Target[], options: Options, { language }: SyncHost): void {
  const refusal = (construct: string, remedy: string): LochanError => {
    const error = notOnCluster(construct, remedy);
    return language === 'sql' ? error : new NeedsExport(error.kind, `${error.message}. Or export it for Flink CDC`);
  };
  const behaviors = targets.flatMap(({ shards }) => shards.map(({ destination }) => destination.policy.behavior));
  const following = behaviors.find((behavior) => behavior !== 'IGNORE');
  if (following) {
    const edit =
      language === 'sql'
        ? "put /*+ OPTIONS('schema-change.enabled' = 'false') */ after the source's name"
        : "add the line 'schema-change.enabled: false' under 'source:'";
    throw refusal(
      `following schema changes, as ${following} does,`,
      `to keep the columns as they are now, ${edit} and run it again`,
    );
  }
  const { followsNewTables } = mysqlOptions;
  if (followsNewTables.read(options)) throw refusal(`'${followsNewTables.key}'`, 'turn it off');
  if (targets.length > MAX_SINKS) throw refusal(`a statement set for more than ${MAX_SINKS} tables`, 'split the job');
}

/** With its secrets, and a warehouse that does not depend on the working folder. */
export async function sinkCatalogOptions(
  sync: Sync,
  name: string | undefined,
  host: Pick<SyncHost, 'resolve'>,
): Promise<Options> {
  const catalog = await sync.catalog(name);
  return {
    ...(await host.resolve(catalog.options)),
    ...(catalog instanceof FilesystemCatalog && { warehouse: catalog.warehouse }),
  };
}

async function submissionOf(
  sync: Sync,
  targets: readonly Target[],
  options: Options,
  jobId: string,
  host: SyncHost,
): Promise<Submission> {
  const computes = targets.some(({ shards }) => {
    const { transform } = shards[0]!.destination;
    return transform && expressionsOf(transform).some(({ kind }) => kind !== 'star' && kind !== 'name');
  });
  const timeZone = computes ? sync.expressions.timeZone : 'UTC';
  const catalogs = [...new Set(targets.map(({ sink }) => sink.name.catalog))];
  const catalogName = (name: string | undefined): string => `sink_${catalogs.indexOf(name)}`;
  const firstId = FIRST_ID + (crc32(jobId) % (FIRST_ID - MAX_SINKS * IDS_PER_SOURCE));
  const inserts = targets.map((target, i) => {
    const id = firstId + i * IDS_PER_SOURCE;
    return insertOf(target, {
      sync,
      catalog: catalogName(target.sink.name.catalog),
      sourcePath: ['default_catalog', 'default_database', `source_${i}`],
      sourceOptions: { ...options, 'server-id': `${id}-${id + IDS_PER_SOURCE - 1}` },
      timeZone,
    });
  });
  const declarations = await Promise.all(
    catalogs.map(async (name) => catalogStatement(catalogName(name), await sinkCatalogOptions(sync, name, host))),
  );
  return {
    settings: { ...host.settings, 'table.local-time-zone': timeZone, 'table.exec.sink.upsert-materialize': 'NONE' },
    declarations: [...declarations, ...inserts.map(({ declaration }) => declaration)],
    statement: `EXECUTE STATEMENT SET BEGIN\n${inserts.map(({ statement }) => `${statement};\n`).join('')}END`,
  };
}
