import { open } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { ColumnStats } from '../../../format/stats.ts';
import { type Field, isNested } from '../../../types/data-type.ts';
import { compareDatums } from '../../../types/datum.ts';
import { LochanError, messageOf } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import type { Selection } from '../../buffer/column.ts';
import type { FileWriter, WriterFactory, WrittenFile } from '../../file-format.ts';
import { encodeFooter, MAGIC } from '../footer.ts';
import type { RowGroup } from '../metadata.ts';
import { type EncodedChunk, encodeChunk } from './chunk.ts';
import { type Compression, compressionOf } from './compression.ts';
import { type Layout, layOut } from './schema.ts';
import { shred } from './shred.ts';

/** In the form that Java parses before it trusts a file's statistics. */
const CREATED_BY = 'lochan version 1.0.0 (build 1)';
const UNKNOWN: ColumnStats = { min: null, max: null, nullCount: null };
/** Less waits in memory, so that a small file takes one write. */
const WRITE_BYTES = 2 ** 18;
const filesOpen = pLimit(16);

export async function parquetWriters(fields: readonly Field[], options: Options): Promise<WriterFactory> {
  const [layout, compression] = [layOut(fields), await compressionOf(options)];
  return (path) => new ParquetWriter(path, fields, layout, compression);
}

class ParquetWriter implements FileWriter {
  size = MAGIC.length;
  private unwritten: Buffer[] = [MAGIC];
  private written = 0;
  private readonly rowGroups: RowGroup[] = [];
  /** By row group, then by field. */
  private readonly stats: ColumnStats[][] = [];
  private stored: Promise<void> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly fields: readonly Field[],
    private readonly layout: Layout,
    private readonly compression: Compression,
  ) {}

  write(selections: readonly Selection[]): Promise<void> {
    // A key column and its copy are encoded once.
    const encode = (selection: Selection): Promise<EncodedChunk[]> =>
      Promise.all(shred(selection).map((leaf) => encodeChunk(leaf, this.compression)));
    const encoded = new Map(Array.from(new Set(selections), (selection) => [selection, encode(selection)]));
    const chunks = Promise.all(selections.map((selection) => encoded.get(selection)!));
    const previous = this.stored;
    this.stored = Promise.all([chunks, previous]).then(([byField]) =>
      this.addRowGroup(byField, selections[0]!.ids.length),
    );
    // A failure surfaces from the next call.
    this.stored.catch(() => undefined);
    return previous;
  }

  async finish(): Promise<WrittenFile> {
    await this.stored;
    const { rowGroups, layout, path } = this;
    const rowCount = rowGroups.reduce((sum, group) => sum + group.rowCount, 0);
    const columnOrders = layout.paths.flat().map(() => ({ byType: {} }));
    this.append([
      encodeFooter({ version: 1, schema: layout.schema, rowCount, rowGroups, createdBy: CREATED_BY, columnOrders }),
    ]);
    await this.flush();
    return { path, size: this.size, rowCount, stats: this.fields.map((_, field) => this.statsOf(field)) };
  }

  private async addRowGroup(byField: readonly EncodedChunk[][], rowCount: number): Promise<void> {
    const offset = this.size;
    const columns = byField.flatMap((chunks, field) =>
      chunks.map(({ parts, chunk }, leaf) => {
        const start = this.size;
        this.append(parts);
        const offsets = {
          dataOffset: start + chunk.dataOffset,
          dictionaryOffset: chunk.dictionaryOffset === undefined ? undefined : start,
        };
        return { offset: 0, chunk: { ...chunk, ...offsets, path: this.layout.paths[field]![leaf]! } };
      }),
    );
    const rawSize = columns.reduce((sum, { chunk }) => sum + chunk.rawSize, 0);
    this.rowGroups.push({ columns, rowCount, rawSize, offset, size: this.size - offset });
    this.stats.push(byField.map((chunks) => chunks[0]!.stats));
    if (this.size - this.written >= WRITE_BYTES) await this.flush();
  }

  private append(parts: readonly Buffer[]): void {
    this.unwritten.push(...parts);
    for (const part of parts) this.size += part.length;
  }

  private async flush(): Promise<void> {
    const parts = this.unwritten;
    [this.unwritten, this.written] = [[], this.size];
    await filesOpen(appendParts, this.path, parts).catch((cause) => {
      throw new LochanError('unavailable', `cannot write ${this.path}: ${messageOf(cause)}`, { cause });
    });
  }

  private statsOf(field: number): ColumnStats {
    // A leaf's null count cannot tell a NULL row or list from a NULL inside it.
    if (isNested(this.fields[field]!.type)) return UNKNOWN;
    const all = this.stats.map((byField) => byField[field]!);
    const nullCount = all.reduce((sum, stats) => sum + stats.nullCount!, 0);
    const valued = all.filter((stats, i) => stats.nullCount !== this.rowGroups[i]!.rowCount);
    if (valued.length === 0 || valued.some(({ min }) => min === null)) return { ...UNKNOWN, nullCount };
    const sorted = (end: 'min' | 'max'): ColumnStats['min'][] => valued.map((stats) => stats[end]).sort(compareDatums);
    return { min: sorted('min')[0]!, max: sorted('max').at(-1)!, nullCount };
  }
}

/** The file is open only meanwhile, since a write may go to thousands of partitions at once. */
async function appendParts(path: string, parts: readonly Buffer[]): Promise<void> {
  const file = await open(path, 'a');
  try {
    const { bytesWritten } = await file.writev(parts);
    // A full disk shows as a short write, and as an error only at the next.
    if (bytesWritten < parts.reduce((sum, part) => sum + part.length, 0))
      await file.appendFile(Buffer.concat(parts).subarray(bytesWritten));
  } finally {
    await file.close();
  }
}
