import { invalid } from '../../../types/errors.ts';
import { littleEndian } from '../wire/cursor.ts';

/** Names one transaction. */
export interface Gtid {
  /** A server's UUID, or `uuid:tag`, in lower case. */
  readonly source: string;
  readonly number: number;
}

/** Both ends are included. */
type Range = readonly [first: number, last: number];

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const TAG = /^[a-z_][a-z0-9_]{0,31}$/;
const RANGE = /^(\d+)(?:\s*-\s*(\d+))?$/;

export class GtidSet {
  /** Each list is sorted and not empty, and its ranges neither overlap nor touch. */
  private readonly ranges = new Map<string, Range[]>();

  /** Reads MySQL's notation, such as `uuid:1-5:8:tag:1-3,uuid:1`. */
  static parse(text: string): GtidSet {
    const set = new GtidSet();
    const malformed = (part: string): Error =>
      invalid(`'${part}' is not a GTID set, such as 3e11fa47-71ca-11e1-9e33-c80aa9429562:1-23`);
    for (const part of text.split(',').filter((part) => part.trim() !== '')) {
      const [uuid, ...pieces] = part.split(':').map((piece) => piece.trim().toLowerCase()) as [string, ...string[]];
      if (!UUID.test(uuid)) throw malformed(part);
      let source = uuid;
      for (const piece of pieces) {
        const [, first, last = first] = RANGE.exec(piece) ?? [];
        const range = [Number(first), Number(last)] as const;
        if (TAG.test(piece)) source = `${uuid}:${piece}`;
        else if (range[0] >= 1 && range[1] >= range[0] && Number.isSafeInteger(range[1])) set.addRange(source, range);
        else throw malformed(part);
      }
    }
    return set;
  }

  get isEmpty(): boolean {
    return this.ranges.size === 0;
  }

  add({ source, number }: Gtid): void {
    this.addRange(source, [number, number]);
  }

  has({ source, number }: Gtid): boolean {
    return (this.ranges.get(source)?.findLast(([first]) => first <= number)?.[1] ?? 0) >= number;
  }

  contains(other: GtidSet): boolean {
    return other.minus(this).isEmpty;
  }

  clone(): GtidSet {
    const copy = new GtidSet();
    for (const [source, ranges] of this.ranges) copy.ranges.set(source, [...ranges]);
    return copy;
  }

  union(other: GtidSet): GtidSet {
    const result = this.clone();
    for (const [source, ranges] of other.ranges) for (const range of ranges) result.addRange(source, range);
    return result;
  }

  minus(other: GtidSet): GtidSet {
    const result = new GtidSet();
    for (const [source, ranges] of this.ranges) {
      const cuts = other.ranges.get(source) ?? [];
      let next = 0;
      for (let [first, last] of ranges) {
        for (; next < cuts.length && cuts[next]![0] <= last; next++) {
          const [cutFirst, cutLast] = cuts[next]!;
          if (cutFirst > first) result.addRange(source, [first, cutFirst - 1]);
          first = Math.max(first, cutLast + 1);
          if (cutLast > last) break;
        }
        if (first <= last) result.addRange(source, [first, last]);
      }
    }
    return result;
  }

  /** As the server prints it, but on one line. */
  toString(): string {
    let previous: string | undefined;
    const parts = this.sorted().map(({ uuid, tag, ranges }) => {
      const start = uuid === previous ? '' : `,${uuid}`;
      previous = uuid;
      const numbers = ranges.map(([first, last]) => (first === last ? `:${first}` : `:${first}-${last}`));
      return start + (tag && `:${tag}`) + numbers.join('');
    });
    return parts.join('').slice(1);
  }

  /** For a request to the server. The form with tags needs MySQL 8.3, so only a set that has tags takes it. */
  encode(): Buffer {
    const sources = this.sorted();
    const tagged = sources.some(({ tag }) => tag !== '');
    const count = tagged
      ? [Buffer.of(1), littleEndian(sources.length, 6), Buffer.of(1)]
      : [littleEndian(sources.length, 8)];
    const entries = sources.flatMap(({ uuid, tag, ranges }) => [
      Buffer.from(uuid.replaceAll('-', ''), 'hex'),
      ...(tagged ? [Buffer.of(tag.length * 2), Buffer.from(tag)] : []),
      littleEndian(ranges.length, 8),
      ...ranges.flatMap(([first, last]) => [littleEndian(first, 8), littleEndian(last + 1, 8)]),
    ]);
    return Buffer.concat([...count, ...entries]);
  }

  private sorted(): { uuid: string; tag: string; ranges: readonly Range[] }[] {
    return [...this.ranges.keys()].sort().map((source) => {
      const [uuid, tag = ''] = source.split(':');
      return { uuid: uuid!, tag, ranges: this.ranges.get(source)! };
    });
  }

  /** Searches from the end, where nearly every new transaction belongs. */
  private addRange(source: string, [first, last]: Range): void {
    const ranges = this.ranges.get(source) ?? [];
    this.ranges.set(source, ranges);
    let end = ranges.length;
    while (end > 0 && ranges[end - 1]![0] > last + 1) end--;
    let start = end;
    while (start > 0 && ranges[start - 1]![1] >= first - 1) start--;
    const merged: Range =
      start === end ? [first, last] : [Math.min(first, ranges[start]![0]), Math.max(last, ranges[end - 1]![1])];
    ranges.splice(start, end - start, merged);
  }
}
