// Records on their way to the engine, which parses them.
import type { Work } from '../../../engine/work.ts';
import { type GroupFile, groupFilesSql, writeGroup } from '../../../files/spool/group-file.ts';
import { PlainColumn } from '../../../files/spool/plain-column.ts';
import { storageOf } from '../../../files/spool/storage.ts';
import { viewOf } from '../../../types/bytes/views.ts';
import { types } from '../../../types/data-type.ts';
import type { TextInput } from '../../text/text-input.ts';
import { describePartition, type Partition } from '../client/cluster.ts';
import type { Slice } from '../records/batch-builder.ts';
import type { RecordCursor } from '../records/batch-reader.ts';

const COLUMNS = {
  /** Numbers the records of a read. */
  arrival: types.bigint,
  /** A position in the list of partitions. */
  part: types.int,
  record_offset: types.bigint,
  millis: types.bigint,
  leader_epoch: types.int,
  append_time: types.int,
  record_key: types.bytes,
  record_value: types.bytes,
  /** A JSON object whose names and values are bytes in hexadecimal. */
  headers: types.string,
} as const;

export const SPOOLED = Object.keys(COLUMNS);

/** A group is parsed by one thread. */
const GROUP_BYTES = 2 ** 21;
const FIXED_BYTES = 40;

export interface Needs {
  readonly keys: boolean;
  readonly headers: boolean;
}

interface Group {
  readonly columns: readonly PlainColumn[];
  rowCount: number;
  byteCount: number;
}

export class RecordSpool {
  count = 0;
  byteCount = 0;
  newestTime = -1;
  private readonly groups: Group[] = [];
  private source: Buffer | undefined;
  private view = viewOf(new Uint8Array());

  constructor(
    private readonly needs: Needs,
    private readonly firstArrival: number,
  ) {}

  add(part: number, record: RecordCursor): void {
    if ((this.groups.at(-1)?.byteCount ?? GROUP_BYTES) >= GROUP_BYTES) this.startGroup();
    if (record.bytes !== this.source) [this.source, this.view] = [record.bytes, viewOf(record.bytes)];
    const group = this.groups.at(-1)!;
    const { columns } = group;
    const row = group.rowCount++;
    columns[0]!.int64(this.firstArrival + this.count++);
    columns[1]!.int32(part);
    columns[2]!.int64(record.offset);
    columns[3]!.int64(record.time);
    columns[4]!.int32(record.leaderEpoch);
    columns[5]!.int32(record.appendTime ? 1 : 0);
    let size = FIXED_BYTES + this.copy(columns[7]!, row, record.value);
    if (this.needs.keys) size += this.copy(columns[6]!, row, record.key);
    else columns[6]!.int32(0);
    if (this.needs.headers) size += addHeaders(columns[8]!, record);
    else columns[8]!.int32(0);
    group.byteCount += size;
    this.byteCount += size;
    if (record.time > this.newestTime) this.newestTime = record.time;
  }

  /** Files that last as long as the work. */
  async save(work: Work): Promise<GroupFile[]> {
    const elements = Object.entries(COLUMNS).map(([name, type]) => ({ name, ...storageOf(type).element }));
    const files: GroupFile[] = [];
    for (const group of this.groups) files.push(writeGroup(await work.scratchPath(), group, elements));
    return files;
  }

  /** With room for a little more than the last one holds, which spares the columns their growing. */
  private startGroup(): void {
    const columns = Object.values(COLUMNS).map((type, i) => {
      const column = new PlainColumn(storageOf(type).width);
      column.extend(Math.ceil(1.1 * (this.groups.at(-1)?.columns[i]?.length ?? 0)));
      column.clear();
      return column;
    });
    this.groups.push({ columns, rowCount: 0, byteCount: 0 });
  }

  private copy(column: PlainColumn, row: number, { start, length }: Slice): number {
    if (length < 0) column.nulls.push(row);
    else column.copy(this.view, start, length);
    return length;
  }
}

/** Of headers with one name the last counts, as in Flink. */
function addHeaders(column: PlainColumn, record: RecordCursor): number {
  const hex = (bytes: string | Uint8Array): string => `"${Buffer.from(bytes).toString('hex')}"`;
  const members = [...new Map(record.headers())].map(([name, value]) => `${hex(name)}:${value && hex(value)}`);
  const json = `{${members}}`;
  column.text(json);
  return json.length;
}

/** The records, with a column `careful` that is true while a failure's place is being looked for. */
export function spooledInput(work: Work, files: readonly GroupFile[], partitions: readonly Partition[]): TextInput {
  const records = (some: readonly GroupFile[], careful: boolean): string =>
    `SELECT *, arrival AS record, ${careful} AS careful FROM ${groupFilesSql(some)}`;
  async function placeOf(record: number): Promise<string> {
    const query = `SELECT part, record_offset FROM ${groupFilesSql(files)} WHERE arrival = ${record}`;
    const [[part, offset]] = (await work.rows(query, [types.int, types.bigint])) as [[number, bigint]];
    return `${describePartition(partitions[part]!)}, offset ${offset}`;
  }
  // One file at a time, so that an early bad record is the one that is reported.
  const each = files.map((file) => ({
    numbered: records([file], true),
    placeOf,
    checkStructure: async (): Promise<void> => {},
  }));
  return { sql: records(files, false), files: each };
}
