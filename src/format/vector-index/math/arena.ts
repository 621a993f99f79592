import compile from 'watr/compile';
import { invalid, invariant } from '../../../types/errors.ts';
import type { Metric } from '../metric.ts';
import { KERNELS_SOURCE, type Kernels } from './kernels.ts';

const PAGE = 2 ** 16;
const MOST_BYTES = 2 ** 31 - 2 * PAGE;

/** Node's type declarations leave it out. */
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Kernels };
};

const compiled = new WebAssembly.Module(compile(KERNELS_SOURCE));

/** Memory that the kernels can reach. Its size is fixed, so its arrays stay valid, and untouched pages cost nothing. */
export class Arena {
  readonly kernels: Kernels;
  private readonly buffer: ArrayBuffer;
  private used = 0;

  /** A page is added to `capacity`, for the gaps between arrays and for kernels that read past an end. */
  constructor(capacity: number) {
    if (capacity > MOST_BYTES) {
      throw invalid(
        "one shard of a vector index cannot take more than 2 GB; build the index with a lower 'global-index.row-count-per-shard'",
      );
    }
    const memory = new WebAssembly.Memory({ initial: Math.ceil(capacity / PAGE) + 1 });
    this.buffer = memory.buffer;
    this.kernels = new WebAssembly.Instance(compiled, { arena: { memory } }).exports;
  }

  floats(length: number): Float32Array {
    return new Float32Array(this.buffer, this.take(4 * length), length);
  }

  bytes(length: number): Uint8Array {
    return new Uint8Array(this.buffer, this.take(length), length);
  }

  copyOf(values: Float32Array): Float32Array {
    const copy = this.floats(values.length);
    copy.set(values);
    return copy;
  }

  /** From `point` to the vector at this address. */
  distance(metric: Metric, point: Float32Array, address: number): number {
    if (metric === 'l2') return this.kernels.squaredDistance(point.byteOffset, address, point.length);
    return (metric === 'cosine' ? 1 : 0) - this.kernels.product(point.byteOffset, address, point.length);
  }

  /** Fills `out` with the distances from `point` to `vectors`. All three lie in the arena. */
  measure(metric: Metric, point: Float32Array, vectors: Float32Array, out: Float32Array): void {
    const count = vectors.length / point.length;
    const kernel = metric === 'l2' ? this.kernels.squaredDistances : this.kernels.products;
    kernel(point.byteOffset, vectors.byteOffset, count, point.length, out.byteOffset);
    if (metric === 'l2') return;
    const origin = metric === 'cosine' ? 1 : 0;
    for (let i = 0; i < count; i++) out[i] = origin - out[i]!;
  }

  private take(length: number): number {
    const start = this.used;
    this.used += Math.ceil(length / 4) * 4;
    // Large arrays start on a cache line.
    const gap = length < PAGE ? 0 : -start & 63;
    this.used += gap;
    invariant(this.used + 64 <= this.buffer.byteLength, 'an arena is large enough for its arrays');
    return start + gap;
  }
}
