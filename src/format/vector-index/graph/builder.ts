// Builds a graph node by node. DiskANN's is one of these, and HNSW has one for each layer.
import type { Pause } from '../index-kind.ts';
import { Graph } from './graph.ts';
import type { Space } from './space.ts';
import type { Walk } from './walk.ts';

export interface GraphShape {
  /** The most neighbours that a node ends with. */
  readonly degree: number;
  /** The nodes that the search for a new node's neighbours keeps. */
  readonly width: number;
  /** An edge is left out if a chosen neighbour is this many times nearer to its end, by squared distance. */
  readonly alpha: number;
}

/** Room for edges past the degree, so that a node is not pruned at each new one. */
const SLACK = 1.3;
/** About a few milliseconds of work. */
export const NODES_PER_PAUSE = 8;

interface Candidate {
  readonly node: number;
  readonly distance: number;
  /** Its least distance to the first `compared` chosen nodes. */
  gap: number;
  compared: number;
}

const candidate = (node: number, distance: number): Candidate => ({
  node,
  distance,
  gap: Number.POSITIVE_INFINITY,
  compared: 0,
});

export class GraphBuilder {
  readonly graph: Graph;

  /** It holds the first `size` nodes of the space. */
  constructor(
    private readonly space: Space,
    private readonly walk: Walk,
    size: number,
    private readonly shape: GraphShape,
  ) {
    this.graph = new Graph(size, Math.ceil(shape.degree * SLACK));
  }

  /** Joins a new node to the graph, and gives the nearest node that it found on its way from `entry`. */
  insert(node: number, entry: number): number {
    const { graph, walk } = this;
    const measure = this.space.from(node);
    const passed: Candidate[] = [];
    walk.start(this.shape.width, entry, measure);
    walk.explore(graph, measure, (other, distance) => void passed.push(candidate(other, distance)));
    const chosen = this.choose(passed);
    graph.replace(node, chosen);
    for (const other of chosen) {
      if (graph.degree(other) === graph.capacity) this.prune(other);
      graph.add(other, node);
    }
    return walk.nodes[0]!;
  }

  /** The graph within its degree, in which every node can be reached from the entry. */
  async finish(entry: number, pause: Pause): Promise<Graph> {
    const { graph, shape } = this;
    const finished = new Graph(graph.size, shape.degree);
    for (let node = 0; node < graph.size; node++) {
      if (graph.degree(node) > shape.degree) this.prune(node);
      finished.replace(node, graph.neighbours(node));
      if (node % (8 * NODES_PER_PAUSE) === 0) await pause();
    }
    const reached = new Uint8Array(graph.size);
    finished.reach(entry, reached);
    for (let node = reached.indexOf(0); node >= 0; node = reached.indexOf(0, node)) {
      this.attach(finished, node, entry);
      finished.reach(node, reached);
      await pause();
    }
    return finished;
  }

  /** Gives an edge to a node that pruning has left without a way in, as it does most of many equal vectors. */
  private attach(graph: Graph, node: number, entry: number): void {
    const { walk } = this;
    const measure = this.space.from(node);
    walk.start(this.shape.width, entry, measure);
    walk.explore(graph, measure);
    const roomy = walk.nodes.subarray(0, walk.length).find((other) => graph.degree(other) < graph.capacity);
    if (roomy !== undefined) {
      graph.add(roomy, node);
      return;
    }
    // The node goes into the middle of an edge, whose end thus stays within reach.
    const edges = graph.neighbours(walk.nodes[0]!);
    const end = edges.at(-1)!;
    edges[edges.length - 1] = node;
    const others = graph.neighbours(node).filter((other) => other !== end);
    graph.replace(node, [...others.subarray(0, graph.capacity - 1), end]);
  }

  private prune(node: number): void {
    const { graph, space } = this;
    const candidates: Candidate[] = [];
    for (const other of graph.neighbours(node)) candidates.push(candidate(other, space.between(node, other)));
    graph.replace(node, this.choose(candidates));
  }

  /** Near neighbours in different directions. The strict rule goes first, or near nodes would crowd out the far. */
  private choose(candidates: Candidate[]): number[] {
    const { degree, alpha } = this.shape;
    const chosen: number[] = [];
    candidates.sort((left, right) => left.distance - right.distance);
    for (const factor of alpha > 1 ? [1, alpha] : [1]) {
      for (const each of candidates) {
        if (chosen.length === degree) return chosen;
        const least = each.distance / factor;
        while (each.gap > 0 && each.gap >= least && each.compared < chosen.length)
          each.gap = Math.min(each.gap, this.space.between(each.node, chosen[each.compared++]!));
        if (each.gap === 0 || each.gap < least) continue;
        chosen.push(each.node);
        each.gap = 0;
      }
    }
    return chosen;
  }
}
