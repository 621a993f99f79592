/** Edges between nodes that are numbered from 0. Each node has a slot: its count of neighbours, and then those. */
export class Graph {
  readonly stride: number;

  constructor(
    readonly size: number,
    /** The most neighbours that a node can have. */
    readonly capacity: number,
    readonly slots: Int32Array = new Int32Array(size * (capacity + 1)),
  ) {
    this.stride = capacity + 1;
  }

  neighbours(node: number): Int32Array {
    const slot = node * this.stride;
    return this.slots.subarray(slot + 1, slot + 1 + this.slots[slot]!);
  }

  degree(node: number): number {
    return this.slots[node * this.stride]!;
  }

  replace(node: number, neighbours: ArrayLike<number>): void {
    this.slots[node * this.stride] = neighbours.length;
    this.slots.set(neighbours, node * this.stride + 1);
  }

  add(node: number, neighbour: number): void {
    const slot = node * this.stride;
    this.slots[slot + ++this.slots[slot]!] = neighbour;
  }

  /** Whether no edge leads outside it. */
  get isSound(): boolean {
    const { slots, stride, size } = this;
    for (let slot = 0; slot < slots.length; slot += stride) {
      const degree = slots[slot]!;
      if (degree < 0 || degree > this.capacity) return false;
      for (let i = slot + 1; i <= slot + degree; i++) if (slots[i]! >>> 0 >= size) return false;
    }
    return true;
  }

  /** Appends to `order`, breadth first, `start` and the nodes behind it that are not yet `reached`. */
  reach(start: number, reached: Uint8Array, order: number[] = []): number[] {
    reached[start] = 1;
    for (let next = order.push(start) - 1; next < order.length; next++) {
      for (const neighbour of this.neighbours(order[next]!)) {
        if (!reached[neighbour]) order.push(neighbour);
        reached[neighbour] = 1;
      }
    }
    return order;
  }
}
