import type { Cells, ChangeKind } from '../api/types.ts';

export type Change = readonly [ChangeKind, ...Cells];

/** The rows that a stream of changes adds up to. An updated row keeps its place, and past `limit` the oldest go. */
export class LiveRows {
  /** When each row came. */
  readonly arrivals = new WeakMap<Cells, number>();
  /** Some rows have gone to make room. */
  overflowed = false;
  /** By place. A place is empty between an update's old row and its new one. */
  private readonly places = new Map<number, Cells | undefined>();
  private readonly placesOfRow = new Map<string, number[]>();
  private vacated: number[] = [];
  private refilled = 0;
  private nextPlace = 0;

  constructor(private readonly limit: number) {}

  get size(): number {
    return this.places.size;
  }

  apply(changes: readonly Change[], now: number): void {
    for (const [kind, ...row] of changes) {
      if (kind[0] === '+') {
        this.arrivals.set(row, now);
        this.add(
          row,
          kind === '+U' && this.refilled < this.vacated.length ? this.vacated[this.refilled++]! : this.nextPlace++,
        );
        continue;
      }
      const place = this.take(row);
      if (place === undefined) continue;
      if (kind === '-D') this.places.delete(place);
      else {
        this.places.set(place, undefined);
        this.vacated.push(place);
      }
    }
    for (const place of this.vacated.slice(this.refilled)) this.places.delete(place);
    [this.vacated, this.refilled] = [[], 0];
    this.makeRoom();
  }

  rows(): Cells[] {
    return [...this.places.values()] as Cells[];
  }

  private add(row: Cells, place: number): void {
    const key = JSON.stringify(row);
    const equal = this.placesOfRow.get(key);
    if (equal) equal.push(place);
    else this.placesOfRow.set(key, [place]);
    this.places.set(place, row);
  }

  /** Forgets where one such row is: at `place`, or the last that came. */
  private take(row: Cells, place?: number): number | undefined {
    const key = JSON.stringify(row);
    const equal = this.placesOfRow.get(key);
    if (equal?.length === 1) this.placesOfRow.delete(key);
    return place === undefined ? equal?.pop() : equal!.splice(equal!.indexOf(place), 1)[0];
  }

  private makeRoom(): void {
    for (const [place, row] of this.places) {
      if (this.places.size <= this.limit) return;
      this.take(row!, place);
      this.places.delete(place);
      this.overflowed = true;
    }
  }
}
