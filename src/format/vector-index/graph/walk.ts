// Best-first search of a graph, which both building and searching are made of.
import type { Graph } from './graph.ts';

/** Gives `out` the distances of the first `count` nodes from some point. */
export type Measure = (nodes: Int32Array, count: number, out: Float32Array) => void;

/** No graph has nodes with more neighbours. */
const BATCH = 2048;

/** The state of one search: the nearest nodes that it has met, in order, and which of them it has looked past. */
export class Walk {
  nodes = new Int32Array(0);
  distances = new Float32Array(0);
  length = 0;
  private width = 0;
  private isExpanded = new Uint8Array(0);
  /** All before this place are expanded. */
  private cursor = 0;
  /** A node has been met if it holds the present round, which saves clearing them. */
  private readonly rounds: Uint16Array;
  private round = 0;
  private readonly fresh = new Int32Array(BATCH);
  private readonly freshDistances = new Float32Array(BATCH);

  constructor(size: number) {
    this.rounds = new Uint16Array(size);
  }

  /** Begins anew, and keeps this many nodes. */
  start(width: number, entry: number, measure: Measure): void {
    this.width = Math.min(width, this.rounds.length);
    if (this.width >= this.nodes.length) {
      this.nodes = new Int32Array(this.width + 1);
      this.distances = new Float32Array(this.width + 1);
      this.isExpanded = new Uint8Array(this.width + 1);
    }
    if (++this.round > 0xffff) {
      this.rounds.fill(0);
      this.round = 1;
    }
    this.length = 0;
    this.cursor = 0;
    this.fresh[0] = entry;
    this.meet(this.fresh, 0, 1, measure);
  }

  /** The place of the nearest node that is not yet expanded, which it now counts as; -1 at the end. */
  take(): number {
    while (this.cursor < this.length && this.isExpanded[this.cursor]) this.cursor++;
    if (this.cursor === this.length) return -1;
    this.isExpanded[this.cursor] = 1;
    return this.cursor;
  }

  /** Weighs those of the nodes from `start` to `end` that are new. */
  meet(nodes: Int32Array, start: number, end: number, measure: Measure): void {
    const { rounds, round, fresh, freshDistances } = this;
    let count = 0;
    for (let i = start; i < end; i++) {
      const node = nodes[i]!;
      fresh[count] = node;
      count += +(rounds[node] !== round);
      rounds[node] = round;
    }
    measure(fresh, count, freshDistances);
    for (let i = 0; i < count; i++) {
      const distance = freshDistances[i]!;
      if (this.length < this.width || distance < this.distances[this.length - 1]!) this.insert(fresh[i]!, distance);
    }
  }

  /** Goes on until the nearest nodes are all expanded. */
  explore({ slots, stride }: Graph, measure: Measure, onExpand?: (node: number, distance: number) => void): void {
    for (let place = this.take(); place >= 0; place = this.take()) {
      const node = this.nodes[place]!;
      onExpand?.(node, this.distances[place]!);
      this.meet(slots, node * stride + 1, node * stride + 1 + slots[node * stride]!, measure);
    }
  }

  private insert(node: number, distance: number): void {
    const { nodes, distances, isExpanded } = this;
    let place = this.length;
    for (; place > 0 && distances[place - 1]! > distance; place--) {
      nodes[place] = nodes[place - 1]!;
      distances[place] = distances[place - 1]!;
      isExpanded[place] = isExpanded[place - 1]!;
    }
    nodes[place] = node;
    distances[place] = distance;
    isExpanded[place] = 0;
    if (this.length < this.width) this.length++;
    if (place < this.cursor) this.cursor = place;
  }
}
