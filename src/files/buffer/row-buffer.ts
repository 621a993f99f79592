import type { Relation } from '../../engine/relation.ts';
import type { Vector } from '../../engine/vector.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { type DataType, types } from '../../types/data-type.ts';
import { invariant, LochanError } from '../../types/errors.ts';
import { Column } from './column.ts';
import { trimPages } from './pages.ts';

/** A buffer's share of the engine's memory. */
const MEMORY_SHARE = 1 / 3;
/** Ids and addresses have 31 bits. */
const MAX_BYTES = 2 ** 31;
/** What a row's id, its tags and its sorting take. */
const BYTES_PER_ID = 25;
const MIN_ARRANGED_ROWS = 100_000;
/** A block's strings should fit the cache, and so should the ends of all blocks. */
const MIN_BLOCK_SHIFT = 15;
const MAX_BLOCKS = 128;

/** Fills a buffer's `groups`, and perhaps its `hashes`, as rows arrive. */
export interface Tagging {
  /** Columns of the query after those that the buffer keeps. */
  readonly extraTypes: readonly DataType[];
  tag(rows: RowBuffer, vectors: readonly Vector[], length: number): void;
}

/** For a query whose last column is each row's group. */
export const GIVEN_GROUPS: Tagging = {
  extraTypes: [types.int],
  tag: (rows, vectors) => void rows.groups.appendWords(vectors.at(-1)!.view(Int32Array)),
};

/** Rows on their way from the engine into files, held column by column. */
export class RowBuffer {
  readonly columns: readonly Column[];
  /** Where each row goes, such as its bucket, and a hash to decide that by. See `Tagging`. */
  readonly groups = new Column(types.int);
  readonly hashes = new Column(types.int);
  private readonly capacity: number;
  length = 0;

  constructor(
    private readonly work: Work,
    columnTypes: readonly DataType[],
  ) {
    this.columns = columnTypes.map((type) => new Column(type));
    this.capacity = capacityOf(work);
  }

  get isFull(): boolean {
    return this.columns.reduce((sum, { byteLength }) => sum + byteLength, this.length * BYTES_PER_ID) > this.capacity;
  }

  append(vectors: readonly Vector[], length: number, tagging?: Tagging): void {
    tagging?.tag(this, vectors, length);
    for (const [i, column] of this.columns.entries()) column.append(vectors[i]!);
    this.length += length;
  }

  /**
   * Adds the rows of a query, whose columns count by position, and returns their ids in the query's order. With `bounded`, it gives up once the buffer
   * is full, and returns nothing.
   *
   * A streamed result would run on one thread, and be copied. Instead every thread hands its vectors to a function as
   * it gets them, and the result, one id for each call, tells their order afterwards.
   */
  async collect(sql: string, tagging: Tagging | undefined, bounded: boolean): Promise<Int32Array | undefined> {
    const lengths = new Map<number, number>();
    const base = this.length;
    let overflowed = false;
    const parameters = [...this.columns.map(({ type }) => type), ...(tagging?.extraTypes ?? [])];
    const take = workFunction(this.work, {
      parameters,
      returns: types.int,
      volatile: true,
      compute: (vectors, length) => {
        overflowed ||= bounded && this.isFull;
        if (overflowed) throw new LochanError('cancelled', 'the rows do not fit in the buffer');
        const firstId = new Int32Array(length).fill(-1);
        firstId[0] = this.length;
        lengths.set(this.length, length);
        this.append(vectors, length, tagging);
        return firstId;
      },
    });
    const names = parameters.map((_, i) => `taken${i}`);
    const calls = `SELECT ${take(...names)} AS id FROM (${sql}) AS source(${names})`;
    const order = await this.work.rows(`SELECT id FROM (${calls}) WHERE id >= 0`, [types.int]).catch((error) => {
      if (!overflowed || this.work.signal.aborted) throw error;
    });
    if (!order) return undefined;
    const ids = new Int32Array(this.length - base);
    let at = 0;
    for (const [first] of order as [number][]) {
      fillRising(ids, at, lengths.get(first)!, first);
      at += lengths.get(first)!;
    }
    invariant(at === ids.length, 'the engine evaluates a volatile function once for each row of the result');
    return ids;
  }

  /**
   * Moves the rows into the order of `ids`, which lists them all, and updates `ids`. Fetching each column in a
   * scattered order would wait for memory once for every value, while scattered stores overlap.
   */
  arrange(ids: Int32Array): void {
    if (ids.length < MIN_ARRANGED_ROWS || isLocal(ids)) return;
    const blockShift = Math.max(MIN_BLOCK_SHIFT, 32 - Math.clz32(ids.length / MAX_BLOCKS));
    const moved = invert(ids);
    fillRising(ids, 0, ids.length, 0);
    this.hashes.release();
    for (const column of [...this.columns, this.groups]) column.move(moved, blockShift);
  }

  release(): void {
    for (const column of [...this.columns, this.groups, this.hashes]) column.release();
  }
}

function invert(ids: Int32Array): Int32Array {
  const positions = new Int32Array(ids.length);
  for (let i = 0; i < ids.length; i++) positions[ids[i]!] = i;
  return positions;
}

function fillRising(ids: Int32Array, start: number, count: number, first: number): Int32Array {
  for (let i = 0; i < count; i++) ids[start + i] = first + i;
  return ids;
}

/** Whether rows that follow each other in `ids` mostly lie close already, as when sorted runs are merged. */
function isLocal(ids: Int32Array): boolean {
  const samples = 64;
  let near = 0;
  for (let sample = 0; sample < samples; sample++) {
    const at = Math.floor((sample * (ids.length - 1)) / samples);
    if (Math.abs(ids[at + 1]! - ids[at]!) < 16) near++;
  }
  return near > samples / 3;
}

export const capacityOf = (work: Work): number => Math.min(MAX_BYTES, work.memory * MEMORY_SHARE);

export interface Buffered {
  readonly rows: RowBuffer;
  /** In the order of arrival. The consumer may reorder them. */
  readonly ids: Int32Array;
  /** They came from the query for a large result. */
  readonly streamed: boolean;
}

export interface BufferRequest {
  readonly tagging?: Tagging | undefined;
  /** The query to stream instead if the result does not fit in one buffer. */
  readonly largeSql?: string | undefined;
  /** The result is known not to fit. */
  readonly large?: boolean | undefined;
}

/** A relation's rows, in one buffer if they fit and otherwise in several. Each is valid until the next is asked for. */
export async function* buffersOf(
  work: Work,
  relation: Relation,
  request: BufferRequest = {},
): AsyncGenerator<Buffered> {
  const newBuffer = (): RowBuffer => new RowBuffer(work, relation.types);
  let rows = newBuffer();
  try {
    const ids = request.large ? undefined : await rows.collect(relation.sql, request.tagging, true);
    if (ids) {
      if (ids.length > 0) yield { rows, ids, streamed: false };
      return;
    }
    const inOrder = (): Buffered => ({
      rows,
      ids: fillRising(new Int32Array(rows.length), 0, rows.length, 0),
      streamed: true,
    });
    const startAgain = (): void => {
      rows.release();
      rows = newBuffer();
    };
    startAgain();
    for await (const vectors of work.vectors({
      sql: request.largeSql ?? relation.sql,
      types: [...relation.types, ...(request.tagging?.extraTypes ?? [])],
    })) {
      rows.append(vectors, vectors[0]!.length, request.tagging);
      if (!rows.isFull) continue;
      yield inOrder();
      startAgain();
    }
    if (rows.length > 0) yield inOrder();
  } finally {
    rows.release();
    work.defer(trimPages);
  }
}
