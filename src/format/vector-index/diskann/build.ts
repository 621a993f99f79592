import { bytesOf } from '../../../types/bytes/views.ts';
import { invalid } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { GraphBuilder, type GraphShape, NODES_PER_PAUSE } from '../graph/builder.ts';
import type { Graph } from '../graph/graph.ts';
import { diskAnnBuildOptions } from '../graph/options.ts';
import { pickRows, Space, shuffled } from '../graph/space.ts';
import { Walk } from '../graph/walk.ts';
import type { Pause, Shard } from '../index-kind.ts';
import { trainingSet } from '../ivf/clusters.ts';
import { quantize, trainQuantizer } from '../math/product-quantizer.ts';
import { vectorBuildOptions } from '../options.ts';
import { HALF_LIMIT, toHalves } from './halves.ts';
import { type Layout, MAX_DIMENSION, PAGE, recordSize, withHeader } from './header.ts';
import { encodePages } from './pages.ts';
import { encodeCodebook, encodeIds, packCodes } from './resident.ts';

const KIND = 'diskann';

const PRESETS = {
  fast_build: { degree: 48, width: 64, alpha: 1.15, encoding: 'f16' },
  balanced: { degree: 64, width: 100, alpha: 1.2, encoding: 'f16' },
  high_recall: { degree: 96, width: 200, alpha: 1.2, encoding: 'f32' },
} as const;

interface Settings extends GraphShape, Pick<Layout, 'parts' | 'bits' | 'numberSize' | 'interleaved'> {
  readonly seed: bigint;
}

/** Throws if they do not suit each other or the dimension. */
export function settingsOf(options: Options, dimension: number): Settings {
  const own = diskAnnBuildOptions;
  if (dimension > MAX_DIMENSION)
    throw invalid(`a diskann index takes vectors of up to ${MAX_DIMENSION} dimensions, not ${dimension}; use hnsw`);
  const preset = PRESETS[own.preset.read(options)];
  const degree = own.degree.read(options) ?? preset.degree;
  const width = own.width.read(options) ?? Math.max(preset.width, degree);
  if (width < degree) throw invalid(`'${own.width.key}' must be at least '${own.degree.key}', which is ${degree}`);
  const bits = Number(own.bits.read(options));
  const stated = vectorBuildOptions.parts.read(options, KIND);
  const byRatio = Math.round((32 * dimension * vectorBuildOptions.codeRatio.read(options, KIND)) / bits);
  const parts = stated === 'auto' ? Math.min(dimension, Math.max(1, byRatio)) : stated;
  if (parts > dimension) throw invalid(`'${KIND}.pq.m' must be at most the dimension, ${dimension}, not ${parts}`);
  const encoding = own.encoding.read(options);
  const numberSize = (encoding === 'auto' ? preset.encoding : encoding) === 'f16' ? 2 : 4;
  const interleaved = own.layout.read(options) === 'interleaved';
  if (interleaved && recordSize({ dimension, numberSize }) + 4 * degree > PAGE)
    throw invalid(`a vector and its edges do not fit in a page of ${PAGE} bytes; set '${own.layout.key}' = 'compact'`);
  const alpha = own.alpha.read(options) ?? preset.alpha;
  return { degree, width, alpha, parts, bits, numberSize, interleaved, seed: own.seed.read(options) };
}

export async function buildDiskAnn(shard: Shard, options: Options, pause: Pause): Promise<Uint8Array[]> {
  const { dimension, metric } = shard;
  const count = shard.ids.length;
  const settings = fitted(settingsOf(options, dimension), shard, options);
  const arrival = shuffled(count, Number(BigInt.asIntN(32, settings.seed)));
  const { graph, entry } = await buildGraph(new Space(shard, count).load(arrival), settings, pause);

  // The file numbers its nodes breadth first, which keeps neighbours on the same pages.
  const order = Int32Array.from(graph.reach(entry, new Uint8Array(count)));
  const numbers = inverse(order);
  const rows = order.map((node) => arrival[node]!);
  const vectors = pickRows(shard.vectors, dimension, rows);
  const layout: Layout = { ...settings, dimension, metric, count, entry: 0 };
  await pause();

  const { parts } = layout;
  const bounds = Array.from(
    { length: parts + 1 },
    (_, i) => i * Math.floor(dimension / parts) + Math.min(i, dimension % parts),
  );
  const quantizer = await trainQuantizer(
    trainingSet(shard.vectors, dimension, options, KIND),
    bounds,
    2 ** layout.bits,
    pause,
  );
  const codes = packCodes(layout, await quantize(quantizer, vectors, pause));
  const records = bytesOf(layout.numberSize === 2 ? toHalves(vectors) : vectors);
  await pause();
  const neighboursOf = (number: number): Int32Array =>
    graph
      .neighbours(order[number]!)
      .map((node) => numbers[node]!)
      .sort();
  return withHeader(layout, settings, {
    codebook: encodeCodebook(layout, quantizer),
    ids: encodeIds(rows.map((row) => shard.ids[row]!)),
    codes,
    order: bytesOf(inverse(rows)),
    ...(await encodePages(layout, neighboursOf, records, pause)),
    vectors: layout.interleaved ? new Uint8Array() : records,
  });
}

/** Numbers too large for 16 bits are stored in 32, unless the options insist. */
function fitted(settings: Settings, { vectors, dimension }: Shard, options: Options): Settings {
  if (settings.numberSize === 4 || vectors.every((value) => Math.abs(value) < HALF_LIMIT)) return settings;
  const { encoding } = diskAnnBuildOptions;
  if (encoding.read(options) === 'auto') return settingsOf({ ...options, [encoding.key]: 'f32' }, dimension);
  throw invalid(`a vector has a number of ${HALF_LIMIT} or more, which f16 cannot hold; set '${encoding.key}' = 'f32'`);
}

async function buildGraph(space: Space, shape: GraphShape, pause: Pause): Promise<{ graph: Graph; entry: number }> {
  const entry = space.middle();
  const builder = new GraphBuilder(space, new Walk(space.size), space.size, shape);
  for (let node = 0; node < space.size; node++) {
    if (node !== entry) builder.insert(node, entry);
    if (node % NODES_PER_PAUSE === 0) await pause();
  }
  return { graph: await builder.finish(entry, pause), entry };
}

function inverse(permutation: Int32Array): Int32Array {
  const places = new Int32Array(permutation.length);
  for (let place = 0; place < places.length; place++) places[permutation[place]!] = place;
  return places;
}
