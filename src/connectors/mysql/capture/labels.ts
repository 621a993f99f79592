// MySQL shows an ENUM's or a SET's true label only in a row. When a change is the first to use a label that may have been
// misprinted, it is looked up, and the rows that were given with the misprint are then read again.
import type { RowsEvent } from '../binlog/events.ts';
import { imagesOf } from '../binlog/row-images.ts';
import { doubtfulLabels, hasLabel, readTables } from '../schema/read.ts';
import type { MysqlTable } from '../schema/table.ts';
import type { Server } from './server.ts';
import type { Tables } from './tables.ts';

type Doubts = { readonly column: number; readonly label: number }[];

export class Labels {
  private readonly doubts = new WeakMap<MysqlTable, Doubts>();

  constructor(
    private readonly server: Server,
    private readonly tables: Tables,
  ) {}

  /** True if it has put the table up for `learn`. */
  noteRows(table: MysqlTable, event: RowsEvent): boolean {
    const doubts = this.doubtsOf(table);
    if (doubts.length === 0 || event.change === 'delete') return false;
    const mapped = event.table.columns();
    const isUsed = ({ column, label }: Doubts[number], value: Buffer | null | undefined): boolean =>
      !!value && !mapped[column]!.labels && hasLabel(table.columns[column]!, numberOf(value), label);
    const uses = imagesOf(event).some((image) => doubts.some((doubt) => isUsed(doubt, image[doubt.column])));
    return uses && this.tables.markMislabelled(table);
  }

  /** Between transactions, all of which the tables must show. */
  async learn(): Promise<void> {
    const { tables, server } = this;
    for (const name of tables.mislabelled) {
      const table = tables.find(name);
      const seen = new Set<string>();
      const [present] = table
        ? await readTables(server.connection, [table], (column, label) => seen.add(`${label} ${column}`))
        : [];
      // An ALTER TABLE that lies ahead may have moved the labels.
      const labelsOf = ({ name, labels }: MysqlTable['columns'][number]) => {
        const found = present?.columns.find((column) => column.name === name)?.labels;
        return labels?.map((label, at) =>
          seen.has(`${at} ${name}`) && misprint(found![at]!) === label ? found![at]! : label,
        );
      };
      const columns = table?.columns.map((column) =>
        column.labels ? { ...column, labels: labelsOf(column)! } : column,
      );
      tables.relabel(name, columns);
      const now = tables.find(name);
      if (!now) continue;
      // The checkpoint keeps them, since each search reads the whole table.
      const settled = this.doubtsOf(now).filter(({ column, label }) =>
        seen.has(`${label} ${now.columns[column]!.name}`),
      );
      tables.addTrueLabels(
        now,
        settled.map((doubt) => idOf(now, doubt)),
      );
      this.doubts.delete(now);
    }
  }

  private doubtsOf(table: MysqlTable): Doubts {
    let doubts = this.doubts.get(table);
    if (doubts) return doubts;
    const known = this.tables.trueLabelsOf(table);
    doubts = table.columns
      .flatMap((each, column) => doubtfulLabels(each).map((label) => ({ column, label })))
      .filter((doubt) => !known.includes(idOf(table, doubt)));
    this.doubts.set(table, doubts);
    return doubts;
  }
}

const idOf = ({ columns }: MysqlTable, { column, label }: Doubts[number]): string =>
  `${label} ${columns[column]!.name} ${columns[column]!.labels![label]}`;
const numberOf = (value: Buffer): bigint => value.reduceRight((number, byte) => (number << 8n) | BigInt(byte), 0n);
const misprint = (label: string): string => label.replace(/[\u{10000}-\u{10ffff}]/gu, '?');
