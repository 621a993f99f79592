// Holds what the checkpoint remembers against the job as it is defined now.

import type { TableId } from '../connectors/capture.ts';
import type { Mismatch } from '../jobs/flow.ts';
import type { JobContext } from '../sql/streams.ts';
import { tidyLists } from '../table/options/known.ts';
import { birthOf, type Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Ledger, Link } from './ledger.ts';
import { partitionKeysOf } from './schema/create.ts';
import { reloadAmongShards } from './schema/reload.ts';
import { destinationOf, keyOf, labelOf, type SinkName, type Sync } from './sync.ts';
import { digestOf } from './transform/transform.ts';

/** What `reconcile` would refuse, as far as the rules alone tell. */
export function changedRules(sync: Sync, ledger: Ledger, reloads: (table: TableId) => boolean): Mismatch[] {
  const strange = otherTables(sync, ledger);
  if (strange) return [{ problem: strange }];
  const sources = new Map(ledger.entries.flatMap(({ feeds }) => feeds.map((feed) => [keyOf(feed), feed] as const)));
  return [...sources.values()].flatMap((source) => {
    const isCopiedAgain = reloads(source) || ledger.linksOf(source).some(({ feed }) => feed.awaitsReload);
    const problem = sync.includes(source) && !source.ended && !isCopiedAgain && changedRule(sync, ledger, source);
    return problem ? [{ problem, reload: labelOf(source) }] : [];
  });
}

function otherTables(sync: Sync, ledger: Ledger): string | undefined {
  const feeds = ledger.entries.flatMap((sink) => sink.feeds);
  if (feeds.length === 0 || feeds.some((feed) => sync.includes(feed))) return undefined;
  return `the job '${sync.name}' has a checkpoint for other tables, such as ${labelOf(feeds[0]!)}`;
}

function changedRule(sync: Sync, ledger: Ledger, source: TableId): string | undefined {
  for (const { table, transform } of sync.destinations(source)) {
    const link = ledger.linksOf(source).find(({ sink }) => keyOf(sink) === keyOf(table));
    if (!link) return `${labelOf(source)} now goes to ${labelOf(table)}, which lacks its earlier rows`;
    if (!link.feed.awaitsReload && link.feed.transform !== digestOf(transform))
      return `the transform of ${labelOf(source)} has changed, and ${labelOf(table)} holds rows that the old one made`;
  }
  return undefined;
}

/** Marks what is to be copied again, and refuses to go on where a sink would be left with a gap or with two kinds of rows. */
export async function reconcile(
  job: JobContext,
  sync: Sync,
  ledger: Ledger,
  reloads: (table: TableId) => boolean,
  tableOf: (sink: SinkName) => Table | undefined,
): Promise<void> {
  const links = (): Link[] => ledger.entries.flatMap((sink) => sink.feeds.map((feed) => ({ sink, feed })));
  const strange = otherTables(sync, ledger);
  if (strange) throw invalid(`${strange}; give this job a name of its own, or run it with --fresh`);
  ledger.changed();
  for (const { feed } of links())
    if (!sync.includes(feed)) [feed.ended, feed.awaitsReload] = [feed.ended ?? 'excluded', undefined];
  const live = new Map(
    links().flatMap(({ feed }) => (sync.includes(feed) && feed.ended !== 'dropped' ? [[keyOf(feed), feed]] : [])),
  );
  for (const feed of live.values()) {
    if (reloads(feed)) relink(sync, ledger, feed);
    else if (!feed.ended) await requireUnchanged(sync, ledger, feed, tableOf);
  }
  for (const sink of ledger.entries) {
    const [first] = sink.feeds.filter(({ awaitsReload }) => awaitsReload);
    const others = sink.feeds.filter(({ awaitsReload, ended }) => !awaitsReload && !ended);
    const table = tableOf(sink);
    if (!first || !table) continue;
    sink.birth = await birthOf(table);
    if (others.length === 0) sink.replacing = true;
    else if (!sink.replacing) {
      sink.keepsRemoved = true;
      const definition = { primaryKey: table.schema.primaryKeys, options: table.options };
      job.notice('warning', reloadAmongShards(sync, table.name, definition, first, others).message);
    }
  }
  noteOptions(job, sync, links(), tableOf);
}

/** A sink that the table no longer goes to keeps its rows. */
function relink(sync: Sync, ledger: Ledger, table: TableId): void {
  const wanted = sync.destinations(table).map((destination) => keyOf(destination.table));
  for (const link of ledger.linksOf(table)) {
    if (wanted.includes(keyOf(link.sink))) link.feed.awaitsReload = true;
    else ledger.unlink(link);
  }
}

async function requireUnchanged(
  sync: Sync,
  ledger: Ledger,
  source: TableId,
  tableOf: (sink: SinkName) => Table | undefined,
): Promise<void> {
  const problem = changedRule(sync, ledger, source);
  if (problem) throw invalid(`${problem}; undo that, or ${sync.howToReload(source)}`);
  const links = new Map(ledger.linksOf(source).map((link) => [keyOf(link.sink), link]));
  for (const { table: name } of sync.destinations(source)) {
    const link = links.get(keyOf(name))!;
    links.delete(keyOf(name));
    if (link.feed.awaitsReload) continue;
    const table = tableOf(name);
    if (!table || (link.sink.birth ?? (await birthOf(table))) !== (await birthOf(table))) {
      throw invalid(
        `table ${labelOf(name)} has been dropped since the job last ran; to fill it again, ${sync.howToReload(source)}`,
      );
    }
  }
  for (const link of links.values()) ledger.unlink(link);
}

/** An edited option would otherwise seem to have taken effect. */
function noteOptions(
  job: JobContext,
  sync: Sync,
  links: readonly Link[],
  tableOf: (sink: SinkName) => Table | undefined,
): void {
  let hasTold = false;
  for (const { sink, feed } of links) {
    const table = tableOf(sink);
    const destination = !feed.ended && destinationOf(sync, feed, sink);
    if (!table || !destination) continue;
    const partitions = partitionKeysOf(destination).join(', ');
    if (partitions && partitions !== table.schema.partitionKeys.join(', ')) {
      job.notice(
        'warning',
        `table ${table.name} exists, so it is not partitioned by ${partitions}; for that, drop it and ${sync.howToReload(feed)}`,
      );
    }
    if (hasTold || table.bucketMode === 'unaware' || table.bucketMode === 'cross-partition') continue;
    const stated = tidyLists({ ...destination.sharedOptions, ...destination.options });
    const key = Object.keys(stated).find(
      (name) => stated[name] !== table.options[name] && !/^(primary-key|partition)$/.test(name),
    );
    if (key === undefined) continue;
    job.notice('info', `table ${table.name} exists, so its option '${key}' stays as it is; ALTER TABLE can change it`);
    hasTold = true;
  }
}
