import pLimit from 'p-limit';
import { Column } from '../../files/buffer/column.ts';
import type { RowBuffer } from '../../files/buffer/row-buffer.ts';
import type { WrittenFile } from '../../files/file-format.ts';
import { type Constant, FileRoller } from '../../files/file-roller.ts';
import { fileFormat } from '../../files/formats.ts';
import { EMPTY_ROW, encodeRow } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { EMPTY_STATS, encodeStats, valueStatsOf } from '../../format/stats.ts';
import { type Field, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { lastNotAbove } from '../../types/search.ts';
import { wallClockAt } from '../history/wall-clock.ts';
import type { BucketPlace } from '../log/paths.ts';
import { hasIntegerKey, maxRememberedKeys, rememberKeys } from '../scan/integer-keys.ts';
import { KIND_FIELD, SEQUENCE_FIELD } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { allDone, type Draft } from './draft.ts';
import { targetFileSize, writeOptions } from './options.ts';

export type Purpose = 'write' | 'compaction' | 'changelog';

/** Where the files of one group go. */
export interface Destination {
  readonly place: BucketPlace;
  readonly level: number;
  /** In an append table, the sequence number of the first row. */
  readonly firstSequence?: bigint;
}

/** What a file of a primary-key table holds, beyond its statistics. */
interface Keys {
  readonly first: readonly Datum[];
  last: readonly Datum[];
  retractions: number;
  /** All of them, in pieces, while they are integers and few enough to remember. */
  integers: Int32Array[] | undefined;
}

interface GroupFiles {
  readonly roller: FileRoller;
  readonly keys: Keys[];
}

const KEY_FIELD_ID_BASE = 1073741823;
/** Enough for the compression and disk writes of some groups to overlap with the encoding of others. */
const GROUPS_AT_ONCE = 4;

/** Writes buffered records into data files, with a set of files for each group. */
export class BucketWriter {
  private readonly groups = new Map<number, GroupFiles>();
  private readonly table: Table;
  private rememberable: number;

  private constructor(
    private readonly draft: Draft,
    private readonly purpose: Purpose,
    private readonly newRoller: () => FileRoller,
  ) {
    this.table = draft.table;
    this.rememberable = purpose !== 'changelog' && hasIntegerKey(this.table) ? maxRememberedKeys(draft.work) : 0;
  }

  static async use<T>(draft: Draft, purpose: Purpose, task: (writer: BucketWriter) => Promise<T>): Promise<T> {
    const { table } = draft;
    const keyFields = copiedKey(table).map((position) => keyField(table.fields[position]!));
    const fields =
      table.primaryKey.length > 0 ? [...keyFields, SEQUENCE_FIELD, KIND_FIELD, ...table.fields] : table.fields;
    const open = await fileFormat(writeOptions.format.read(table.options)).writers(fields, table.options);
    const folder = await draft.stagingFolder();
    const writer = new BucketWriter(draft, purpose, () => new FileRoller(open, folder, targetFileSize(table)));
    try {
      return await task(writer);
    } finally {
      await Promise.allSettled(Array.from(writer.groups.values(), ({ roller }) => roller.finish()));
    }
  }

  /**
   * `ids` are sorted by group and key. The buffer holds the table's fields and, for a primary-key table, the kinds and
   * then the sequence numbers. With `sequence` all records get that number instead, and make a run of their own.
   */
  async write(rows: RowBuffer, ids: Int32Array, sequence?: bigint): Promise<void> {
    const { table, draft } = this;
    const values = rows.columns.slice(0, table.fields.length);
    const [kinds, sequences] = rows.columns.slice(table.fields.length);
    const keyed = table.primaryKey.length > 0;
    const constant = new Column(types.bigint).appendWords(new Int32Array(BigInt64Array.of(sequence ?? 0n).buffer));
    const sources: (Column | Constant)[] = keyed
      ? [
          ...copiedKey(table).map((position) => values[position]!),
          sequence === undefined ? sequences! : { constant },
          kinds!,
          ...values,
        ]
      : values;
    const keyAt = (id: number): Datum[] => table.trimmedKey.map((position) => values[position]!.datumAt(id));

    const writeGroup = async (group: number, groupIds: Int32Array): Promise<void> => {
      const files = this.groups.get(group) ?? { roller: this.newRoller(), keys: [] };
      this.groups.set(group, files);
      await files.roller.write(sources, groupIds, draft.work.signal, (file, some) => {
        if (!keyed) return;
        files.keys[file] ??= { first: keyAt(some[0]!), last: [], retractions: 0, integers: [] };
        files.keys[file].last = keyAt(some.at(-1)!);
        files.keys[file].retractions += countRetractions(kinds!, some);
        this.rememberable -= some.length;
        if (this.rememberable < 0) files.keys[file].integers = undefined;
        files.keys[file].integers?.push(values[table.trimmedKey[0]!]!.values.pick(some));
      });
      if (keyed && sequence !== undefined) files.roller.endFile();
    };
    const limit = pLimit(GROUPS_AT_ONCE);
    await allDone(Array.from(byGroup(rows.groups, ids), ([group, groupIds]) => limit(writeGroup, group, groupIds)));
    constant.release();
  }

  /** Moves the files into their buckets, durably. Returns them by group, each group's in the order of their rows. */
  async adopt(destinations: readonly Destination[]): Promise<DataFile[][]> {
    const limit = pLimit(GROUPS_AT_ONCE);
    const written = await allDone(
      destinations.map((_, group) => limit(() => this.groups.get(group)?.roller.finish() ?? [])),
    );
    const described = written.map((files, group) =>
      this.describe(files, destinations[group]!, this.groups.get(group)?.keys ?? []),
    );
    const moves = described.flatMap((files, group) =>
      files.map((file, i) => ({
        name: file.name,
        localFile: written[group]![i]!.path,
        path: this.table.paths.dataFile(destinations[group]!.place, file),
        integers: this.groups.get(group)!.keys[i]?.integers,
        rowCount: file.rowCount,
      })),
    );
    const adopted = this.draft.adopt(moves);
    for (const { path, integers, rowCount } of moves)
      if (integers) rememberKeys(this.draft.work, path, joinLongs(integers, rowCount));
    await adopted;
    return described;
  }

  /** What the manifest will say of one group's files. */
  private describe(
    files: readonly WrittenFile[],
    { level, firstSequence = 0n }: Destination,
    keys: readonly Keys[],
  ): DataFile[] {
    const { table, purpose } = this;
    const format = fileFormat(writeOptions.format.read(table.options)).name;
    const keyTypes = table.typesOf(table.trimmedKey);
    let next = firstSequence;
    return files.map(({ size, rowCount, stats }, i) => {
      const values = stats.slice(-table.fields.length);
      const held = keys[i];
      const sequences = held ? stats[copiedKey(table).length]! : { min: next, max: next + BigInt(rowCount - 1) };
      next += BigInt(rowCount);
      return {
        name: purpose === 'changelog' ? table.paths.newChangelogName(format) : table.paths.newDataName(format),
        size,
        rowCount,
        minKey: held ? encodeRow(held.first, keyTypes) : EMPTY_ROW,
        maxKey: held ? encodeRow(held.last, keyTypes) : EMPTY_ROW,
        keyStats: held
          ? encodeStats(
              table.trimmedKey.map((position) => values[position]!),
              keyTypes,
            )
          : EMPTY_STATS,
        ...valueStatsOf(values, table.fields, table.options, level),
        minSequence: sequences.min as bigint,
        maxSequence: sequences.max as bigint,
        deleteRowCount: held?.retractions ?? 0,
        schemaId: table.schema.id,
        level,
        extraFiles: [],
        creationTime: wallClockAt(table.context.environment.now()),
        source: purpose === 'write' ? 'write' : 'compaction',
      };
    });
  }
}

const copiedKey = (table: Table): readonly number[] =>
  writeOptions.thinFiles.read(table.options) ? [] : table.trimmedKey;

const keyField = ({ name, type, id }: Field): Field => ({ name: `_KEY_${name}`, type, id: KEY_FIELD_ID_BASE + id! });

/** The kinds that retract are the odd ones. */
export function countRetractions({ values }: Column, ids: Int32Array): number {
  if (values.isUniform) return (values.word(0, 0) & 1) * ids.length;
  let count = 0;
  for (let i = 0; i < ids.length; i++) count += values.word(ids[i]!, 0) & 1;
  return count;
}

/** `pieces` hold `count` integers in all, of one word each or of two. */
function joinLongs(pieces: readonly Int32Array[], count: number): BigInt64Array {
  const words = new Int32Array(count * 2);
  let length = 0;
  for (const piece of pieces) {
    words.set(piece, length);
    length += piece.length;
  }
  for (let i = length === count ? count - 1 : -1; i >= 0; i--) {
    words[i * 2 + 1] = words[i]! >> 31;
    words[i * 2] = words[i]!;
  }
  return new BigInt64Array(words.buffer);
}

function* byGroup({ values }: Column, ids: Int32Array): Generator<[group: number, ids: Int32Array]> {
  for (let start = 0; start < ids.length; ) {
    const group = values.word(ids[start]!, 0);
    const end = lastNotAbove(ids.length, (i) => values.word(ids[i]!, 0) - group) + 1;
    yield [group, ids.subarray(start, end)];
    start = end;
  }
}
