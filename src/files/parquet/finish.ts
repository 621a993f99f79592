// Turns a file that the engine wrote into Paimon's data files. The engine keeps the order of rows only within one
// file, so files are rolled here, by moving whole row groups.
import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import type { Field } from '../../types/data-type.ts';
import type { WrittenFile } from '../file-format.ts';
import { schemaColumns } from './file-schema.ts';
import { encodeFooter, MAGIC, readFooter, readRange } from './footer.ts';
import { type ChunkBytes, isNanosecond, widenChunk } from './int96.ts';
import { type Layout, layOut } from './layout.ts';
import { type Chunk, type Footer, footerCodec, type RowGroup } from './metadata.ts';
import { fieldStats } from './statistics.ts';

export interface Finish {
  readonly fields: readonly Field[];
  readonly targetSize: number;
  readonly zstdLevel: number;
  /** The file's last column is not NULL in the rows to count. It takes a few bytes, and the footer forgets it. */
  readonly tallies: boolean;
  readonly signal: AbortSignal;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const chunksOf = (group: RowGroup): Chunk[] => group.columns.map((column) => column.chunk);
const startOf = (chunk: Chunk): number => chunk.dictionaryOffset ?? chunk.dataOffset;
const sizeOf = (chunks: readonly Chunk[]): number => sum(chunks.map((chunk) => chunk.size));

export async function finishFile(path: string, group: number, finish: Finish): Promise<WrittenFile[]> {
  const footer = readFooter(path, footerCodec);
  const columns = schemaColumns(footer.schema, path);
  const layout = layOut(columns, finish.fields);
  const inOrder = footer.rowGroups.map(({ columns: written, ...rest }) => ({
    ...rest,
    columns: [...layout.leaves.map((leaf) => written[leaf.written]!), ...(finish.tallies ? written.slice(-1) : [])],
  }));
  const pieces = cut(inOrder, finish.targetSize);
  const firstStays =
    pieces.length > 0 &&
    columns.length === finish.fields.length + Number(finish.tallies) &&
    !layout.leaves.some((leaf) => isNanosecond(leaf.type));
  const files: WrittenFile[] = [];
  const source = openSync(path, 'r+');
  try {
    // Last first, as finishing the first piece in place cuts off the others.
    for (const [i, groups] of [...pieces.entries()].reverse()) {
      const stays = i === 0 && firstStays;
      const target = stays ? path : `${path}.${i}`;
      const output = stays ? source : openSync(target, 'wx');
      try {
        const chunks = stays
          ? groups.map((kept) => chunksOf(kept).slice(0, layout.leaves.length))
          : await copyGroups(source, output, groups, layout, finish);
        const last = chunks.at(-1)!.at(-1)!;
        const end = startOf(last) + last.size;
        const rewritten = rewriteFooter(footer, layout, groups, chunks);
        const size = writeAt(output, end, encodeFooter(rewritten));
        if (stays) ftruncateSync(output, size);
        const { rowCount } = rewritten;
        const tally = finish.tallies
          ? rowCount - sum(groups.map((some) => chunksOf(some).at(-1)!.statistics!.nullCount!))
          : 0;
        files.unshift({ path: target, size, group, rowCount, tally, stats: fieldStats(layout, groups) });
      } finally {
        if (!stays) closeSync(output);
      }
    }
  } finally {
    closeSync(source);
  }
  if (!firstStays) await rm(path);
  return files;
}

/** Runs of row groups, each of which ends with the group that reaches `targetSize`. */
function cut(groups: readonly RowGroup[], targetSize: number): RowGroup[][] {
  const pieces: RowGroup[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const group of groups) {
    if (size >= targetSize) {
      pieces.push([]);
      size = 0;
    }
    pieces.at(-1)!.push(group);
    size += sizeOf(chunksOf(group));
  }
  return pieces;
}

/** Holds one column chunk in memory at a time. Returns each group's chunks as they now lie. */
async function copyGroups(
  source: number,
  output: number,
  groups: readonly RowGroup[],
  layout: Layout,
  finish: Finish,
): Promise<Chunk[][]> {
  let end = writeAt(output, 0, MAGIC);
  const copied: Chunk[][] = [];
  for (const group of groups) {
    await setImmediate();
    finish.signal.throwIfAborted();
    const chunks: Chunk[] = [];
    for (const [i, leaf] of layout.leaves.entries()) {
      const { chunk } = group.columns[i]!;
      let part: ChunkBytes = { chunk: moved(chunk, 0), bytes: readRange(source, startOf(chunk), chunk.size) };
      if (isNanosecond(leaf.type)) part = await widenChunk(part, leaf.levelRuns, finish.zstdLevel);
      chunks.push(moved(part.chunk, end));
      end = writeAt(output, end, part.bytes);
    }
    copied.push(chunks);
  }
  return copied;
}

function moved(chunk: Chunk, start: number): Chunk {
  const dictionaryOffset = chunk.dictionaryOffset === undefined ? undefined : start;
  return { ...chunk, dictionaryOffset, dataOffset: chunk.dataOffset - startOf(chunk) + start };
}

/** Returns the position after the bytes. */
function writeAt(file: number, position: number, bytes: Buffer): number {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(file, bytes, done, bytes.length - done, position + done);
  }
  return position + bytes.length;
}

function rewriteFooter(
  footer: Footer,
  layout: Layout,
  groups: readonly RowGroup[],
  chunks: readonly Chunk[][],
): Footer {
  return {
    ...footer,
    schema: layout.schema,
    columnOrders: layout.leaves.map(() => ({ byType: {} })),
    rowCount: sum(groups.map((group) => group.rowCount)),
    rowGroups: chunks.map((parts, i) => ({
      columns: parts.map((chunk, leaf) => ({ offset: 0, chunk: { ...chunk, path: layout.leaves[leaf]!.path } })),
      rowCount: groups[i]!.rowCount,
      offset: startOf(parts[0]!),
      size: sizeOf(parts),
      rawSize: sum(parts.map((chunk) => chunk.rawSize)),
    })),
  };
}
