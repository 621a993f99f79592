// Flink plans a statement only if its tables exist. For those that a script has yet to make, the gateway gets empty ones
// in its own temporary folder.
import type { Table } from '../table/table.ts';
import type { Options } from '../types/options.ts';
import type { Gateway } from './gateway.ts';
import { catalogStatement } from './sql/declarations.ts';
import { flinkName } from './sql/text.ts';

const FOLDER = 'file:/tmp';

export class StandIns {
  private readonly database: string;
  private readonly known: string[] = [];

  constructor(private readonly gateway: Gateway) {
    this.database = `lochan-${gateway.environment.uuid()}`;
  }

  /** With these, declaring the table makes its stand-in. */
  optionsFor({ path, schema }: Table): Options {
    const key = `${path} ${schema.timeMillis}`;
    if (!this.known.includes(key)) this.known.push(key);
    return { path: `${FOLDER}/${this.database}.db/t${this.known.indexOf(key)}`, 'auto-create': 'true' };
  }

  /** It never fails, as they are only a few small files. */
  async remove(): Promise<void> {
    if (this.known.length === 0) return;
    const dropping = this.gateway.rows({
      settings: {},
      declarations: [catalogStatement('stand_ins', { type: 'paimon', warehouse: FOLDER })],
      statement: `DROP DATABASE IF EXISTS ${flinkName(['stand_ins', this.database])} CASCADE`,
    });
    await Promise.allSettled([dropping]);
  }
}
