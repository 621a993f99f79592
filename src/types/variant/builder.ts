import { copyBytes } from '../bytes/views.ts';
import { invalid } from '../errors.ts';
import { DictionaryWriter } from './dictionary.ts';
import { Basic, malformed, requireDepth, widthOf, writeUnsigned } from './encoding.ts';
import { VariantReader } from './reader.ts';
import { requireSize, ScalarEncoder } from './scalars.ts';

const DROPPED = -1;
const MOST_SORTED_BY_INSERTION = 64;

/**
 * Builds one variant after another, in the canonical form, without an object for each part.
 *
 * Values go on a stack: write one to `scalars` and call `scalar`, or close a container over those since a `mark`.
 * Nothing can be laid out before `finish`, as a key's number depends on all the other keys.
 */
export class VariantBuilder {
  readonly scalars = new ScalarEncoder();
  private readonly dictionary = new DictionaryWriter();
  private readonly stack: number[] = [];
  private readonly keys: string[] = [];
  /** The nodes inside containers, those of each side by side. */
  private readonly links: number[] = [];
  // These have an entry for each node. Children come before their parent.
  private readonly kinds: number[] = [];
  /** A position in `scalars` or in `links`. */
  private readonly starts: number[] = [];
  /** A scalar's bytes, or a container's children. */
  private readonly counts: number[] = [];
  /** A position in `keys`, if it is a member. */
  private readonly names: number[] = [];
  private readonly sizes: number[] = [];
  private readonly heads: number[] = [];
  private readonly positions: number[] = [];
  private height = 0;
  private nodeCount = 0;
  private keyCount = 0;
  private linkCount = 0;
  private taken = 0;
  private copiesLeft = 0;

  /** Starts a variant. */
  begin(): this {
    this.height = this.nodeCount = this.keyCount = this.linkCount = this.taken = 0;
    this.scalars.clear();
    return this;
  }

  mark(): number {
    return this.height;
  }

  /** Pushes what was last written to `scalars`. */
  scalar(): void {
    const { length } = this.scalars;
    this.push(Basic.primitive, this.taken, length - this.taken);
    this.taken = length;
  }

  /** Makes the topmost value a member. */
  name(key: string): void {
    this.names[this.stack[this.height - 1]!] = this.keyCount;
    this.keys[this.keyCount++] = key;
  }

  object(mark: number): void {
    this.close(Basic.object, mark);
  }

  array(mark: number): void {
    this.close(Basic.array, mark);
  }

  /** Pushes a value of another variant. */
  copy(reader: VariantReader, at: number): void {
    this.copiesLeft = reader.end - at;
    this.copyValue(reader, at, 0);
  }

  /** The one value on the stack, after its metadata. With `lastWins`, an object may repeat a key. */
  finish(lastWins = false): Buffer {
    this.dictionary.assign(this.keys, this.keyCount);
    const { metadata } = this.dictionary;
    const hasDropped = this.measure(lastWins);
    const size = metadata.length + this.sizes[this.nodeCount - 1]!;
    requireSize(size);
    const bytes = Buffer.allocUnsafe(size);
    copyBytes(metadata, 0, metadata.length, bytes, 0);
    this.layOut(bytes, metadata.length);
    if (!hasDropped) return bytes;
    // The metadata still lists the keys inside the dropped values.
    const reader = new VariantReader();
    this.begin().copy(reader, reader.open(bytes));
    return this.finish();
  }

  private copyValue(reader: VariantReader, at: number, depth: number): void {
    // Values that share bytes could otherwise stand for a tree of any size.
    if (this.copiesLeft-- <= 0) throw malformed('its values overlap');
    if (reader.isScalar(at)) {
      this.scalars.copy(reader, at);
      this.scalar();
      return;
    }
    requireDepth(depth + 1);
    const mark = this.height;
    const isObject = reader.isObject(at);
    for (let i = 0, count = reader.count(at); i < count; i++) {
      this.copyValue(reader, reader.child(at, i), depth + 1);
      if (isObject) this.name(reader.key(at, i));
    }
    this.close(isObject ? Basic.object : Basic.array, mark);
  }

