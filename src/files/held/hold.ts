import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { HeldColumn } from './column.ts';
import { Memory } from './memory.ts';

/** The part of the engine's budget that the process may hold beside it. */
const MEMORY_SHARE = 1 / 8;
const MOST_BYTES = 2 ** 30;
/** What sorting a row takes. */
const BYTES_PER_ROW = 20;
/** After so many rows, they are taken to be like the rest. */
const SAMPLE_ROWS = 8192;
const SPARE_ROWS = 100_000;

let heldBytes = 0;

export interface HeldRows {
  readonly length: number;
  readonly columns: readonly HeldColumn[];
  /** For what else lasts as long as they do. */
  readonly memory: Memory;
  /** Ends their use, as the end of the work does at the latest. */
  release(): void;
}

/** The rows of a query, of which there are about `expected`. Undefined if they are far more, or do not fit in memory. */
export async function holdRows(work: Work, relation: Relation, expected: number): Promise<HeldRows | undefined> {
  const { memory, reserve, release } = claim(work);
  const least = expected * (BYTES_PER_ROW + 4 * relation.types.length);
  if (!reserve(least)) return release();
  const columns = relation.types.map((type) => new HeldColumn(type, memory, expected));
  let bytes = 0;
  for await (const vectors of work.vectors(relation)) {
    // One chunk of wide rows can be larger than the whole budget.
    if (!reserve(vectors.reduce((sum, vector) => sum + vector.byteSize(), bytes))) return release();
    for (const [i, column] of columns.entries()) column.append(vectors[i]!);
    const { length } = columns[0]!;
    bytes = columns.reduce((sum, column) => sum + column.byteLength, length * BYTES_PER_ROW);
    const projected = length < SAMPLE_ROWS ? 0 : Math.ceil((bytes * expected) / length);
    if (!reserve(Math.max(least, bytes, projected)) || length > 2 * expected + SPARE_ROWS) return release();
  }
  return { length: columns[0]!.length, columns, memory, release };
}

/** A part of the budget that all held rows share. `reserve` sets its size, and tells whether there is so much. */
function claim(work: Work): { memory: Memory; reserve(bytes: number): boolean; release(): undefined } {
  const memory = new Memory();
  let reserved = 0;
  const reserve = (bytes: number): boolean => {
    heldBytes += bytes - reserved;
    reserved = bytes;
    return heldBytes <= Math.min(MOST_BYTES, work.memory * MEMORY_SHARE);
  };
  const release = (): undefined => {
    reserve(0);
    memory.release();
  };
  work.defer(release);
  return { memory, reserve, release };
}
