// CREATE TABLE … AS TABLE and CREATE DATABASE … AS DATABASE. One of them, or a statement set of them, is one job.
import type { CaptureSource, TableId } from '../connectors/capture.ts';
import { combinedSource } from '../ingest/combined-source.ts';
import { syncJob } from '../ingest/job.ts';
import { type Destination, keyOf, labelOf, type Sync } from '../ingest/sync.ts';
import { metadataIn } from '../ingest/transform/transform.ts';
import { rethrowAt } from '../sql/bind/resolve-names.ts';
import type { SyncPart } from '../sql/parse/ast.ts';
import { invalid } from '../types/errors.ts';
import { type Options, withoutOptions } from '../types/options.ts';
import { launch } from './launch.ts';
import { syncOnCluster } from './on-cluster/sync.ts';
import type { Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import { connectorContext } from './sources.ts';
import { type SyncRule, syncOptions, syncRule } from './sync-rule.ts';

const NO_NEW_TABLES = { 'scan.binlog.newly-added-table.enabled': 'false', 'scan.newly-added-table.enabled': 'false' };

export async function runSync(run: Run, parts: readonly SyncPart[]): Promise<Outcome> {
  const rules: SyncRule[] = [];
  for (const part of parts) rules.push(await syncRule(run, part).catch((error) => rethrowAt(error, part.name.at)));
  const sync = await syncOf(run, rules);
  const { start, ...definition } = syncJob(sync, run.script.jobOptions.reload, { othersMayMatch: true });
  let onStep: (() => void) | undefined;
  const stepped = new Promise<void>((resolve) => {
    onStep = resolve;
  });
  let begun: Promise<void> | undefined;
  const begin = (): Promise<void> => {
    begun ??= (async () => {
      for (const rule of rules) await rule.begin();
    })();
    return begun;
  };
  const outcome = await launch(run, {
    defaultName: sync.name,
    fingerprint: sync.fingerprint,
    ...definition,
    onCluster: syncOnCluster(run.session, sync, run.settings, begin),
    async start(job, position) {
      if (position === undefined) await begin();
      const flow = await start(job, position);
      return {
        wait: (signal) => flow.wait(signal),
        read: (work) => flow.read(work),
        committed: () => flow.committed!().then(onStep),
      };
    },
  });
  // The first step creates the tables, which the script's next statement may read.
  if (outcome.kind === 'job' && run.script.jobOptions.on === undefined) await Promise.race([stepped, outcome.job.done]);
  return outcome;
}

async function syncOf(run: Run, rules: readonly SyncRule[]): Promise<Sync> {
  const { session } = run;
  const sources = new Map<string, CaptureSource>();
  for (const { source } of rules) {
    if (sources.has(source.name)) continue;
    const hint = sharedHint(rules.filter((rule) => rule.source.name === source.name));
    await session.access.requireOptions(hint);
    sources.set(source.name, await source.catalog.capture(hint, connectorContext(run)));
  }
  const isCombined = sources.size > 1;
  const source = isCombined ? combinedSource(sources) : [...sources.values()][0]!;
  const destinations = (table: TableId): Destination[] => {
    const found = rules.flatMap((rule) => {
      const prefix = isCombined ? `${rule.source.name}.` : '';
      return table.database.startsWith(prefix)
        ? (rule.destination({ ...table, database: table.database.slice(prefix.length) }) ?? [])
        : [];
    });
    return found.filter((one, i) => found.findIndex((other) => keyOf(other.table) === keyOf(one.table)) === i);
  };
  // Statements may be added to a set, so only its first names the job.
  const name = rules[0]!.target;
  return {
    name,
    fingerprint: `${name} as ${isCombined ? [...sources.keys()].sort() : rules[0]!.source.catalog.type}`,
    source,
    origin: isCombined ? undefined : { type: rules[0]!.source.catalog.type, options: source.options ?? {} },
    metadata: metadataIn(
      source,
      rules.map(({ transform }) => transform),
    ),
    includes: (table) => destinations(table).length > 0,
    destinations,
    catalog: (catalog) => session.catalogs.get(catalog!),
    checksExisting: true,
    writeOptions: {},
    expressions: { functions: run.names.function, timeZone: run.timeZone, database: run.database },
    environment: session.tableContext.environment,
    howToReload: (table) => `run the script with 'lochan run --reload ${labelOf(table)}'`,
  };
}

/** The statements that read one catalog share one connection to it, so their options must agree. Any of their ids serves. */
function sharedHint(rules: readonly SyncRule[]): Options {
  const shared: Record<string, string> = {};
  const own = Object.values(syncOptions).map(({ key }) => key);
  for (const { part } of rules) {
    for (const [key, value] of Object.entries(withoutOptions(part.hint, own))) {
      shared[key] ??= value;
      if (shared[key] === value || key === 'server-id') continue;
      throw invalid(
        `the statements of a set read their catalog together, but give it two values for '${key}'; make them agree, or run the statements apart`,
        {
          position: part.source.at,
        },
      );
    }
  }
  const isFixed = rules.every(
    ({ part, source }) => source.catalog.type === 'mysql' && !syncOptions.schemaChanges.read(part.hint),
  );
  return isFixed ? { ...NO_NEW_TABLES, ...shared } : shared;
}
