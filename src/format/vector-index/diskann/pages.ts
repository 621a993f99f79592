// The edges and vectors of a DiskANN file, which stay on storage until a search comes by.
import { asBuffer, bytesOf, viewOf } from '../../../types/bytes/views.ts';
import type { IndexBytes, Pause } from '../index-kind.ts';
import { damagedIndex } from '../sections.ts';
import { HALF_VALUES } from './halves.ts';
import { type Header, type Layout, PAGE, recordSize } from './header.ts';

/** This many nodes share one 64-bit offset. */
const BLOCK = 16;
/** Set beside a node's degree if its neighbours are plain words, and not differences in varints. */
const PLAIN = 0x8000;
/** What one read fetches. Neighbours are numbered close together, so the rest is often of use too. */
const WINDOW = 8 * PAGE;

/** `neighboursOf` gives rising numbers. `records` holds the vectors, which go into the pages if they are interleaved. */
export async function encodePages(
  layout: Layout,
  neighboursOf: (node: number) => Int32Array,
  records: Uint8Array,
  pause: Pause,
): Promise<{ pages: Uint8Array; locators: Uint8Array }> {
  const { count } = layout;
  const beside = layout.interleaved ? recordSize(layout) : 0;
  const bases = new BigUint64Array(Math.ceil(count / BLOCK));
  const [offsets, degrees] = [new Uint16Array(count), new Uint16Array(count)];
  const pages = [new Uint8Array(PAGE)];
  const varints = new Uint8Array(5 * layout.degree);
  for (let node = 0, used = 0, base = 0; node < count; node++) {
    const neighbours = neighboursOf(node);
    const length = writeDifferences(neighbours, varints);
    const isPlain = neighbours.length > 0 && length >= neighbours.byteLength;
    const list = isPlain ? bytesOf(neighbours) : varints.subarray(0, length);
    // Even an empty list has to start within its page.
    if (used + beside + Math.max(1, list.length) > PAGE) {
      pages.push(new Uint8Array(PAGE));
      used = 0;
      await pause();
    }
    pages.at(-1)!.set(records.subarray(node * beside, (node + 1) * beside), used);
    pages.at(-1)!.set(list, used + beside);
    const offset = (pages.length - 1) * PAGE + used + beside;
    if (node % BLOCK === 0) {
      base = offset;
      bases[node / BLOCK] = BigInt(base);
    }
    offsets[node] = offset - base;
    degrees[node] = neighbours.length | (isPlain ? PLAIN : 0);
    used += beside + list.length;
  }
  return { pages: Buffer.concat(pages), locators: Buffer.concat([bases, offsets, degrees].map(bytesOf)) };
}

function writeDifferences(rising: Int32Array, out: Uint8Array): number {
  let at = 0;
  for (let i = 0; i < rising.length; i++) {
    let step = rising[i]! - (i > 0 ? rising[i - 1]! : 0);
    for (; step > 0x7f; step >>>= 7) out[at++] = step | 0x80;
    out[at++] = step;
  }
  return at;
}

/** A section that is read window by window, each once. */
class Windows {
  private readonly held: (DataView | undefined)[];
  private readonly reading = new Map<number, Promise<void>>();

  constructor(
    private readonly file: IndexBytes,
    private readonly section: { readonly offset: number; readonly length: number },
    readonly size: number,
  ) {
    this.held = Array.from({ length: Math.ceil(section.length / size) });
  }

  /** The window that has this offset, once it is fetched. */
  at(offset: number): DataView {
    return this.held[Math.floor(offset / this.size)]!;
  }

  /** Undefined if there is nothing to wait for. */
  fetch(offset: number): Promise<void> | undefined {
    const { size, section, reading } = this;
    const number = Math.floor(offset / size);
    if (this.held[number]) return undefined;
    const read = async (): Promise<void> => {
      const bytes = await this.file.read(
        section.offset + number * size,
        Math.min(size, section.length - number * size),
      );
      this.held[number] = viewOf(bytes);
    };
    if (!reading.has(number))
      reading.set(
        number,
        read().finally(() => reading.delete(number)),
      );
    return reading.get(number);
  }
}

