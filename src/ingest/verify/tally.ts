import type { Work } from '../../engine/work.ts';
import type { Comparison } from './comparison.ts';

/** For each comparison, rows that gather in the engine, which spills them to disk. */
export class Tally {
  private readonly tables = new Map<Comparison, string>();

  constructor(private readonly work: Work) {}

  async add(comparison: Comparison, sql: string): Promise<void> {
    const table = this.tables.get(comparison);
    if (table) await this.work.run(`INSERT INTO ${table} ${sql}`);
    else this.tables.set(comparison, (await this.work.stage({ sql, types: [] })).table);
  }

  /** Undefined until something is added. */
  tableOf(comparison: Comparison): string | undefined {
    return this.tables.get(comparison);
  }
}
