// HNSW's layers. Nodes are numbered at random, and each layer holds the first of those below it, so node 0 is in all.

import { bytesOf } from '../../../types/bytes/views.ts';
import { GraphBuilder, NODES_PER_PAUSE } from '../graph/builder.ts';
import { Graph } from '../graph/graph.ts';
import type { Space } from '../graph/space.ts';
import { type Measure, Walk } from '../graph/walk.ts';
import type { Pause } from '../index-kind.ts';

/** Above HNSW's usual 1, which leaves so few edges that searches by product miss more. */
const ALPHA = 1.2;
/** Greedy descent alone can end in the wrong cluster. */
const UPPER_WIDTH = 4;

/** The lowest first. Each layer is `m` times smaller than the one below. */
function shapesOf(count: number, m: number): { size: number; degree: number }[] {
  const shapes = [{ size: count, degree: Math.min(2 * m, count) }];
  for (let size = Math.floor(count / m); size > 1; size = Math.floor(size / m)) shapes.push({ size, degree: m });
  return shapes;
}

/** Small graphs are stored with 16-bit numbers. */
const storedArray = (count: number): Uint16ArrayConstructor | Int32ArrayConstructor =>
  count <= 2 ** 16 ? Uint16Array : Int32Array;

export function layersSize(count: number, m: number): number {
  const slots = shapesOf(count, m).reduce((sum, { size, degree }) => sum + size * (degree + 1), 0);
  return slots * storedArray(count).BYTES_PER_ELEMENT;
}

export async function buildLayers(space: Space, m: number, width: number, pause: Pause): Promise<Uint8Array[]> {
  const walk = new Walk(space.size);
  const topDown = shapesOf(space.size, m)
    .map(({ size, degree }) => new GraphBuilder(space, walk, size, { degree, width: Math.max(width, m), alpha: ALPHA }))
    .reverse();
  for (let node = 1; node < space.size; node++) {
    let entry = 0;
    for (const builder of topDown) {
      entry =
        node < builder.graph.size ? builder.insert(node, entry) : descend(walk, builder.graph, entry, space.from(node));
    }
    if (node % NODES_PER_PAUSE === 0) await pause();
  }
  const pieces: Uint8Array[] = [];
  for (const builder of topDown)
    pieces.unshift(bytesOf(new (storedArray(space.size))((await builder.finish(0, pause)).slots)));
  return pieces;
}

/** The lowest first; undefined if they are damaged. */
export function decodeLayers(bytes: Uint8Array, count: number, m: number): Graph[] | undefined {
  const slots = new Int32Array(new (storedArray(count))(new Uint8Array(bytes).buffer));
  let end = 0;
  const layers = shapesOf(count, m).map(({ size, degree }) => {
    end += size * (degree + 1);
    return new Graph(size, degree, slots.subarray(end - size * (degree + 1), end));
  });
  return layers.every(({ isSound }) => isSound) ? layers : undefined;
}

/** Leaves the nearest nodes that it finds in the walk. */
export function searchLayers(walk: Walk, layers: readonly Graph[], width: number, measure: Measure): void {
  let entry = 0;
  for (let level = layers.length - 1; level > 0; level--) entry = descend(walk, layers[level]!, entry, measure);
  walk.start(width, entry, measure);
  walk.explore(layers[0]!, measure);
}

function descend(walk: Walk, layer: Graph, entry: number, measure: Measure): number {
  walk.start(UPPER_WIDTH, entry, measure);
  walk.explore(layer, measure);
  return walk.nodes[0]!;
}