export class Pages {
  private readonly offsets: Float64Array;
  private readonly degrees: Uint16Array;
  private readonly edges: Windows;
  private readonly vectors: Windows;

  constructor(
    private readonly file: IndexBytes,
    private readonly header: Header,
    section: Uint8Array,
  ) {
    const { count, sections, interleaved } = header;
    const record = recordSize(header);
    const locators = asBuffer(section);
    const basesEnd = 8 * Math.ceil(count / BLOCK);
    if (locators.length !== basesEnd + 4 * count) throw damagedIndex(file, 'its index of edges has the wrong length');
    this.offsets = new Float64Array(count);
    this.degrees = new Uint16Array(new Uint8Array(locators.subarray(basesEnd + 2 * count)).buffer);
    for (let node = 0, base = 0; node < count; node++) {
      if (node % BLOCK === 0) base = Number(locators.readBigUInt64LE((8 * node) / BLOCK));
      const offset = base + locators.readUInt16LE(basesEnd + 2 * node);
      const isInside = offset < sections.pages.length && (!interleaved || offset % PAGE >= record);
      if (!isInside || (this.degrees[node]! & ~PLAIN) > header.degree) throw this.badEdges();
      this.offsets[node] = offset;
    }
    this.edges = new Windows(file, sections.pages, WINDOW);
    this.vectors = interleaved ? this.edges : new Windows(file, sections.vectors, Math.floor(WINDOW / record) * record);
  }

  /** Undefined if they are all at hand. */
  fetchEdges(nodes: readonly number[]): Promise<unknown> | undefined {
    return allFetched(nodes.map((node) => this.edges.fetch(this.offsets[node]!)));
  }

  fetchVectors(nodes: readonly number[]): Promise<unknown> | undefined {
    return allFetched(nodes.map((node) => this.vectors.fetch(this.vectorOffset(node))));
  }

  /** Gives their count. */
  readEdges(node: number, out: Int32Array): number {
    const offset = this.offsets[node]!;
    const window = this.edges.at(offset);
    const [end, degree] = [window.byteLength, this.degrees[node]! & ~PLAIN];
    const isPlain = degree !== this.degrees[node];
    for (let i = 0, at = offset % WINDOW, neighbour = 0; i < degree; i++) {
      if (isPlain) {
        neighbour = at + 4 <= end ? window.getUint32(at, true) : -1;
        at += 4;
      } else {
        for (let shift = 0, byte = 0x80; byte > 0x7f; shift += 7) {
          if (at === end || shift > 28) throw this.badEdges();
          byte = window.getUint8(at++);
          neighbour += (byte & 0x7f) << shift;
        }
      }
      if (neighbour < 0 || neighbour >= this.header.count) throw this.badEdges();
      out[i] = neighbour;
    }
    return degree;
  }

  readVector(node: number, out: Float32Array): void {
    const offset = this.vectorOffset(node);
    const [window, at] = [this.vectors.at(offset), offset % this.vectors.size];
    if (this.header.numberSize === 4) for (let i = 0; i < out.length; i++) out[i] = window.getFloat32(at + 4 * i, true);
    else for (let i = 0; i < out.length; i++) out[i] = HALF_VALUES[window.getUint16(at + 2 * i, true)]!;
  }

  private vectorOffset(node: number): number {
    const record = recordSize(this.header);
    return this.header.interleaved ? this.offsets[node]! - record : node * record;
  }

  private badEdges(): Error {
    return damagedIndex(this.file, 'an edge leads outside its graph');
  }
}

function allFetched(reads: readonly (Promise<void> | undefined)[]): Promise<unknown> | undefined {
  return reads.some(Boolean) ? Promise.all(reads) : undefined;
}
