import { join } from 'node:path';
import type { Work } from '../engine/work.ts';
import type { Field } from '../types/data-type.ts';
import type { Options } from '../types/options.ts';
import type { Column, Selection } from './buffer/column.ts';
import { buffersOf } from './buffer/row-buffer.ts';
import type { FileFormat, FileWriter, WriterFactory, WrittenFile } from './file-format.ts';

/** What the engine scans in one task. */
const ROW_GROUP_ROWS = 122_880;
const ROW_GROUP_BYTES = 2 ** 25;
const LEAST_ROW_GROUP_BYTES = 2 ** 16;

/** A column that holds one value, which every row gets. */
export interface Constant {
  readonly constant: Column;
}

const zeros = new Int32Array(ROW_GROUP_ROWS);
let names = 0;

/** Writes rows in order, starting a new file whenever one has reached its target size. */
export class FileRoller {
  private readonly finished: Promise<WrittenFile>[] = [];
  private writer: FileWriter | undefined;

  constructor(
    private readonly open: WriterFactory,
    private readonly folder: string,
    private readonly targetSize: number,
  ) {}

  /** `sources` has an entry for each field. `visit` learns which file, by number, takes which rows. */
  async write(
    sources: readonly (Column | Constant)[],
    ids: Int32Array,
    signal: AbortSignal,
    visit?: (file: number, ids: Int32Array) => void,
  ): Promise<void> {
    const rowBytes = sources.reduce(
      (sum, source) => sum + ('constant' in source ? 0 : source.plainLength / source.length),
      1,
    );
    const groupBytes = Math.max(LEAST_ROW_GROUP_BYTES, Math.min(ROW_GROUP_BYTES, this.targetSize / 4));
    const groups = Math.ceil(ids.length / Math.min(ROW_GROUP_ROWS, Math.ceil(groupBytes / rowBytes)));
    const groupRows = Math.ceil(ids.length / groups);
    for (let start = 0; start < ids.length; start += groupRows) {
      signal.throwIfAborted();
      if (this.writer && this.writer.size >= this.targetSize) this.endFile();
      this.writer ??= this.open(join(this.folder, `rows-${process.pid}-${names++}`));
      const some = ids.subarray(start, start + groupRows);
      visit?.(this.finished.length, some);
      const selections = new Map(
        sources.map((source): [unknown, Selection] => [
          source,
          'constant' in source
            ? { column: source.constant, ids: zeros.subarray(0, some.length) }
            : { column: source, ids: some },
        ]),
      );
      await this.writer.write(sources.map((source) => selections.get(source)!));
    }
  }

  /** The next rows start a new file. */
  endFile(): void {
    if (!this.writer) return;
    const file = this.writer.finish();
    // A failure surfaces from `finish`.
    file.catch(() => undefined);
    this.finished.push(file);
    this.writer = undefined;
  }

  /** Waits until nothing is being written, also after a failure. The files come in the order of their rows. */
  async finish(): Promise<WrittenFile[]> {
    this.endFile();
    await Promise.allSettled(this.finished);
    return Promise.all(this.finished);
  }
}

export interface WriteRequest {
  readonly fields: readonly Field[];
  /** An existing local folder that receives the files, under names that mean nothing. */
  readonly folder: string;
  readonly targetSize: number;
  /** For the compression and the like. */
  readonly options: Options;
}

/** Writes a query's rows in their order. No rows give no file. */
export async function writeFiles(
  work: Work,
  format: FileFormat,
  sql: string,
  request: WriteRequest,
): Promise<WrittenFile[]> {
  const { fields, folder, targetSize, options } = request;
  const roller = new FileRoller(await format.writers(fields, options), folder, targetSize);
  try {
    for await (const { rows, ids } of buffersOf(work, { sql, types: fields.map(({ type }) => type) })) {
      await roller.write(rows.columns, ids, work.signal);
    }
  } catch (error) {
    await Promise.allSettled([roller.finish()]);
    throw error;
  }
  return roller.finish();
}