  private close(kind: number, mark: number): void {
    const start = this.linkCount;
    for (let i = mark; i < this.height; i++) this.links[this.linkCount++] = this.stack[i]!;
    this.height = mark;
    this.push(kind, start, this.linkCount - start);
  }

  private push(kind: number, start: number, count: number): void {
    const node = this.nodeCount++;
    this.kinds[node] = kind;
    this.starts[node] = start;
    this.counts[node] = this.sizes[node] = count;
    this.names[node] = this.heads[node] = 0;
    this.positions[node] = DROPPED;
    this.stack[this.height++] = node;
  }

  private idOf(node: number): number {
    return this.dictionary.ids[this.names[node]!]!;
  }

  /** Gives each container its first byte and its size. True if members were dropped. */
  private measure(lastWins: boolean): boolean {
    const { kinds, starts, counts, sizes, links } = this;
    let hasDropped = false;
    for (let node = 0; node < this.nodeCount; node++) {
      const kind = kinds[node]!;
      if (kind === Basic.primitive) continue;
      const start = starts[node]!;
      const count = kind === Basic.object ? this.order(start, counts[node]!, lastWins) : counts[node]!;
      hasDropped ||= count < counts[node]!;
      counts[node] = count;
      let content = 0;
      for (let i = start; i < start + count; i++) content += sizes[links[i]!]!;
      const isLarge = Number(count > 0xff);
      const offsetWidth = widthOf(content);
      const idWidth = kind === Basic.array ? 0 : count === 0 ? 1 : widthOf(this.idOf(links[start + count - 1]!));
      const flags = kind === Basic.array ? isLarge << 4 : (isLarge << 6) | ((idWidth - 1) << 4);
      this.heads[node] = flags | ((offsetWidth - 1) << 2) | kind;
      sizes[node] = (isLarge ? 5 : 2) + count * idWidth + (count + 1) * offsetWidth + content;
    }
    return hasDropped;
  }

  /** Sorts an object's members by key, and gives how many stay. */
  private order(start: number, count: number, lastWins: boolean): number {
    const { links } = this;
    const end = start + count;
    if (count > MOST_SORTED_BY_INSERTION) {
      const sorted = links.slice(start, end).sort((left, right) => this.idOf(left) - this.idOf(right));
      for (let i = 0; i < count; i++) links[start + i] = sorted[i]!;
    }
    let kept = start;
    for (let i = start; i < end; i++) {
      const node = links[i]!;
      const id = this.idOf(node);
      let at = kept;
      while (at > start && this.idOf(links[at - 1]!) > id) at--;
      if (at > start && this.idOf(links[at - 1]!) === id) {
        if (!lastWins) throw invalid(`an object has the key ${JSON.stringify(this.keys[this.names[node]!])} twice`);
        links[at - 1] = node;
        continue;
      }
      for (let later = kept++; later > at; later--) links[later] = links[later - 1]!;
      links[at] = node;
    }
    return kept - start;
  }

  /** Parents first, as they place their children. */
  private layOut(bytes: Buffer, rootAt: number): void {
    const { kinds, starts, counts, sizes, links, positions } = this;
    positions[this.nodeCount - 1] = rootAt;
    for (let node = this.nodeCount - 1; node >= 0; node--) {
      let at = positions[node]!;
      if (at === DROPPED) continue;
      const start = starts[node]!;
      const count = counts[node]!;
      if (kinds[node] === Basic.primitive) {
        copyBytes(this.scalars.bytes, start, count, bytes, at);
        continue;
      }
      const head = this.heads[node]!;
      bytes[at] = head;
      at = writeUnsigned(bytes, at + 1, count > 0xff ? 4 : 1, count);
      if (kinds[node] === Basic.object) {
        for (let i = 0; i < count; i++)
          at = writeUnsigned(bytes, at, ((head >> 4) & 3) + 1, this.idOf(links[start + i]!));
      }
      const width = ((head >> 2) & 3) + 1;
      const content = at + (count + 1) * width;
      let offset = 0;
      for (let i = start; i < start + count; i++) {
        at = writeUnsigned(bytes, at, width, offset);
        positions[links[i]!] = content + offset;
        offset += sizes[links[i]!]!;
      }
      writeUnsigned(bytes, at, width, offset);
    }
  }
}
