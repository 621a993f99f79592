import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Work } from '../../../engine/work.ts';
import type { Field } from '../../../types/data-type.ts';
import type { MysqlTable } from '../schema/table.ts';
import type { CharacterSets } from './character-sets.ts';
import { type ColumnPlan, planColumn } from './column-plan.ts';
import { type BufferOptions, RowBuffer } from './row-buffer.ts';

const BUDGET = 32 * 2 ** 20;

/** The folder and the memory that a job's row buffers share. */
export class Spool {
  /** The bytes of rows in memory, for each buffer that has some. */
  private readonly held = new Map<RowBuffer, number>();
  private total = 0;
  private files = 0;

  private constructor(
    private readonly folder: string,
    private readonly characterSets: Pick<CharacterSets, 'decoder'>,
    private readonly budget: number,
  ) {}

  /** Its files go when `lifetime` ends. */
  static async open(lifetime: Work, characterSets: Pick<CharacterSets, 'decoder'>, budget = BUDGET): Promise<Spool> {
    const folder = await lifetime.scratchPath();
    await mkdir(folder);
    return new Spool(folder, characterSets, budget);
  }

  /** `fields` are the table's columns as they are mapped. */
  async buffer(table: MysqlTable, fields: readonly Field[], options: BufferOptions = {}): Promise<RowBuffer> {
    const plans: ColumnPlan[] = [];
    for (const [i, column] of table.columns.entries()) {
      const isKey = table.primaryKey.includes(column.name);
      plans.push({
        ...planColumn(column, fields[i]!.type, await this.characterSets.decoder(column.charset ?? 'binary')),
        isKey,
        onEpoch: isKey ? options.epochKeys?.listener(table, column.name) : undefined,
      });
    }
    return new RowBuffer(this, table, plans, options);
  }

  newPath(): string {
    return join(this.folder, `${this.files++}.parquet`);
  }

  /** Notes what a buffer has in memory. Over the budget, the buffer with the most moves its rows to disk. */
  account(buffer: RowBuffer, bytes: number): void {
    this.total += bytes - (this.held.get(buffer) ?? 0);
    if (bytes === 0) this.held.delete(buffer);
    else this.held.set(buffer, bytes);
    if (bytes === 0 || this.total <= this.budget) return;
    const [largest] = [...this.held].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
    largest.release();
  }
}
