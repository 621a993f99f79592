// Turns a batch's captured rows into one output for each sink.

import { isDeepStrictEqual } from 'node:util';
import type { CaptureBatch, CapturedRows } from '../connectors/capture.ts';
import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Output } from '../jobs/flow.ts';
import type { JobContext } from '../sql/streams.ts';
import type { Table } from '../table/table.ts';
import { invariant } from '../types/errors.ts';
import type { Feed, Ledger, Link, SinkEntry } from './ledger.ts';
import { correct } from './reread/correct.ts';
import { claim } from './reread/ownership.ts';
import { combineShards, replacing } from './rows/combine.ts';
import { converter, leftOut, type Passage } from './rows/convert.ts';
import { sinkIdOf } from './sink-id.ts';
import { destinationOf, labelOf, type SinkName, type Sync } from './sync.ts';
import { shapeOf } from './transform/compile.ts';

export class Deliverer {
  private readonly converters = new WeakMap<Feed, { passage: Passage; convert(rows: Relation): Relation }>();

  constructor(
    private readonly sync: Sync,
    private readonly job: JobContext,
    private readonly ledger: Ledger,
    private readonly tableOf: (sink: SinkName) => Table | undefined,
  ) {}

  async deliver(work: Work, { changes, rereads = [], copies = [] }: CaptureBatch): Promise<Output[]> {
    const arrivals = new Map<SinkEntry, { shards: Relation[]; rowCount: number }>();
    for (const captured of changes) {
      const links = this.ledger.linksOf(captured.table);
      invariant(links.length > 0, 'a table is announced before its rows');
      for (const link of links) {
        invariant(!link.feed.awaitsReload, 'a new copy is announced before its rows');
        const arrival = arrivals.get(link.sink) ?? { shards: [], rowCount: 0 };
        arrival.shards.push(await this.convert(work, link, captured));
        arrival.rowCount += captured.rowCount;
        arrivals.set(link.sink, arrival);
      }
    }
    // A new copy may turn out to have no rows.
    const isCopying = (feed: Feed): boolean =>
      feed.awaitsReload || copies.some(({ table, done }) => !done && table === labelOf(feed));
    for (const sink of this.ledger.entries) {
      const isDue = sink.replacing && !sink.feeds.some(isCopying) && this.tableOf(sink);
      if (isDue && !arrivals.has(sink)) arrivals.set(sink, { shards: [], rowCount: 0 });
    }
    const suspects = rereads.filter(({ suspicion }) => suspicion);
    const doubted = new Set(suspects.flatMap(({ table }) => this.ledger.linksOf(table).map(({ sink }) => sink)));
    for (const sink of doubted) if (!arrivals.has(sink)) arrivals.set(sink, { shards: [], rowCount: 0 });
    const outputs: Output[] = [];
    for (const [sink, { shards, rowCount }] of arrivals) {
      const table = this.tableOf(sink)!;
      const rows = combineShards(table, shards);
      const correction = doubted.has(sink) && (await correct(work, this.job, this.sync, sink, table, rereads, rows));
      if (doubted.has(sink)) this.ledger.changed();
      const delivery = sink.replacing ? await replacing(work, table, rows) : correction || { rows, rowCount };
      if (shards.length > 0 || sink.replacing || correction)
        outputs.push({ sink: sinkIdOf(sink, table), table: labelOf(sink), ...delivery });
      if (!sink.replacing) continue;
      sink.replacing = undefined;
      await claim(sink, table);
      this.ledger.changed();
    }
    return outputs;
  }

  private async convert(work: Work, { sink, feed }: Link, { table: source, rows }: CapturedRows): Promise<Relation> {
    const { sync } = this;
    const table = this.tableOf(sink)!;
    const known = this.converters.get(feed);
    if (
      known?.passage.sink === table &&
      !known.passage.shape.expires &&
      isDeepStrictEqual(known.passage.source, source)
    ) {
      return known.convert(rows);
    }
    const { transform } = destinationOf(sync, source, sink)!;
    const shape = await shapeOf(work, sync, source, transform);
    const passage = { source, shape, sink: table, aliases: feed.aliases, softDelete: transform?.softDelete };
    const left = leftOut(passage);
    if (left && left !== (known && leftOut(known.passage))) {
      this.job.notice(
        'warning',
        `table ${table.name} has no column for ${left} of ${labelOf(source)}, whose values are left out`,
      );
    }
    const convert = converter(work, sync, passage);
    this.converters.set(feed, { passage, convert });
    return convert(rows);
  }
}
