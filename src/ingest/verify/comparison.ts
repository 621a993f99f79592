// What is compared for one table of the lake: which source tables, through which mapping, and in which columns.
import type { CapturedTable } from '../../connectors/capture.ts';
import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { partitionExpiryOptions } from '../../table/history/partition-expiry.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import { allFields } from '../../table/scan/records.ts';
import type { Table } from '../../table/table.ts';
import type { SinkEntry } from '../ledger.ts';
import { columnFor, converter, type Passage } from '../rows/convert.ts';
import { type Destination, keyOf, labelOf, type Sync } from '../sync.ts';
import { shapeOf } from '../transform/compile.ts';

export interface Route {
  readonly source: CapturedTable;
  readonly destination: Destination;
}

export interface Shard {
  readonly source: CapturedTable;
  convert(rows: Relation): Relation;
  /** Compared columns that only other shards fill. */
  readonly unfilled: readonly number[];
}

/** Columns are positions in the sink's fields. */
export interface Comparison {
  /** The `keyOf` the sink's name. */
  readonly key: string;
  readonly sink: Table;
  readonly shards: readonly Shard[];
  readonly compared: readonly number[];
  /** Compared columns that are younger than some of the rows. */
  readonly late: readonly number[];
  /** What pairs two rows: the key, or else the columns that every row has had from the start. */
  readonly identity: readonly number[];
  /** Completes "… rows stay, as", if the sink is meant to keep rows that the source has lost. */
  readonly keepsRows: string | undefined;
  readonly passages: readonly Passage[];
  /** It is meant to lose rows that the source still has. */
  readonly expires: boolean;
  /** On the columns that are not compared. */
  readonly notes: readonly string[];
  /** Set when something makes the outcome worthless. */
  spoilt?: string | undefined;
}

/** Gives the reason instead, if the sink's rows do not follow from the source's present ones. */
export async function planComparison(
  work: Work,
  sync: Sync,
  sink: Table,
  routes: readonly Route[],
  entry: SinkEntry | undefined,
): Promise<Comparison | string> {
  const engine = sink.primaryKey.length > 0 ? mergeOptions.engine.read(sink.options) : 'deduplicate';
  if (engine !== 'deduplicate') return `under the merge engine '${engine}' a row depends on its history`;
  if (mergeOptions.rowKindField.isSet(sink.options))
    return `'${mergeOptions.rowKindField.key}' decides which rows stay`;
  const passages: Passage[] = [];
  for (const { source, destination } of routes) {
    const { transform } = destination;
    const shape = await shapeOf(work, sync, source, transform);
    if (shape.conditionVaries) return `the filter of ${labelOf(source)} may choose other rows each time`;
    const aliases = entry?.feeds.find((feed) => keyOf(feed) === keyOf(source))?.aliases;
    passages.push({ source, shape, sink, aliases, softDelete: transform?.softDelete });
  }

  const nameOf = (position: number): string => sink.fields[position]!.name;
  const fills = (passage: Passage, position: number): boolean => columnFor(passage, nameOf(position)) !== undefined;
  const columns = allFields(sink);
  const kept = columns.filter((at) => !passages.some((passage) => fills(passage, at)));
  const volatile = columns.filter((at) => passages.some((passage) => columnFor(passage, nameOf(at))?.varies));
  const compared = columns.filter((at) => !kept.includes(at) && !volatile.includes(at));
  if (compared.length === 0) return 'none of its columns follows from the source';
  if (!sink.primaryKey.every((at) => compared.includes(at))) return 'its key does not follow from the source';

  const founding = new Set((await sink.schemas.get(0)).fields.map(({ id }) => id));
  const isLate = (at: number): boolean =>
    !founding.has(sink.fields[at]!.id) || entry?.feeds.some((feed) => feed.lateColumns?.includes(nameOf(at))) === true;
  const shards = passages.map((passage) => ({
    source: passage.source,
    convert: converter(work, sync, passage),
    unfilled: compared.filter((at) => !fills(passage, at)),
  }));
  const isConstant = (at: number): boolean => !isLate(at) && !shards.some(({ unfilled }) => unfilled.includes(at));
  return {
    key: keyOf(routes[0]!.destination.table),
    sink,
    shards,
    compared,
    late: compared.filter(isLate),
    identity: sink.primaryKey.length > 0 ? sink.primaryKey : compared.filter(isConstant),
    keepsRows: whyRowsStay(sink, passages, entry),
    passages,
    expires: partitionExpiryOptions.time.isSet(sink.options),
    notes: [
      ...kept.map((at) => `column '${nameOf(at)}' is only in the lake`),
      ...volatile.map((at) => `column '${nameOf(at)}' depends on when or how its row arrived`),
      ...new Set(passages.flatMap(leftOut).map((name) => `column '${name}' is only in the source`)),
    ],
  };
}

function leftOut(passage: Passage): string[] {
  const taken = new Set(passage.sink.fields.map(({ name }) => columnFor(passage, name)));
  return passage.shape.columns.flatMap((column) => (taken.has(column) ? [] : column.field.name));
}

function whyRowsStay(sink: Table, passages: readonly Passage[], entry: SinkEntry | undefined): string | undefined {
  if (mergeOptions.ignoreDelete.read(sink.options)) return `the table has '${mergeOptions.ignoreDelete.key}'`;
  if (passages.some(({ softDelete }) => softDelete)) return 'deletes are soft';
  const gone = entry?.feeds.find((feed) => feed.ended);
  if (gone) return `${labelOf(gone)} was ${gone.ended}, and its rows were not removed`;
  return entry?.keepsRemoved ? 'a TRUNCATE or DROP in the source was not applied' : undefined;
}
