import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, allOf, type Predicate } from '../../expr/predicate.ts';
import { isFloating } from '../../types/data-type.ts';
import { compareDatums } from '../../types/datum.ts';
import { type PlacedFile, readRecords, rowCountOf } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { rowsPerBuffer } from '../write/data-files.ts';

const SLICE_ROWS = 600_000;
/** Each slice decodes some rows beyond its ends in every file, so many files want larger slices. */
const SLICE_ROWS_PER_FILE = 60_000;
const SAMPLES_PER_SLICE = 64;

/**
 * Rising ranges of the first key column that divide the files' records about evenly. Merged one by one they reuse a
 * little memory, where the whole would be sorted on disk.
 */
export async function keySlices(work: Work, table: Table, files: readonly PlacedFile[]): Promise<Predicate[]> {
  const position = table.trimmedKey[0]!;
  const { type } = table.fields[position]!;
  const size = Math.min(Math.max(SLICE_ROWS, files.length * SLICE_ROWS_PER_FILE), rowsPerBuffer(work, table) / 4);
  if (rowCountOf(files) < 2 * size || isFloating(type)) return [ALWAYS];
  const records = await readRecords(
    work,
    table,
    files.map(({ bucket, file }) => ({ bucket, file })),
    [position],
  );
  const sql = `SELECT ${column(position)} FROM (${records}) WHERE pos % ${Math.ceil(size / SAMPLES_PER_SLICE)} = 0 ORDER BY ALL`;
  const cuts = (await work.rows(sql, [type]))
    .flatMap(([value], i) => ((i + 1) % SAMPLES_PER_SLICE === 0 ? [value!] : []))
    .filter((value, i, all) => i === 0 || compareDatums(all[i - 1]!, value) < 0);
  const side = (operator: '>=' | '<', i: number): Predicate =>
    i in cuts ? { kind: 'compare', column: position, operator, value: cuts[i]! } : ALWAYS;
  return Array.from({ length: cuts.length + 1 }, (_, i) => allOf([side('>=', i - 1), side('<', i)]));
}
