// A row group as an uncompressed Parquet file. Its columns are in the plain encoding already, so nothing is copied.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { quoteText } from '../../engine/sql-text.ts';
import { Repetition, type SchemaElement } from '../parquet/metadata.ts';
import { allDefined, Encoding, packedLevelsHeader } from './pages.ts';
import type { PlainColumn } from './plain-column.ts';
import { PlainParquet } from './plain-parquet.ts';

export interface GroupFile {
  readonly path: string;
  readonly rowCount: number;
  readonly byteCount: number;
  /** Where each column's bitmap of values, its values and its end are. The bitmap is empty if there is no NULL. */
  readonly spans: readonly (readonly [bitmap: number, values: number, end: number])[];
}

export function writeGroup(
  path: string,
  { columns, rowCount }: { readonly columns: readonly PlainColumn[]; readonly rowCount: number },
  elements: readonly SchemaElement[],
): GroupFile {
  const optional = elements.map((element) => ({ ...element, repetition: Repetition.optional }));
  const file = new PlainParquet(path, elements.length, optional);
  const bitmaps = columns.map(({ nulls }) => bitmapOf(nulls, rowCount));
  const chunks = columns.map(({ values }, i) => {
    const bitmap = bitmaps[i]!;
    const levels = bitmap.length === 0 ? [allDefined(rowCount)] : [packedLevelsHeader(rowCount, bitmap.length), bitmap];
    return { entries: rowCount, encoding: Encoding.plain, levels, parts: [values] };
  });
  try {
    const ends = file.add(rowCount, chunks);
    file.finish();
    const spans = ends.map(
      (end, i) => [end - columns[i]!.length - bitmaps[i]!.length, end - columns[i]!.length, end] as const,
    );
    return { path, rowCount, byteCount: ends.at(-1) ?? 0, spans };
  } finally {
    file.close();
  }
}

/** What SQL selects from to read the files' rows in order. */
export function groupFilesSql(files: readonly GroupFile[]): string {
  return `read_parquet([${files.map(({ path }) => quoteText(path)).join(', ')}], hive_partitioning = false)`;
}

/** Fills empty columns with a file's rows. */
export function readGroup(file: GroupFile, columns: readonly PlainColumn[]): void {
  const bytes = readFileSync(file.path);
  file.spans.forEach(([bitmap, values, end], i) => {
    const column = columns[i]!;
    column.fill(bytes.subarray(values, end));
    for (let row = 0; row < file.rowCount && bitmap < values; row++) {
      if (!(bytes[bitmap + (row >> 3)]! & (1 << (row & 7)))) column.nulls.push(row);
    }
  });
}

/** Empty if there is no NULL. */
function bitmapOf(nulls: readonly number[], rowCount: number): Buffer {
  const bitmap = Buffer.allocUnsafe(nulls.length === 0 ? 0 : Math.ceil(rowCount / 8)).fill(0xff);
  for (const row of nulls) bitmap[row >> 3]! &= ~(1 << (row & 7));
  return bitmap;
}

/** Checks long stretches at once: a length whose bytes are all ASCII passes as text. */
export function holdsOnlyUtf8({ values, view }: PlainColumn): boolean {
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
