// A row group as an uncompressed Parquet file. Its columns are in the plain encoding already, so it is one write.
import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readFileSync, writevSync } from 'node:fs';
import { quoteText } from '../../engine/sql-text.ts';
import { encodeFooter, MAGIC } from '../../files/parquet/footer.ts';
import { pageHeaderCodec, Repetition, type SchemaElement } from '../../files/parquet/metadata.ts';
import { encode } from '../../files/parquet/thrift.ts';
import { LochanError, messageOf } from '../../types/errors.ts';
import type { Column } from './column.ts';

export interface GroupFile {
  readonly path: string;
  readonly rowCount: number;
  readonly byteCount: number;
  /** Where each column's bitmap of values, its values and its end are. The bitmap is empty if there is no NULL. */
  readonly spans: readonly (readonly [bitmap: number, values: number, end: number])[];
}

const Encoding = { plain: 0, runs: 3 } as const;
const DATA_PAGE = 0;
const UNCOMPRESSED = 0;

export function writeGroup(
  path: string,
  group: { readonly columns: readonly Column[]; readonly rowCount: number },
  elements: readonly SchemaElement[],
): GroupFile {
  const { rowCount } = group;
  const parts: Buffer[] = [MAGIC];
  const spans: [number, number, number][] = [];
  let offset = MAGIC.length;
  const columns = group.columns.map((column, i) => {
    const [run, bitmap] = definitionLevels(column.nulls, rowCount);
    const pageSize = run.length + bitmap.length + column.length;
    const data = {
      valueCount: rowCount,
      encoding: Encoding.plain,
      definitionEncoding: Encoding.runs,
      repetitionEncoding: Encoding.runs,
    };
    const header = encode(pageHeaderCodec, { type: DATA_PAGE, rawSize: pageSize, size: pageSize, data });
    parts.push(header, run, bitmap, column.values);
    const [dataOffset, size] = [offset, header.length + pageSize];
    offset += size;
    spans.push([offset - column.length - bitmap.length, offset - column.length, offset]);
    const { type, name } = elements[i]!;
    const chunk = { type: type!, encodings: [Encoding.plain, Encoding.runs], path: [name], codec: UNCOMPRESSED };
    return { offset: dataOffset, chunk: { ...chunk, valueCount: rowCount, rawSize: size, size, dataOffset } };
  });
  const schema = [
    { name: 'rows', childCount: elements.length },
    ...elements.map((element) => ({ ...element, repetition: Repetition.optional })),
  ];
  parts.push(encodeFooter({ version: 1, schema, rowCount, rowGroups: [{ columns, rawSize: offset, rowCount }] }));
  writeParts(path, parts);
  return { path, rowCount, byteCount: offset, spans };
}

/** What SQL selects from to read the files' rows in order. */
export function groupFilesSql(files: readonly GroupFile[]): string {
  return `read_parquet([${files.map(({ path }) => quoteText(path)).join(', ')}], hive_partitioning = false)`;
}

/** Fills empty columns with a file's rows. */
export function readGroup(file: GroupFile, columns: readonly Column[]): void {
  const bytes = readFileSync(file.path);
  file.spans.forEach(([bitmap, values, end], i) => {
    const column = columns[i]!;
    column.fill(bytes.subarray(values, end));
    for (let row = 0; row < file.rowCount && bitmap < values; row++) {
      if (!(bytes[bitmap + (row >> 3)]! & (1 << (row & 7)))) column.nulls.push(row);
    }
  });
}

/** One run, after the size of it all: of ones if there is no NULL, and otherwise of the bitmap's bits. */
function definitionLevels(nulls: readonly number[], rowCount: number): [run: Buffer, bitmap: Buffer] {
  const bitmap = Buffer.allocUnsafe(nulls.length === 0 ? 0 : Math.ceil(rowCount / 8)).fill(0xff);
  for (const row of nulls) bitmap[row >> 3]! &= ~(1 << (row & 7));
  const run = [0, 0, 0, 0];
  let header = nulls.length === 0 ? rowCount * 2 : bitmap.length * 2 + 1;
  for (; header >= 0x80; header >>>= 7) run.push((header & 0x7f) | 0x80);
  run.push(header, ...(nulls.length === 0 ? [1] : []));
  const bytes = Buffer.from(run);
  bytes.writeUInt32LE(bytes.length - 4 + bitmap.length);
  return [bytes, bitmap];
}

function writeParts(path: string, parts: readonly Buffer[]): void {
  let file: number | undefined;
  try {
    file = openSync(path, 'w');
    const size = parts.reduce((sum, part) => sum + part.length, 0);
    if (writevSync(file, parts) < size) throw new Error('the disk is full');
  } catch (cause) {
    throw new LochanError('unavailable', `cannot write the temporary file ${path}: ${messageOf(cause)}`, { cause });
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Checks long stretches at once: a length whose bytes are all ASCII passes as text. */
export function holdsOnlyUtf8({ values, view }: Column): boolean {
  let start = 0;
  for (let at = 0; at < values.length; ) {
    const size = view.getInt32(at, true);
    if (size & 0x8080_8080) {
      if (!isUtf8(values.subarray(start, at))) return false;
      start = at + 4;
    }
    at += 4 + size;
  }
  return isUtf8(values.subarray(start));
}
