export interface Neighbour {
  readonly id: number;
  readonly distance: number;
}

/** Keeps the nearest of the candidates that it is offered. Of two that are equally near, the lower id wins. */
export class Nearest {
  /** No candidate further than this can get in. */
  bound = Number.POSITIVE_INFINITY;
  // A heap with the furthest on top.
  private readonly ids: number[] = [];
  private readonly distances: number[] = [];

  constructor(readonly limit: number) {}

  get full(): boolean {
    return this.ids.length === this.limit;
  }

  offer(id: number, distance: number): void {
    if (!(distance <= this.bound)) return;
    if (!this.full) this.add(id, distance);
    else if (this.isFurther(0, id, distance)) this.replaceFurthest(id, distance);
    if (this.full) this.bound = this.distances[0]!;
  }

  /** The nearest first. */
  sorted(): Neighbour[] {
    const neighbours = this.ids.map((id, i) => ({ id, distance: this.distances[i]! }));
    return neighbours.sort((a, b) => a.distance - b.distance || a.id - b.id);
  }

  private add(id: number, distance: number): void {
    let slot = this.ids.length;
    for (let parent = (slot - 1) >> 1; slot > 0 && !this.isFurther(parent, id, distance); parent = (slot - 1) >> 1) {
      this.put(slot, this.ids[parent]!, this.distances[parent]!);
      slot = parent;
    }
    this.put(slot, id, distance);
  }

  private replaceFurthest(id: number, distance: number): void {
    const { ids, distances } = this;
    let slot = 0;
    for (let child = 1; child < ids.length; child = 2 * slot + 1) {
      if (child + 1 < ids.length && this.isFurther(child + 1, ids[child]!, distances[child]!)) child++;
      if (!this.isFurther(child, id, distance)) break;
      this.put(slot, ids[child]!, distances[child]!);
      slot = child;
    }
    this.put(slot, id, distance);
  }

  private isFurther(slot: number, id: number, distance: number): boolean {
    const held = this.distances[slot]!;
    return held > distance || (held === distance && this.ids[slot]! > id);
  }

  private put(slot: number, id: number, distance: number): void {
    this.ids[slot] = id;
    this.distances[slot] = distance;
  }
}
