// From a query to files: groups, rolling, statistics and the tally, for every format that encodes columns.
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { ColumnStats } from '../../format/stats.ts';
import { type DataType, isNested, types } from '../../types/data-type.ts';
import type { WriteRequest, WrittenFile } from '../file-format.ts';
import { LocalOutput } from '../local-output.ts';
import type { Encoder, Output } from './codec.ts';
import { type ColumnBatch, countPresent } from './column.ts';
import { columnOf } from './from-vector.ts';
import { sliceBatch } from './reshape.ts';
import { mergeStats, statsOf } from './statistics.ts';

let files = 0;

class OpenFile {
  readonly output: LocalOutput;
  readonly encoder: Encoder;
  rowCount = 0;
  private tally = 0;
  private stats: ColumnStats[] | undefined;

  constructor(
    readonly group: number,
    folder: string,
    private readonly columnTypes: readonly DataType[],
    open: (output: Output) => Encoder,
  ) {
    this.output = new LocalOutput(join(folder, `columns-${process.pid}-${files++}`));
    this.encoder = open(this.output);
  }

  /** The most rows that the next batch may have. */
  get room(): number {
    const { stride } = this.encoder;
    return stride ? stride - (this.rowCount % stride) : Number.POSITIVE_INFINITY;
  }

  async add(batch: ColumnBatch, tally: number): Promise<void> {
    const stats = batch.columns.map((values, i) => statsOf(values, this.columnTypes[i]!));
    this.stats = this.stats?.map((before, i) => mergeStats(before, stats[i]!)) ?? stats;
    this.rowCount += batch.length;
    this.tally += tally;
    await this.encoder.add(batch, stats);
  }

  async finish(): Promise<WrittenFile> {
    const { output, group, rowCount, tally } = this;
    await this.encoder.finish();
    output.close();
    const stats = this.stats!.map((known, i) =>
      isNested(this.columnTypes[i]!) || Number.isNaN(known.max)
        ? { min: null, max: null, nullCount: known.nullCount }
        : known,
    );
    return { path: output.path, size: output.size || (await stat(output.path)).size, group, rowCount, tally, stats };
  }
}

/** `FileFormat.write` for a format. `open` is called for each file. */
export async function writeColumns(
  work: Work,
  request: WriteRequest,
  open: (output: Output) => Encoder,
): Promise<WrittenFile[]> {
  const columnTypes = request.fields.map((field) => field.type);
  const relation = { sql: orderedSql(request), types: [...columnTypes, types.int, types.boolean] };
  const written: WrittenFile[] = [];
  let file: OpenFile | undefined;
  try {
    for await (const vectors of work.vectors(relation)) {
      const groups = vectors.at(-2)!.view(Int32Array);
      const tallies = vectors.at(-1)!.view(Uint8Array);
      const chunk = { length: groups.length, columns: vectors.slice(0, -2).map(columnOf) };
      for (let start = 0, end = 0; start < chunk.length; start = end) {
        const group = groups[start]!;
        if (file && (file.group !== group || file.encoder.size >= request.targetSize)) {
          written.push(await file.finish());
          file = undefined;
        }
        file ??= new OpenFile(group, request.folder, columnTypes, open);
        end = Math.min(groups.lastIndexOf(group) + 1, start + file.room);
        await file.add(sliceBatch(chunk, columnTypes, start, end), countPresent(tallies, start, end));
      }
    }
    if (file) written.push(await file.finish());
    return written;
  } finally {
    file?.output.close();
  }
}

/** The fields, then each row's group and whether it is tallied. */
function orderedSql({ sql, fields, grouped, orderBy = [], tally = 'false' }: WriteRequest): string {
  const selected = [...fields.map((_, i) => column(i)), grouped ? 'grp' : '0', `(${tally}) IS TRUE`];
  return `SELECT ${selected.join(', ')} FROM (${sql})${grouped ? ` ORDER BY ${['grp', ...orderBy].join(', ')}` : ''}`;
}
