// Builds and drops vector indexes.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, type Predicate } from '../../expr/predicate.ts';
import type { IndexEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { INDEX_KINDS } from '../../format/vector-index/kinds.ts';
import type { Metric } from '../../format/vector-index/metric.ts';
import { vectorBuildOptions } from '../../format/vector-index/options.ts';
import { dimensionOf, typeName } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { commit, conflictError } from '../commit/commit.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { partitionSatisfies } from '../log/partition.ts';
import { declaredOptions } from '../options/declared.ts';
import { findOption } from '../options/known.ts';
import type { PlacedFile } from '../scan/records.ts';
import { bucketsAt, planScan } from '../scan/scan.ts';
import { alterTable } from '../schema/alter.ts';
import { splitsColumns } from '../tracking/options.ts';
import { withRowIds } from '../tracking/row-ids.ts';
import { Draft } from '../write/draft.ts';
import { roomFor } from './cache.ts';
import { openShard } from './open-index.ts';
import { indexOptions, PLAIN_METRIC, requestedMetric, searchOptions } from './options.ts';
import { pauseOf } from './pause.ts';
import {
  divided,
  holdsFloats,
  holdsVectors,
  removing,
  type Span,
  type StoredShard,
  shardsOf,
  without,
} from './shards.ts';
import { placeOfColumn, readVectors, spanOfRange, type VectorColumn } from './vectors.ts';

export interface IndexRequest extends VectorColumn {
  readonly type: string;
  readonly partitions: Predicate;
}

interface PlacedSpan extends Span {
  readonly place: BucketFiles;
}

const MOST_SHARD_BYTES = 2 ** 30;
const SAMPLED_ROWS = 2048;
const OTHER_TYPES = /^(ivf-rq|lumina.*|btree|bitmap|.*full-?text)$/;

function requireIndexable(request: IndexRequest): void {
  const { table, type } = request;
  const types = [...INDEX_KINDS.keys()];
  if (OTHER_TYPES.test(type))
    throw unsupported(`building a '${type}' index`, { remedy: `use one of ${types.join(', ')}` });
  if (!types.includes(type))
    throw invalid(`there is no index type '${type}'${didYouMean(type, types) || `; there are ${types.join(', ')}`}`);
  const stored = table.fields[request.position]!.type;
  if (!holdsFloats(stored)) {
    throw invalid(
      `a vector index needs a VECTOR or an ARRAY of FLOAT, but ${placeOfColumn(request)} is ${typeName(stored)}`,
    );
  }
  if (!splitsColumns(table)) {
    throw invalid(
      `a vector index needs an append table that was created with 'row-tracking.enabled' and 'data-evolution.enabled'; copy table ${table.name} into one, or search it without an index`,
    );
  }
}

/** The older name of the metric, the dimension that the rows show anyway, and hints that only tune Paimon's builder. */
const ALSO_KNOWN = /\.(metric|dimension|expected-vector-count|target-recall)$/;

/** A table may have options of the user's own, but one of a call that is not understood is a mistake. */
function requireKnownOptions({ table, type }: IndexRequest): void {
  const stray = Object.keys(table.overrides).find((key) => !findOption(key) && !ALSO_KNOWN.test(key));
  if (stray === undefined) return;
  const keys = declaredOptions.flatMap(([, group]) =>
    Object.values(group).map(({ key }) => key.replace('<index>', type)),
  );
  throw invalid(`an index of the type '${type}' has no option '${stray}'${didYouMean(stray, keys)}`);
}

/** Indexes the rows that the column's index does not cover yet, in one commit. Writers may go on meanwhile. */
export async function buildIndex(work: Work, request: IndexRequest): Promise<void> {
  requireIndexable(request);
  requireKnownOptions(request);
  const { table, position, type, partitions } = request;
  const field = table.fields[position]!;
  const base = await table.snapshots.latest();
  const buckets = await bucketsAt(work, table, { snapshot: base }, ALWAYS);
  const existing = shardsOf(table, buckets, field).filter(holdsVectors);
  const shape = await shapeOf(work, request, existing);
  const options = indexOptions(table, type, field);
  const kind = await INDEX_KINDS.get(type)!();
  if (shape.dimension) kind.check?.(options, shape.dimension);

  const chosen = buckets.filter(({ partition }) => partitionSatisfies(table, partition, partitions));
  const ranges = (await planScan(table, chosen, ALWAYS)).flat();
  const source = { table: withRowIds(table), position };
  const { spans, replaced } = planShards(ranges, existing, await shardSize(work, source, ranges, shape.dimension));
  await Draft.use(work, table, async (draft) => {
    const indexes = replaced.map(({ entry }) => removing(entry));
    for (const [i, span] of spans.entries()) {
      work.step(`indexing shard ${i + 1} of ${spans.length}`);
      const shard = await readVectors(work, source, ranges, span, shape.metric, shape.dimension);
      if (shard.ids.length === 0) continue;
      shape.dimension = shard.dimension;
      kind.check?.(options, shard.dimension);
      indexes.push(await writeShard(draft, request, base!, span, await kind.build(shard, options, pauseOf(work))));
    }
    const conflict = indexes.length > 0 && (await draft.commit({ kind: 'APPEND', base, files: [], indexes }));
    if (conflict) throw conflictError(table, conflict);
  });
  await rememberMetric(work, request, shape.metric);
}

/** What all shards of one column agree in. */
async function shapeOf(
  work: Work,
  request: IndexRequest,
  existing: readonly StoredShard[],
): Promise<{ metric: Metric; dimension: number | undefined }> {
  const { table, type } = request;
  const field = table.fields[request.position]!;
  const requested = requestedMetric(table, field);
  const inTheWay = (what: string): Error =>
    invalid(`${placeOfColumn(request)} has an index ${what}; drop that first, with sys.drop_global_index`);
  const rival = existing.find(({ entry }) => entry.file.type !== type);
  if (rival) throw inTheWay(`of the type '${rival.entry.file.type}'`);
  const index = existing[0] && (await openShard(work, table, existing[0]));
  if (index && requested && index.metric !== requested) throw inTheWay(`with the metric ${index.metric}`);
  const options = indexOptions(table, type, field);
  const { metric } = vectorBuildOptions;
  const stored = metric.isSet(options, type) ? undefined : searchOptions.queryMetric.read(table.options);
  return {
    metric: index?.metric ?? requested ?? stored ?? metric.read(options, type),
    dimension: index?.dimension ?? dimensionOf(field.type),
  };
}

/** Long vectors or little memory make shards smaller: a build holds each one's vectors twice. */
async function shardSize(
  work: Work,
  source: VectorColumn,
  ranges: readonly PlacedFile[],
  known: number | undefined,
): Promise<number> {
  const most = searchOptions.shardSize.read(source.table.options);
  const [sample] = ranges.slice(0, 1).flatMap((range) => divided(spanOfRange(range), SAMPLED_ROWS));
  const dimension = known ?? (sample && (await readVectors(work, source, ranges, sample, 'l2', undefined)).dimension);
  return dimension ? Math.min(most, Math.ceil(Math.min(MOST_SHARD_BYTES, roomFor(work) / 2) / (4 * dimension))) : most;
}

/** A shard covers consecutive ids of one partition. A small one is built again with the new rows beside it. */
function planShards(
  ranges: readonly PlacedFile[],
  existing: readonly StoredShard[],
  size: number,
): { spans: PlacedSpan[]; replaced: StoredShard[] } {
  const runs: PlacedSpan[] = [];
  for (const range of ranges.toSorted((a, b) => a.file.firstRowId! - b.file.firstRowId!)) {
    const [last, span] = [runs.at(-1), { ...spanOfRange(range), place: range.bucket as BucketFiles }];
    const follows = last?.end === span.start && last.place.partition.key === span.place.partition.key;
    runs.push(follows ? { ...runs.pop()!, end: span.end } : span);
  }
  const gaps = new Set(without(runs, existing).map(({ start }) => start));
  const replaced = existing.filter(
    ({ start, end }) =>
      end - start < size / 2 && gaps.has(end) && runs.some((run) => run.start <= start && end < run.end),
  );
  const kept = existing.filter((shard) => !replaced.includes(shard));
  return { spans: without(runs, kept).flatMap((span) => divided(span, size)), replaced };
}

/** Paimon's note of the snapshot that an index was built from: a magic number, a version and the id. */
function sourceNote({ id }: Snapshot): Buffer {
  const note = Buffer.alloc(16);
  note.write('DEIX');
  note.writeInt32BE(1, 4);
  note.writeBigInt64BE(BigInt(id), 8);
  return note;
}

async function writeShard(
  draft: Draft,
  { table, position, type }: IndexRequest,
  base: Snapshot,
  { start, end, place }: PlacedSpan,
  pieces: readonly Uint8Array[],
): Promise<IndexEntry> {
  const name = `vector-${type}-global-${table.paths.newIndexName()}.index`;
  const localFile = join(await draft.stagingFolder(), name);
  await writeFile(localFile, pieces);
  const fieldId = table.fields[position]!.id!;
  const global = { firstRowId: start, lastRowId: end - 1, fieldId, meta: Buffer.from('{}'), source: sourceNote(base) };
  const file = { type, name, size: pieces.reduce((sum, { length }) => sum + length, 0), rowCount: end - start, global };
  await draft.adopt([{ name, localFile, path: table.paths.indexFile(place, file) }]);
  return { kind: 'add', partition: place.partition.bytes, bucket: place.bucket, file };
}

/** An update may drop every shard, and the rows must then still be ranked in the same way. */
async function rememberMetric(work: Work, { table, position }: VectorColumn, metric: Metric): Promise<void> {
  const field = table.fields[position]!;
  const key = `fields.${field.name}.distance.metric`;
  const namesAny = Object.keys(table.schema.options).some((name) => name.endsWith('metric'));
  if (namesAny ? table.schema.options[key] === metric : metric === PLAIN_METRIC) return;
  await alterTable(work, table, (definition) => ({ ...definition, options: { ...definition.options, [key]: metric } }));
}

/** Gives the number of files, of an index of any type. */
export async function dropIndex(work: Work, request: IndexRequest, dryRun: boolean): Promise<number> {
  const { table, type, partitions } = request;
  const base = await table.snapshots.latest();
  const buckets = await bucketsAt(work, table, { snapshot: base }, partitions);
  const chosen = buckets.filter(({ partition }) => partitionSatisfies(table, partition, partitions));
  const indexes = shardsOf(table, chosen, table.fields[request.position]!)
    .filter(({ entry }) => entry.file.type === type)
    .map(({ entry }) => removing(entry));
  if (indexes.length === 0 || dryRun) return indexes.length;
  const outcome = await commit(table, { kind: 'APPEND', base, files: [], indexes });
  if (outcome.kind === 'conflict') throw conflictError(table, outcome);
  return indexes.length;
}
