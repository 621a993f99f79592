// Indexes are built from a finished data file, so they are the same for every file format.
import { column } from '../../engine/relation.ts';
import { holdsNanos, quoteText } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { BitmapIndexWriter, type BitmapVersion } from '../../format/file-index/bitmap.ts';
import { BloomFilter, loadBytesHash } from '../../format/file-index/bloom-filter.ts';
import { encodeFileIndexes } from '../../format/file-index/container.ts';
import { type IndexKey, NAN_KEYS, nanosPerKey } from '../../format/file-index/keys.ts';
import { loadRoaring } from '../../format/roaring.ts';
import { type DataType, isBinary, isFloating, isText, types } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';
import { fileIndexOptions, settingOf, type WantedIndex } from './options.ts';

/** Java sizes every filter for this many values, which takes 600 kB even for a file of one row. */
const USUAL_ITEMS = 1_000_000;
/** A smaller file gets a filter with this much room to spare, which makes it all but exact. */
const SPARE_ROOM = 16;

/** A data file's rows: a query with the indexed field as `c0`, and `pos`. */
export type ColumnReader = (index: WantedIndex) => Promise<string>;

export async function buildFileIndexes(
  work: Work,
  options: Options,
  wanted: readonly WantedIndex[],
  rowCount: number,
  read: ColumnReader,
): Promise<Buffer> {
  const indexes = new Map<string, Map<string, Buffer>>();
  for (const index of wanted) {
    const value = index.mapKey === undefined ? column(0) : `${column(0)}[${quoteText(index.mapKey)}]`;
    const keys = `SELECT ${keySql(value, index.type)} AS key, pos FROM (${await read(index)})`;
    const body = await (index.kind === 'bitmap'
      ? buildBitmap(work, options, index, keys, rowCount)
      : buildBloomFilter(work, options, index, keys, rowCount));
    indexes.set(index.name, (indexes.get(index.name) ?? new Map<string, Buffer>()).set(index.kind, body));
  }
  return encodeFileIndexes(indexes);
}

const hasBytes = (type: DataType): boolean => isText(type) || isBinary(type);

/** The engine's counterpart of `keysOf`. */
function keySql(value: string, type: DataType): string {
  if (hasBytes(type)) return value;
  switch (type.kind) {
    case 'FLOAT':
    case 'DOUBLE': {
      const bits = `${value}::BIT::${type.kind === 'FLOAT' ? 'INTEGER' : 'BIGINT'}`;
      return `(CASE WHEN isnan(${value}) THEN ${NAN_KEYS[type.kind]} ELSE ${bits} END)::BIGINT`;
    }
    case 'DATE':
      return `(${value} - DATE '1970-01-01')::BIGINT`;
    case 'TIME':
      return `epoch_ms(${value})`;
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ': {
      const [ticks, nanosPerTick] = holdsNanos(type) ? [`epoch_ns(${value})`, 1n] : [`epoch_us(${value})`, 1000n];
      const divisor = nanosPerKey(type.precision) / nanosPerTick;
      return `(${ticks} // ${divisor} - (${ticks} % ${divisor} < 0)::BIGINT)`;
    }
    default:
      return `${value}::BIGINT`;
  }
}

async function buildBloomFilter(
  work: Work,
  options: Options,
  index: WantedIndex,
  keys: string,
  rowCount: number,
): Promise<Buffer> {
  const items =
    settingOf(fileIndexOptions.bloomItems, options, index) ??
    Math.max(rowCount, Math.min(USUAL_ITEMS, rowCount * SPARE_ROOM));
  const falsePositives = settingOf(fileIndexOptions.bloomFalsePositives, options, index);
  const filter = BloomFilter.sized(items, falsePositives, await loadBytesHash());
  const sql = `SELECT key FROM (${keys}) WHERE key IS NOT NULL`;
  for await (const [vector] of work.vectors({ sql, types: [hasBytes(index.type) ? index.type : types.bigint] })) {
    if (!hasBytes(index.type)) filter.addLongs(vector!.view(BigInt64Array));
    else {
      vector!.forEachBytes((_, bytes, start, length) =>
        filter.addBytes(new Uint8Array(bytes.buffer, bytes.byteOffset + start, length)),
      );
    }
  }
  return filter.bytes;
}

async function buildBitmap(
  work: Work,
  options: Options,
  index: WantedIndex,
  keys: string,
  rowCount: number,
): Promise<Buffer> {
  const { type } = index;
  const version = Number(settingOf(fileIndexOptions.bitmapVersion, options, index)) as BitmapVersion;
  const blockSize = settingOf(fileIndexOptions.bitmapBlockSize, options, index);
  const writer = new BitmapIndexWriter(type, version, blockSize, await loadRoaring());
  const runs = new Runs(writer, rowCount);
  const order = isFloating(type) ? `CASE WHEN key < 0 THEN xor(key, ${2n ** 63n - 1n}) ELSE key END` : 'key';
  const sql = `SELECT key, pos::INTEGER FROM (${keys}) ORDER BY ${order} NULLS FIRST, pos`;
  for await (const [vector, pos] of work.vectors({ sql, types: [isText(type) ? type : types.bigint, types.int] })) {
    const rows = pos!.view(Uint32Array);
    let row = 0;
    for (; row < rows.length && vector!.isNull(row); row++) runs.add(rows[row]!);
    if (isText(type)) {
      vector!.forEachBytes((at, bytes, start, length) => {
        if (!isSame(runs.key, bytes, start, length)) runs.begin(Buffer.copyBytesFrom(bytes, start, length));
        runs.add(rows[at]!);
      });
    } else {
      for (const longs = vector!.view(BigInt64Array); row < rows.length; row++) {
        if (runs.key !== longs[row]) runs.begin(longs[row]!);
        runs.add(rows[row]!);
      }
    }
  }
  runs.begin(null);
  return writer.finish();
}

function isSame(key: IndexKey | null, bytes: Buffer, start: number, length: number): boolean {
  if (key === null || typeof key === 'bigint' || key.length !== length) return false;
  for (let i = 0; i < length; i++) if (key[i] !== bytes[start + i]) return false;
  return true;
}

/** Gathers the rows of one key after another, starting with NULL. */
class Runs {
  key: IndexKey | null = null;
  private readonly rows: Uint32Array;
  private length = 0;

  constructor(
    private readonly writer: BitmapIndexWriter,
    rowCount: number,
  ) {
    this.rows = new Uint32Array(rowCount);
  }

  add(row: number): void {
    this.rows[this.length++] = row;
  }

  /** Ends the run so far. */
  begin(key: IndexKey | null): void {
    if (this.length > 0) this.writer.add(this.key, this.rows.subarray(0, this.length));
    this.key = key;
    this.length = 0;
  }
}
